"""Declaring tools, and calling one."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypedDict, TypeVar, Unpack, overload

from . import _schema
from ._content import Bytes, Content, Media, Part
from ._data import Members, ToolCall
from ._errors import UsageError

Parameters = ParamSpec("Parameters")
Output = TypeVar("Output")


@dataclass(frozen=True)
class ToolResult:
    """What a tool gave for a call."""

    content: Content
    is_error: bool = False
    error: Exception | None = None
    """What the tool raised, if it did."""


class ToolOptions(TypedDict, total=False):
    name: str
    """By default it is the function's."""
    description: str
    """By default it is the function's docstring."""
    input: Mapping[str, Any]
    """A JSON Schema, in place of the one from the function's types."""
    strict: bool
    """Whether the provider is to hold the model to the schema as it writes."""
    format: Mapping[str, Any]
    """It makes the tool free-form: `{"type": "text"}`, or a grammar as OpenAI spells it."""


class Tool(Generic[Parameters, Output]):
    """A function that `run()` can call. Make one with `tool()`. It can still be called directly."""

    def __init__(
        self, function: Callable[Parameters, Output], **options: Unpack[ToolOptions]
    ) -> None:
        for unknown in options.keys() - ToolOptions.__annotations__:
            raise UsageError(f"{unknown} is not an option of a tool")
        original = function.func if isinstance(function, functools.partial) else function
        self.function = function
        self.name = options.get("name", str(getattr(original, "__name__", "")))
        if not self.name.isidentifier() and "name" not in options:
            raise UsageError(f"give {function!r} a name, with tool(function, name=...)")
        self.is_async = inspect.iscoroutinefunction(function)
        self.declaration: Members = {"name": self.name}
        if description := options.get("description", inspect.getdoc(original)):
            self.declaration["description"] = description
        if "strict" in options:
            self.declaration["strict"] = options["strict"]

        parameters = self._parameters()
        self._call_names = [each.name for each in parameters if each.annotation is ToolCall]
        self._convert: Callable[[Members], Members] = dict
        if "format" in options:
            self.declaration["format"] = options["format"]
        elif "input" in options:
            self.declaration["input_schema"] = options["input"]
        else:
            self._derive_schema([each for each in parameters if each.annotation is not ToolCall])

    def _parameters(self) -> list[inspect.Parameter]:
        try:
            signature = inspect.signature(self.function, eval_str=True)
        except (NameError, ValueError) as error:
            raise UsageError(f"the tool {self.name} has no readable types: {error}") from error
        # What a partial has bound is the caller's, so the model can neither see nor change it.
        bound = self.function.keywords if isinstance(self.function, functools.partial) else {}
        return [each for each in signature.parameters.values() if each.name not in bound]

    def _derive_schema(self, parameters: list[inspect.Parameter]) -> None:
        for each in parameters:
            if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                raise UsageError(f"a model cannot name the parameter {each} of {self.name}")
        schema, self._convert = _schema.of_parameters(self.name, parameters)
        self.declaration["input_schema"] = schema.json

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Output:
        return self.function(*args, **kwargs)

    def answer(self, call: ToolCall) -> Output:
        """Call the function with a model's input."""
        function: Callable[..., Output] = self.function
        given = dict.fromkeys(self._call_names, call)
        if "format" in self.declaration:
            return function(call.input["input"], **given)
        return function(**self._convert(call.input) | given)


@overload
def tool(
    function: Callable[Parameters, Output], /, **options: Unpack[ToolOptions]
) -> Tool[Parameters, Output]: ...
@overload
def tool(
    **options: Unpack[ToolOptions],
) -> Callable[[Callable[Parameters, Output]], Tool[Parameters, Output]]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Make a tool of a function, as a call or a decorator. A plain function needs this only
    for its options.

    The function returns text, bytes, a Media, a list of parts with media in it, or any other
    value to be sent as JSON. If it raises, the model is told the error. A parameter of the type
    ToolCall gets the call itself.
    """
    return functools.partial(Tool, **options) if function is None else Tool(function, **options)


def _as_part(output: object) -> Part:
    return output if isinstance(output, Part) else _schema.dump(output)


def result_of(output: object) -> ToolResult:
    if isinstance(output, ToolResult):
        return output
    if isinstance(output, list | tuple) and any(isinstance(each, Bytes | Media) for each in output):
        return ToolResult([_as_part(each) for each in output])
    return ToolResult("" if output is None else _as_part(output))


def failed_result(error: Exception) -> ToolResult:
    is_misfit = isinstance(error, _schema.MisfitError)
    return ToolResult(str(error) if is_misfit else f"{type(error).__name__}: {error}", True, error)
