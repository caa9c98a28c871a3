"""A conversation's options, taken apart into the library's share and this package's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _native
from ._content import Content
from ._credentials import Credentials, Resolve
from ._data import Members
from ._encode import Encoder, encode_json
from ._errors import UsageError
from ._hooks import Adviser
from ._schema import Schema
from ._tools import Tool


@dataclass(frozen=True)
class Plan:
    """What one turn is made from."""

    config: "_native.Config"
    members: Members
    encoder: Encoder
    adviser: Adviser


def _listed(members: Members, name: str) -> list[Any] | None:
    items = members.get(name)
    if not isinstance(items, list | tuple | None):
        raise UsageError(f"{name} must be a list")
    return None if items is None else list(items)


def _as_tool(item: object) -> object:
    return Tool(item) if callable(item) and not isinstance(item, Tool) else item


class Setup:
    def __init__(self, options: Mapping[str, Any], resolve: Resolve) -> None:
        self._resolve = resolve
        self._credentials = Credentials()
        self._members: Members = self._credentials.encode_model(options)
        self._configs_by_hooks: dict[frozenset[str], _native.Config] = {}
        self.tool_choice: str | None = options.get("tool_choice")
        self.tools: dict[str, Tool[..., Any]] = {}
        self.may_have_other_tools = True
        """Whether a tool without a function may be declared, here or in the history."""

        self._take_hooks()
        self._take_tools()
        self._schema = None if options.get("schema") is None else Schema(options["schema"])
        self._members["schema"] = self._schema and self._schema.json
        if fallbacks := _listed(self._members, "fallbacks"):
            self._members["fallbacks"] = list(map(self._credentials.encode_model, fallbacks))
        self.config = self._config_for(self._schema, self._credentials)

    def _take_hooks(self) -> None:
        hooks = self._members.pop("hooks", None) or {}
        if not isinstance(hooks, Mapping) or not all(map(callable, filter(None, hooks.values()))):
            raise UsageError("hooks must be a dict of functions")
        self._hooks = {name: hook for name, hook in hooks.items() if hook is not None}

    def _take_tools(self) -> None:
        given = _listed(self._members, "tools")
        if given is not None:
            tools = list(map(_as_tool, given))
            self.tools = {each.name: each for each in tools if isinstance(each, Tool)}
            self.may_have_other_tools = len(self.tools) < len(tools)
            self._members["tools"] = [t.declaration if isinstance(t, Tool) else t for t in tools]

    def schema_for(self, own: object) -> Schema | None:
        return self._schema if own is None else Schema(own)

    def plan(self, prompt: Content | None, schema: object, options: Mapping[str, Any]) -> Plan:
        encoder = Encoder()
        credentials = Credentials(self._credentials)
        answer_schema = self.schema_for(schema)
        members = {
            **options,
            "prompt": None if prompt is None else encoder.parts(prompt),
            "model": credentials.encode_model(options.get("model")),
            "schema": answer_schema.json if answer_schema and schema is not None else None,
        }
        if members["prompt"] == []:
            raise UsageError("the prompt has no parts")
        adviser = Adviser(self._hooks, credentials, answer_schema, self._resolve)
        return Plan(self._config_for(answer_schema, credentials), members, encoder, adviser)

    def _config_for(self, schema: Schema | None, credentials: Credentials) -> "_native.Config":
        """Hooks belong to a config, but a turn's own schema or key may need one more."""
        needs = {"validate": schema and schema.is_typed, "request": credentials.needs_hook}
        hooks = frozenset([*self._hooks, *filter(needs.get, needs)])
        if hooks not in self._configs_by_hooks:
            members = self._members | {"hooks": sorted(hooks)}
            self._configs_by_hooks[hooks] = _native.new_config(encode_json(members))
        return self._configs_by_hooks[hooks]
