"""What a request asks, whatever its dialect, and what a model takes."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from support.dialects import ANTHROPIC, CHAT, GEMINI, RESPONSES, Json
from support.verdicts import Failure, expect

NAMES = {
    ANTHROPIC: r"[\w-]{1,128}",
    CHAT: r"[\w-]{1,64}",
    RESPONSES: r"[\w-]{1,128}",
    GEMINI: r"[A-Za-z_][\w.:-]{0,127}",
}
TOOL_MEMBERS = {
    "type",
    "name",
    "description",
    "strict",
    "cache_control",
    "eager_input_streaming",
    "format",
}


@dataclass(frozen=True)
class Family:
    """What a model takes."""

    words: Sequence[str] = ("low", "medium", "high")
    budgets: range = range(0)
    can_stop: bool = False  # thinking can be switched off
    thinks: bool = True  # unless told otherwise
    can_be_forced: bool = True


FAMILIES = {
    "claude-opus-5-6": Family(can_be_forced=False),
    "claude-opus-5": Family(can_stop=True),
    "claude-sonnet-5": Family(can_stop=True),
    "claude-opus-4-8": Family(can_stop=True, thinks=False),
    "claude-haiku-4-5": Family((), range(1024, 64000), can_stop=True, thinks=False),
    "gpt-6.3-astra": Family(),
    "gpt-6-luna": Family(can_stop=True),
    "gpt-5.2": Family(can_stop=True, thinks=False),
    "gemini-4-argon": Family(),
    "gemini-3.8-flash": Family(budgets=range(1, 32769)),
    "gemini-2.5-flash": Family((), range(1, 24577), can_stop=True),
}


@dataclass(frozen=True)
class Part:
    """One thing in a request, whatever its dialect."""

    role: str  # system, user or assistant
    kind: str  # text, thinking, call, result, media or other
    # A signature for thinking, JSON for a call, and base64, a URL or a file's id for media.
    text: str = ""
    id: str = ""  # a call's, also on its result and on media inside that
    name: str = ""  # a call's tool, or a media type
    is_error: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    schema: Json | None = None  # None unless it is a function
    format: Json | None = None  # None unless it is free-form


@dataclass
class View:
    """What a request asks, whatever its dialect."""

    parts: list[Part] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    must_call: bool = False
    allowed: set[str] | None = None  # None is every tool
    effort: str | int | None = None  # a word, or a budget of tokens
    schema: Json | None = None
    limit: int | None = None

    def of(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]

    def holding(self, text: str) -> list[Part]:
        return [part for part in self.parts if text in part.text]

    def choice(self) -> tuple[bool, set[str]]:
        """Whether a call is forced, and the tools that may be called."""
        return self.must_call, {
            tool.name for tool in self.tools
        } if self.allowed is None else self.allowed

    def add(self, role: str, kind: str, text: str = "", id: str = "", name: str = "") -> None:
        self.parts.append(Part(role, kind, text, id, name))

    def add_result(self, id: str, inside: Sequence[Part], is_error: bool | None = None) -> None:
        text = "".join(part.text for part in inside if part.kind == "text")
        is_error = text.startswith("Error") if is_error is None else is_error
        self.parts.append(Part("user", "result", text, id, is_error=is_error))
        self.parts += [replace(part, id=id) for part in inside if part.kind == "media"]


class Unsupported(Failure):
    """The request is well-formed, but this model does not take one of its settings."""


def supported(condition: object, words: str) -> None:
    if not condition:
        raise Unsupported(words)


def listed(content: str | list[Json] | None, kind: str = "text") -> list[Json]:
    if isinstance(content, str):
        return [{"type": kind, "text": content}] if content else []
    return content or []


def declare(view: View, tool: Json, *schema_members: str) -> None:
    """The first of `schema_members` that a function has is its schema.

    A free-form tool has none.
    """
    strays = set(tool) - TOOL_MEMBERS - set(schema_members)
    expect(not strays, f"a tool has unknown members: {sorted(strays)}")
    schema = next((tool[member] for member in schema_members if member in tool), None)
    form = None if schema_members else tool.get("format", {"type": "text"})
    expect(form or "format" not in tool, "a function has a format")
    view.tools.append(Tool(tool["name"], tool.get("description", ""), schema, form))


def media_part(role: str, source: str, media_type: str = "") -> Part:
    if inline := re.fullmatch(r"data:([^;]+);base64,(.*)", source):
        media_type, source = inline.groups()
    if media_type == "text/plain":
        return Part(role, "text", base64.b64decode(source).decode())
    return Part(role, "media", source, name=media_type)


def closes_objects(schema: Any) -> bool:
    """Whether a schema of plain objects keeps to the subset that a grammar is compiled from."""
    if not isinstance(schema, dict):
        return True
    is_open = schema.get("type") == "object" and schema.get("additionalProperties") is not False
    return not is_open and all(map(closes_objects, schema.values()))
