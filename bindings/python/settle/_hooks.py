"""Answers a turn's questions with the caller's hooks. None of them runs inside the library."""

import json
from collections.abc import Mapping
from typing import Any

from . import _native
from ._credentials import Credentials, Resolve
from ._data import Fault, Members, Message, load
from ._errors import UsageError
from ._options import OutgoingRequest
from ._schema import MisfitError, Schema


def _has_json(answer: Message) -> bool:
    """It has none if it calls tools, was interrupted or cut, or is not checked."""
    try:
        json.loads(answer.text)
    except ValueError:
        return False
    return not answer.tool_calls


def parse(answer: Message, schema: Schema | None) -> Any:
    try:
        return schema.parse(answer.text) if schema and _has_json(answer) else None
    except MisfitError:
        return None


def _members(hook: str, reply: object) -> Members:
    if not isinstance(reply, Mapping | None):
        raise UsageError(f"the {hook} hook must give a dict or None")
    return dict(reply or {})


class Adviser:
    """The hooks of one turn."""

    def __init__(
        self, hooks: Members, credentials: Credentials, schema: Schema | None, resolve: Resolve
    ) -> None:
        self.schema = schema
        self._hooks = hooks
        self._credentials = credentials
        self._resolve = resolve

    async def answer(self, question: Members, turn: _native.Turn) -> Members:
        match question["hook"]:
            case "validate":
                return await self._validate(load(Message, question["message"]))
            case "decide":
                choice = {name: question[name] for name in ("decision", "wait_ms")}
                fault = load(Fault, question["fault"])
                return _members("decide", await self._ask("decide", fault, choice))
            case "compact":
                return {"summary": await self._ask("compact", question["transcript"])}
        return await self._add_headers(question["url"], question["headers"], turn)

    async def _ask(self, name: str, *arguments: object) -> object:
        return await self._resolve(self._hooks[name](*arguments)) if name in self._hooks else None

    async def _validate(self, answer: Message) -> Members:
        if self.schema and self.schema.is_typed and _has_json(answer):
            try:
                self.schema.parse(answer.text)
            except MisfitError as objection:
                return {"is_vetoed": True, "note": str(objection)}
        verdict = await self._ask("validate", answer)
        if verdict is None or verdict is True:
            return {}
        if verdict is False or isinstance(verdict, str):
            return {"is_vetoed": True, "note": verdict or None}
        raise UsageError("the validate hook must give a bool, a str or None")

    async def _add_headers(self, url: str, headers: dict[str, str], turn: _native.Turn) -> Members:
        renewal = await self._credentials.renew(headers, self._resolve)
        if "request" in self._hooks:
            _, body, _ = turn.request()
            request = OutgoingRequest(url, headers | renewal["headers"], body)
            renewal["headers"] |= _members("request", await self._ask("request", request))
        return renewal
