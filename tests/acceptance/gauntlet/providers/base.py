"""What every provider shares: the neutral view of a request, frames, ids and signatures."""

import base64
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from gauntlet.script import Answer, Call, Error
from support.dialects import Json

BYTES_PER_TOKEN = 4


class Rejected(Exception):
    """The real API would reject this request."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Stale(Rejected):
    """The request holds a signature that does not, or no longer, hold."""


def require(condition: object, message: str, status: int = 400) -> None:
    if not condition:
        raise Rejected(message, status)


@dataclass(frozen=True)
class Item:
    """One piece of a request's conversation."""

    kind: Literal["system", "user", "assistant", "call", "result", "search"]
    text: str
    call: str = ""  # for a result, the text of the call it answers


@dataclass
class Request:
    model: str
    stream: bool
    max_tokens: int | None
    body: Json
    tokens: int = 0
    items: list[Item] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    # What a prompt cache sees: tools, system, then block by block.
    prefix: list[Json] = field(default_factory=list)


@dataclass(frozen=True)
class Frame:
    data: bytes
    block: int | None = None  # the block that this is a delta of
    final: bool = False  # from here on the client knows why the turn ended


@dataclass(frozen=True)
class Rendering:
    frames: list[Frame]
    whole: Json  # the same answer, not streamed


@dataclass(frozen=True)
class Seal:
    """What a signature covers."""

    model: str
    text: str
    before: Sequence[Json] = ()  # the prefix that led to it, where the provider binds it to one


class Provider(ABC):
    """Reads one dialect's requests and writes its responses. It remembers what it has issued."""

    base_path: ClassVar[str] = ""
    model: ClassVar[str] = "mock-large"
    fallback: ClassVar[str] = "mock-small"
    signs: ClassVar[bool] = True
    keep_alive: ClassVar[bytes] = b": keep-alive\n\n"
    not_json: ClassVar[str]

    def __init__(self) -> None:
        self.issued: list[str] = []
        self.seals: dict[str, Seal] = {}
        self.checks_prefixes = True  # where signatures are bound to one

    @abstractmethod
    def parse(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        """Raises Rejected for anything the real API rejects."""

    @abstractmethod
    def render(self, answer: Answer, request: Request) -> Rendering: ...

    @abstractmethod
    def error(self, error: Error, tokens: int, limit: int) -> tuple[int, Json]:
        """The status and body; tokens and limit go into the messages about too many tokens."""

    def error_frames(self, body: Json, sent: list[Frame]) -> bytes:
        """An error body as it appears inside a stream, after the frames already sent."""
        return sse(body)

    def wait_headers(self, seconds: float) -> dict[str, str]:
        return {"retry-after": f"{seconds:g}"}

    def read(self, path: str, headers: Mapping[str, str], raw: bytes) -> Request:
        try:
            body = json.loads(raw.decode())
            encode(body)  # fails on a lone surrogate
        except ValueError as problem:
            raise Rejected(f"{self.not_json} ({problem})") from None
        try:
            request = self.parse(path, headers, body)
        except (AttributeError, IndexError, KeyError, TypeError) as problem:
            raise Rejected(f"A field is missing or has the wrong type: {problem!r}") from None
        request.tokens = len(raw) // BYTES_PER_TOKEN
        return request

    def mint(self, prefix: str) -> str:
        self.issued.append(prefix + self._digest().hex()[:24])
        return self.issued[-1]

    def sign(self, model: str, text: str, before: Sequence[Json] = ()) -> str:
        # Has "+", "/" and "=".
        signature = base64.b64encode(b"\x12\x0f\xbf" + self._digest()).decode()
        self.issued.append(signature)
        self.seals[signature] = Seal(model, text, before)
        return signature

    def _digest(self) -> bytes:
        return hashlib.sha512(f"{type(self).__name__} {len(self.issued)}".encode()).digest()


def encode(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def plain(fields: Json) -> Json:
    """Without what means nothing to a cache or a signature."""
    return {
        name: value
        for name, value in fields.items()
        if value is not None and name != "cache_control"
    }


def sse(payload: Json, named: bool = False, newline: bytes = b"\n") -> bytes:
    name: bytes = b"event: " + payload["type"].encode() + newline if named else b""
    return name + b"data: " + encode(payload) + newline * 2


def deltas(text: str) -> list[str]:
    size = max(9, len(text) // 24)
    return [text[at : at + size] for at in range(0, len(text), size)]


def arguments(call: Call) -> str:
    """ASCII only, so that deltas split escapes and surrogate pairs."""
    return call.garbled or json.dumps(call.input)


def output_tokens(answer: Answer, request: Request) -> int:
    """An answer that the limit cut has used all of it."""
    return request.max_tokens if answer.stop == "max_tokens" and request.max_tokens else 9


def call_text(name: str, value: Any) -> str:
    return f"{name}({json.dumps(value, ensure_ascii=False, sort_keys=True)})"
