"""What a turn tells as it goes. All of it is provisional until "commit"."""

import json
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from ._data import BlockKind, Decision, Dialect, Fault, LossKind, Usage, load


@dataclass(slots=True)
class RequestEvent:
    """A request is about to be sent."""

    attempt: int
    dialect: Dialect
    model: str
    is_summary: bool
    type: Literal["request"] = "request"


@dataclass(slots=True)
class StartEvent:
    """A block begins. Its number is never used again in the turn."""

    block: int
    kind: BlockKind
    name: str | None = None
    type: Literal["start"] = "start"


@dataclass(slots=True)
class TextEvent:
    """More text. Commentary is the model's remarks on its work, and not its final answer."""

    block: int
    text: str
    is_commentary: bool = False
    type: Literal["text"] = "text"


@dataclass(slots=True)
class ThinkingEvent:
    """More of the model's thinking."""

    block: int
    text: str
    type: Literal["thinking"] = "thinking"


@dataclass(slots=True)
class InputEvent:
    """More of a call's arguments, for display. See `Turn.preview()`."""

    block: int
    text: str
    type: Literal["input"] = "input"


@dataclass(slots=True)
class EndEvent:
    """A block is whole. It can still be retracted."""

    block: int
    kind: BlockKind
    type: Literal["end"] = "end"


@dataclass(slots=True)
class RetractEvent:
    """Take back all that was shown of a block, which `text` has."""

    block: int
    kind: BlockKind
    text: str
    type: Literal["retract"] = "retract"


@dataclass(slots=True)
class DecisionEvent:
    """An attempt had a fault, and this is what follows."""

    attempt: int
    usage: Usage
    decision: Decision
    error: Fault
    type: Literal["decision"] = "decision"


@dataclass(slots=True)
class LossEvent:
    """Requests leave something out from now on."""

    kind: LossKind
    message: str
    type: Literal["loss"] = "loss"


@dataclass(slots=True)
class CommitEvent:
    """The turn is on disk."""

    type: Literal["commit"] = "commit"


@dataclass(slots=True)
class FailEvent:
    """The turn has failed, and every block was retracted. The iterator raises next."""

    error: Fault
    type: Literal["fail"] = "fail"


Event: TypeAlias = (
    RequestEvent
    | StartEvent
    | TextEvent
    | ThinkingEvent
    | InputEvent
    | EndEvent
    | RetractEvent
    | DecisionEvent
    | LossEvent
    | CommitEvent
    | FailEvent
)

_CLASSES: dict[str, type[Event]] = {
    cls.__dataclass_fields__["type"].default: cls for cls in get_args(Event)
}


def _load_event(text: bytes) -> Event:
    members = json.loads(text)
    return load(_CLASSES[members["type"]], members)


MAKERS = (TextEvent, ThinkingEvent, InputEvent, _load_event)
