"""Streams a model's answer, recovers from faults, and commits only whole turns to a history."""

try:
    from . import _native
except ImportError as error:
    raise ImportError(
        f"settle cannot load its extension: {error}\n"
        "Install any library that is named there, or build settle again on this system."
    ) from error

from ._async import AsyncConversation
from ._content import Content, Media, Part
from ._data import (
    Attempt,
    Block,
    Committed,
    ConversationInfo,
    Decision,
    DecisionKind,
    Dialect,
    Discarded,
    Fault,
    FaultKind,
    FinalMessage,
    Finding,
    Loss,
    Message,
    Preview,
    Stop,
    StoredMedia,
    ToolCall,
    Totals,
    Usage,
)
from ._errors import (
    AnswerError,
    AuthError,
    BadRequestError,
    BusyError,
    CancelledError,
    ConflictError,
    FaultError,
    NetworkError,
    NotFoundError,
    RateLimitError,
    RefusalError,
    ServerError,
    SettleError,
    StepLimitError,
    StoreError,
    TimeoutError,
    UsageError,
    VetoError,
)
from ._events import (
    CommitEvent,
    DecisionEvent,
    EndEvent,
    Event,
    FailEvent,
    InputEvent,
    LossEvent,
    RequestEvent,
    RetractEvent,
    StartEvent,
    TextEvent,
    ThinkingEvent,
)
from ._history import AsyncHistory, History
from ._judge import judge
from ._options import (
    AwsCredentials,
    Choice,
    ConversationOptions,
    Hooks,
    Model,
    OutgoingRequest,
    RunOptions,
    SendOptions,
    TurnOptions,
)
from ._sync import Conversation
from ._tools import Tool, ToolResult, tool
from ._turn import AsyncTurn, Turn

__version__ = _native.version
__all__ = [
    "AnswerError",
    "AsyncConversation",
    "AsyncHistory",
    "AsyncTurn",
    "Attempt",
    "AuthError",
    "AwsCredentials",
    "BadRequestError",
    "Block",
    "BusyError",
    "CancelledError",
    "Choice",
    "CommitEvent",
    "Committed",
    "ConflictError",
    "Content",
    "Conversation",
    "ConversationInfo",
    "ConversationOptions",
    "Decision",
    "DecisionEvent",
    "DecisionKind",
    "Dialect",
    "Discarded",
    "EndEvent",
    "Event",
    "FailEvent",
    "Fault",
    "FaultError",
    "FaultKind",
    "FinalMessage",
    "Finding",
    "History",
    "Hooks",
    "InputEvent",
    "Loss",
    "LossEvent",
    "Media",
    "Message",
    "Model",
    "NetworkError",
    "NotFoundError",
    "OutgoingRequest",
    "Part",
    "Preview",
    "RateLimitError",
    "RefusalError",
    "RequestEvent",
    "RetractEvent",
    "RunOptions",
    "SendOptions",
    "ServerError",
    "SettleError",
    "StartEvent",
    "StepLimitError",
    "Stop",
    "StoreError",
    "StoredMedia",
    "TextEvent",
    "ThinkingEvent",
    "TimeoutError",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Totals",
    "Turn",
    "TurnOptions",
    "Usage",
    "UsageError",
    "VetoError",
    "judge",
    "tool",
]

# Tracebacks then name each error as users do.
for _name in __all__:
    if _name.endswith("Error"):
        globals()[_name].__module__ = __name__
