"""What settle gives back. The names are those of the JSON that the command prints."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

if TYPE_CHECKING:
    import typing_extensions

    Parsed = typing_extensions.TypeVar("Parsed", default=Any)
else:
    Parsed = TypeVar("Parsed")

Record = TypeVar("Record")
Members: TypeAlias = dict[str, Any]

Dialect: TypeAlias = Literal["anthropic", "openai-chat", "openai-responses", "gemini", "bedrock"]
Role: TypeAlias = Literal["user", "assistant", "tool", "system", "compaction", "repair"]
BlockKind: TypeAlias = Literal[
    "text", "thinking", "call", "result", "image", "document", "tool", "other"
]
Stop: TypeAlias = Literal[
    "end", "tool_use", "max_tokens", "stop_sequence", "pause", "refusal", "context_window",
    "interrupted",
]  # fmt: skip
DecisionKind: TypeAlias = Literal[
    "commit", "backoff", "fallback", "raise", "continue", "compact", "repair", "fail", "correct"
]
LossKind: TypeAlias = Literal[
    "reasoning", "server_blocks", "media", "clipped", "withheld", "summarised", "dropped"
]
FaultKind: TypeAlias = Literal[
    "rate_limit", "overloaded", "server_error", "timeout", "stall", "connect", "reset", "cut",
    "malformed", "unknown_stop", "empty", "invalid_call", "max_tokens", "paused", "filtered",
    "unknown_model", "quota", "overflow", "stale_reasoning", "limit_too_high", "auth", "billing",
    "certificate", "bad_request", "wrong_format", "too_large", "vetoed", "cancelled", "deadline",
    "conflict", "store", "usage", "no_memory", "repetition", "invalid_input",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Usage:
    """Counts of tokens. One that the server did not report is None."""

    input: int | None = None
    """The whole request, cached or not."""
    output: int | None = None
    """All that the model wrote, its thinking included."""
    cache_read: int | None = None
    cache_write: int | None = None
    thinking: int | None = None


@dataclass(frozen=True, kw_only=True)
class Totals:
    """The tokens in a conversation's journal."""

    committed: Usage
    wasted: Usage


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """A model's request that a tool be run."""

    id: str
    """It is the same after a crash, so it can serve as an idempotency key."""
    name: str
    input: dict[str, Any]
    """For a free-form tool it is `{"input": TEXT}`."""


@dataclass(frozen=True, kw_only=True)
class StoredMedia:
    """An image or a document in a stored result."""

    type: str | None = None
    url: str | None = None
    file_id: str | None = None
    size: int | None = None
    data: str | None = field(default=None, repr=False)
    """The bytes, in base64."""


@dataclass(frozen=True, kw_only=True)
class Block:
    """One part of a message."""

    kind: BlockKind
    text: str = ""
    """For media it is base64, a URL or a file's id, and for a provider's own block its JSON."""
    name: str | None = None
    """A tool's name, a media type, or the provider's type for its own block."""
    id: str | None = None
    """That of a call, or of the call that a result answers."""
    input: dict[str, Any] | None = None
    is_error: bool = False
    media: list[StoredMedia] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Message:
    """A prompt, an answer, results, or a record of settle's own."""

    role: Role
    text: str
    """All its text blocks, joined."""
    thinking: str
    tool_calls: list[ToolCall]
    blocks: list[Block] = field(repr=False)
    turn: int
    """The turn that it belongs to, from 1, in a message that was read from the history."""
    id: str | None
    """It is the same in every fork that shares the message, and None if that is not stored."""
    time_ms: int | None
    metadata: Any = None
    is_note: bool = False
    """It has the user's role, but the user did not say it."""
    is_corrected: bool = False
    """It is an answer that the model was asked to correct, or the reply that asked for that."""
    dialect: Dialect | None = None
    model: str | None = None
    stop: Stop | None = None
    usage: Usage = Usage()


