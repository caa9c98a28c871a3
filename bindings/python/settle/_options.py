"""What a caller can ask for. Times are in seconds, and None leaves an option at its default."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict, TypeVar

from ._data import DecisionKind, Dialect, Fault, Message, ToolCall
from ._events import Event
from ._tools import ToolResult

Value = TypeVar("Value")
MaybeAsync: TypeAlias = Value | Awaitable[Value]
"""Only an AsyncConversation takes the awaitable."""


class AwsCredentials(TypedDict):
    """What signs requests to AWS Bedrock."""

    access_key_id: str
    secret_access_key: str
    session_token: NotRequired[str | None]


class Model(TypedDict, total=False):
    """A model and its server. A fallback that names no server is on the first model's."""

    model: str | None
    dialect: Dialect | None
    """By default the URL and the model's name tell it."""
    base_url: str | None
    """As the official SDKs take it. By default it is the environment's, or the provider's own."""
    api_key: str | Callable[[], MaybeAsync[str]] | None
    """By default it is the environment's. A function is asked before each request."""
    max_tokens: int | None
    context_window: int | None
    """In tokens, so that a turn compacts before a server rejects it."""
    extra_body: Mapping[str, Any] | None
    """Merged into each request's body. A None in it takes a member out."""
    extra_headers: Mapping[str, str] | None
    cloud: Literal["bedrock", "vertex"] | None
    """The cloud that serves the model, where the URL does not tell it."""
    region: str | None
    project: str | None
    aws_credentials: AwsCredentials | Callable[[], MaybeAsync[AwsCredentials]] | None
    """By default they are the environment's. A function is asked before each request."""
    limit_field: str | None
    """In openai-chat, the request's member for the token limit."""
    reasoning_field: str | None
    """In openai-chat, the member in which the model gets its reasoning back; "" for none."""


class Settings(TypedDict, total=False):
    """What is asked of any model, in one spelling."""

    effort: Literal["none", "low", "medium", "high"] | None
    tool_choice: Literal["auto", "none", "required"] | str | None
    """Any other word is the name of the tool that the model must call."""
    cache: Literal["off", "short", "long"] | None
    checked: bool | None
    """With False, calls and answers are not held to their JSON Schemas."""


class Limits(TypedDict, total=False):
    """The most that is read of one response."""

    max_event_bytes: int | None
    max_content_bytes: int | None
    max_response_bytes: int | None
    max_error_bytes: int | None
    max_depth: int | None
    max_blocks: int | None


class Budgets(TypedDict, total=False):
    """How far one turn goes to recover. docs/recovery.md describes each."""

    max_requests: int | None
    max_backoffs: int | None
    max_raises: int | None
    max_continues: int | None
    max_pauses: int | None
    max_compactions: int | None
    max_repairs: int | None
    max_corrections: int | None
    max_search_steps: int | None
    max_turn_tokens: int | None
    backoff_base: float | None
    max_wait: float | None
    connect_timeout: float | None
    stall_timeout: float | None
    idle_timeout: float | None
    attempt_timeout: float | None
    turn_timeout: float | None


class Choice(TypedDict, total=False):
    """What is to be done about a fault."""

    decision: DecisionKind
    wait_ms: int
    reason: str
    """For the journal."""
    api_key: str
    """It replaces this model's key for the rest of the turn."""


@dataclass(frozen=True)
class OutgoingRequest:
    """A request that is about to be sent. Its headers hold the key, so do not log them."""

    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: bytes


class Hooks(TypedDict, total=False):
    """The caller's say in a turn. One that raises cancels the turn, which raises the same."""

    validate: Callable[[Message], MaybeAsync[bool | str | None]] | None
    """Sees each valid answer first. False vetoes it; a string has the model correct it."""
    decide: Callable[[Fault, Choice], MaybeAsync[Choice | None]] | None
    """Sees each attempt's fault, and may change what settle has chosen to do about it."""
    compact: Callable[[str], MaybeAsync[str | None]] | None
    """May give a summary of a transcript of older turns, in place of the model's."""
    request: Callable[[OutgoingRequest], MaybeAsync[Mapping[str, str] | None]] | None
    """Sees each request just before it is sent, and may give headers to add."""


class ConversationOptions(Model, Settings, Budgets, Limits, total=False):
    """What holds for all of a conversation's turns."""

    fallbacks: Sequence[str | Model] | None
    """The models to ask, in order, when the first cannot answer."""
    system: str | None
    """Without one, the conversation keeps the system prompt that it has. "" removes that."""
    tools: Sequence[Callable[..., Any] | Mapping[str, Any]] | None
    """Without any, the conversation keeps the tools that it has. `[]` removes them."""
    schema: type | Mapping[str, Any] | None
    """What an answer without calls must fit: a type, or a JSON Schema."""
    hooks: Hooks | None
    environment: bool | None
    """With False, no key, URL or region is taken from the environment."""
    continue_wording: str | None
    summarise_wording: str | None
    carry_on_wording: str | None


class RequestOptions(Settings, total=False):
    """What shapes one turn's request."""

    model: str | Model | None
    """It is asked in place of the conversation's first model. The fallbacks stay."""
    extra_body: Mapping[str, Any] | None
    note: str | None
    """Your own words to the model, kept apart from the user's."""


class TurnOptions(RequestOptions, total=False):
    """What holds for one turn. Its metadata is stored with its answer, and no model sees it."""

    metadata: Any
    """It replaces the conversation's metadata."""
    prompt_metadata: Any
    answer_metadata: Any


class SendOptions(TurnOptions, total=False):
    """What holds for one turn that is not iterated."""

    on_event: Callable[[Event], object] | None
    """Gets each event. If it raises, the turn is cancelled."""


class RunOptions(SendOptions, total=False):
    """What holds for a loop over tools. A tool choice that forces a call holds for one step."""

    max_steps: int | None
    """The most answers to ask for: 20 by default."""
    parallel: bool | None
    """With True, one answer's calls run at once. By default they run in order."""
    on_result: Callable[[ToolResult, ToolCall], object] | None
    """Gets each tool's result once it is stored."""
