"""The language scenarios are written in. Nothing here belongs to one dialect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from support.dialects import DIALECTS, Json

LOST = "zzlost"  # marks content that must never reach an answer or a later request
SUMMARY = "zzsummary: they went through the survey notes."  # the reply to every unscripted request

_TOOL_TABLE: list[tuple[str, str, list[str]]] = [
    ("get_weather", "Report the weather in a city.", ["city"]),
    ("write_note", "Save a note.", ["title", "body"]),
    ("get_time", "Report the time.", []),
]
TOOLS: Sequence[Json] = tuple(
    {
        "name": name,
        "description": description,
        "input_schema": {"type": "object", "properties": {key: {"type": "string"} for key in keys}},
    }
    for name, description, keys in _TOOL_TABLE
)


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Thinking:
    text: str


@dataclass(frozen=True)
class Call:
    name: str
    input: Json
    garbled: str | None = None  # sent in place of the input's JSON; Gemini withholds such a call


@dataclass(frozen=True)
class Search:
    """A tool that Anthropic runs itself.

    It ends a paused answer, and its result opens the next one.
    """

    query: str


Block = Text | Thinking | Call | Search
Stop = Literal["end", "tool_use", "max_tokens", "pause", "filter"]
ErrorKind = Literal[
    "rate_limit", "overloaded", "server", "auth", "billing", "bad_request", "overflow", "high_limit"
]


@dataclass(frozen=True)
class Error:
    """The provider's own error response of this kind, with optional changes."""

    kind: ErrorKind
    status: int | None = None
    message: str | None = None
    wait: float = 0  # seconds the client is asked to wait


@dataclass(frozen=True)
class Cut:
    """Where and how a response breaks off.

    "eof" ends the HTTP body properly; a signal goes to the client.
    """

    how: Literal["reset", "eof", "stall", "SIGKILL", "SIGINT"] | Error
    at: int  # halfway through this block
    lingers: bool = False  # after an error frame the connection stays open


@dataclass(frozen=True)
class Answer:
    blocks: Sequence[Block]
    stop: Stop = "end"
    cut: Cut | None = None
    drip: bool = False  # one byte per HTTP chunk
    spread: float = 0  # seconds over which the frames are spread
    idle: float = 0  # seconds of nothing but keep-alives, halfway through
    whole: bool = False  # one JSON message, although a stream was asked for
    nothing_to_add: bool = False  # it is empty, and ends the turn all the same

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.blocks if isinstance(block, Text))

    @property
    def calls(self) -> list[Call]:
        return [block for block in self.blocks if isinstance(block, Call)]

    @property
    def sound(self) -> bool:
        """Whether it belongs in the committed answer."""
        if self.cut or self.stop == "filter" or any(call.garbled for call in self.calls):
            return False
        return bool(self.text.strip() or self.calls or self.nothing_to_add)


@dataclass(frozen=True)
class Page:
    """HTML from something in front of the provider."""

    status: int
    title: str


Reply = Answer | Error | Page


@dataclass(frozen=True)
class Turn:
    """One run of the client. Replies are served in order; the last one repeats."""

    prompt: str | None  # that of a turn which is not committed must not be used again
    replies: Sequence[Reply]
    # By position in the last committed answer's tool calls.
    results: Mapping[int, str] | None = None
    outcome: Literal["committed", "discarded", "interrupted"] = "committed"
    requests: int | None = None  # how many get one of the replies; by default one each
    options: Sequence[str] = ()
    backoff: float = 0.02
    waits: float = 0  # least seconds between the first request and the last
    hop: int = 0  # speak the dialect this many places further on in DIALECTS
    tools: Sequence[Json] = TOOLS
    fallback: bool = False  # give the client a fallback model
    # All that the first model may be asked for; the replies are then the fallback's.
    down: Sequence[Reply] = ()
    most_tokens: int | None = None  # the highest token limit that the model takes
    window: int | None = None  # largest request body, in bytes


@dataclass(frozen=True)
class Scenario:
    name: str
    turns: Sequence[Turn]
    dialects: Sequence[str] = DIALECTS