@dataclass(frozen=True, kw_only=True)
class Fault:
    """What went wrong with an attempt or a turn. docs/recovery.md describes each kind."""

    kind: FaultKind
    message: str
    """The server's own words, with keys masked, or else settle's."""
    code: str | None
    status: int | None
    request_id: str | None
    offset: int
    """The byte of the body at which it broke."""
    event: int
    """The frame, from 1, in or after which the body broke."""
    stop: Stop | None
    wait_ms: int | None
    """The wait that the server asked for."""
    had_effects: bool
    """Whether a server-run MCP call had begun, so that a retry may repeat its effects."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What is done after an attempt, and why."""

    kind: DecisionKind
    reason: str
    wait_ms: int


@dataclass(frozen=True, kw_only=True)
class Loss:
    """Something that requests leave out from now on. The history still has it."""

    kind: LossKind
    message: str


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One request of a turn and how it ended, which is also an entry of the journal."""

    number: int
    time_ms: int | None
    duration_ms: int | None
    first_content_ms: int | None
    dialect: Dialect | None
    model: str | None
    request_id: str | None
    is_summary: bool
    is_kept: bool
    """Whether what it produced was committed. If not, its tokens were wasted."""
    usage: Usage
    error: Fault | None = None
    decision: Decision | None = None
    losses: list[Loss] = field(default_factory=list)
    prompt: str | None = None
    """The prompt of a turn that failed, in the journal."""
    headers: list[tuple[str, str]] = field(default_factory=list, repr=False)
    """The response's, with keys masked. The journal does not keep them."""


@dataclass(frozen=True, kw_only=True)
class Committed(Message):
    """A response that is valid."""

    outcome: Literal["committed"] = "committed"
    message: dict[str, Any] | None = field(default=None, repr=False)
    """The answer as its provider spells it."""


@dataclass(frozen=True, kw_only=True)
class Discarded:
    """A response that is not valid, and what a turn would do next."""

    outcome: Literal["discarded"] = "discarded"
    dialect: Dialect | None
    stop: Stop | None
    usage: Usage
    error: Fault
    decision: Decision


@dataclass(frozen=True, kw_only=True)
class FinalMessage(Committed, Generic[Parsed]):
    """The answer of a turn that has committed."""

    attempts: list[Attempt] = field(default_factory=list, repr=False)
    losses: list[Loss] = field(default_factory=list)
    parsed: Parsed | None = None
    """What the answer says, if the turn had a schema and the answer is whole and has no calls."""


@dataclass(frozen=True, kw_only=True)
class Preview:
    """A call's unfinished arguments, for display."""

    members: dict[str, Any]
    """The top-level arguments that are finished."""
    pointer: str | None
    """The JSON Pointer of the string that is being written, if there is one."""
    text: str | None
    """That string so far."""


@dataclass(frozen=True, kw_only=True)
class ConversationInfo:
    """A conversation in a history's list."""

    name: str
    turns: int
    time_ms: int
    metadata: Any = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something wrong in messages that were imported, and how it was mended."""

    kind: str
    index: int | None
    message: str


def load(cls: type[Record], members: Members) -> Record:
    """Make one of these classes from the library's JSON, which may have further members."""
    fields = vars(cls)["__dataclass_fields__"]
    known = {name: value for name, value in members.items() if name in fields}
    for name in known.keys() & _NESTED.keys():
        known[name] = _NESTED[name](known[name])
    return cls(**known)


def load_all(cls: type[Record], items: list[Members]) -> list[Record]:
    return [load(cls, members) for members in items]


# A member's name tells its class, wherever it stands.
_NESTED: dict[str, Callable[[Any], object]] = {
    "usage": lambda members: load(Usage, members),
    "committed": lambda members: load(Usage, members),
    "wasted": lambda members: load(Usage, members),
    "error": lambda members: load(Fault, members),
    "decision": lambda members: load(Decision, members),
    "tool_calls": lambda items: load_all(ToolCall, items),
    "blocks": lambda items: load_all(Block, items),
    "media": lambda items: load_all(StoredMedia, items),
    "losses": lambda items: load_all(Loss, items),
    "attempts": lambda items: load_all(Attempt, items),
    "headers": lambda pairs: [tuple(pair) for pair in pairs],
}
