"""Schemas from types, through pydantic. It is slow to import, so that waits until it is needed."""

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_origin

from ._data import Members
from ._errors import UsageError


class MisfitError(ValueError):
    """A value fits its JSON Schema, but its type turns it down. The words are for the model."""


class Schema:
    """A JSON Schema, or a type that has one."""

    def __init__(self, source: object) -> None:
        self._adapter: Any = None
        if isinstance(source, Mapping):
            self.json = dict(source)
        else:
            self._adapter, self.json = _adapt(source)

    @property
    def is_typed(self) -> bool:
        return self._adapter is not None

    def parse(self, text: str) -> Any:
        """Give the value of some JSON, or raise a MisfitError."""
        if self._adapter is None:
            return json.loads(text)
        import pydantic

        try:
            return self._adapter.validate_json(text)
        except pydantic.ValidationError as error:
            lines = (f"/{'/'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise MisfitError("\n".join(lines)) from error


def _adapt(source: Any) -> tuple[Any, Members]:
    import pydantic
    from pydantic.json_schema import GenerateJsonSchema

    class Untitled(GenerateJsonSchema):
        """A title that only repeats its field's name costs tokens in every request."""

        def field_title_should_be_set(self, schema: object) -> bool:
            return False

    try:
        adapter: Any = pydantic.TypeAdapter(source)
        schema = adapter.json_schema(schema_generator=Untitled)
    except (pydantic.PydanticUserError, TypeError) as error:
        raise UsageError(f"{source!r} has no JSON Schema: {error}") from error
    schema.pop("title", None)
    return adapter, schema


def _described(annotation: Any) -> Any:
    """In `Annotated[int, "In days"]`, the string is the description."""
    import pydantic

    if get_origin(annotation) is not Annotated:
        return Any if annotation is inspect.Parameter.empty else annotation
    base, *notes = get_args(annotation)
    marks = (pydantic.Field(description=note) if isinstance(note, str) else note for note in notes)
    return Annotated[(base, *marks)]


def of_parameters(
    name: str, parameters: list[inspect.Parameter]
) -> tuple[Schema, Callable[[Members], Members]]:
    """Give the schema of a function's parameters, and what turns a call's input into them."""
    import pydantic

    # Fields have names of their own, since a parameter's may be one that pydantic reserves.
    fields: Members = {
        f"field_{index}": (
            Annotated[_described(parameter.annotation), pydantic.Field(alias=parameter.name)],
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for index, parameter in enumerate(parameters)
    }
    try:
        model = pydantic.create_model(name, __config__={"extra": "forbid"}, **fields)
    except pydantic.PydanticUserError as error:
        raise UsageError(f"a parameter of the tool {name} has no JSON Schema: {error}") from error
    schema = Schema(model)

    def convert(members: Members) -> Members:
        values = schema.parse(json.dumps(members))
        return {p.name: getattr(values, key) for key, p in zip(fields, parameters, strict=True)}

    return schema, convert


def dump(value: object) -> str:
    """A tool's output as JSON. It may have dataclasses, models, dates and the like in it."""
    import pydantic_core

    return pydantic_core.to_json(value, fallback=str).decode()
