# The extension, in ../native. bindings/common/binding.h has the members of each JSON object.
from collections.abc import Callable
from concurrent.futures import Future
from typing import NewType, TypeAlias, final

from ._events import Event

Config = NewType("Config", object)
_Request: TypeAlias = tuple[bytes, ...]
_MakeDelta: TypeAlias = Callable[[int, str], Event]

version: str

def judge(request: _Request, /) -> bytes: ...
def new_config(json: bytes, /) -> Config: ...
def connect_bells(descriptor: int, /) -> None:
    """Have a byte sent to this socket, which must not block, whenever bells begin to ring."""

def forget_bells() -> None:
    """In a forked child, drop the parent's bells and its socket."""

def answer_next_bell() -> bool:
    """Wake one turn or end one job's future, and tell whether a bell was ringing."""

@final
class History:
    def __new__(cls, location: bytes | None, creates: bool, timeout_ms: int, /) -> History:
        """It blocks."""

    def queue(self, config: Config, request: _Request, future: Future[bytes | None], /) -> None: ...
    def close(self) -> None:
        """It blocks for the queued jobs. If turns are left, the last of them closes it instead."""

@final
class Turn:
    def __new__(
        cls,
        history: History,
        config: Config,
        conversation: bytes,
        request: _Request,
        on_wake: Callable[[], object],
        /,
    ) -> Turn: ...
    def step(self, now_ms: int, /) -> int: ...
    def deadline(self) -> int: ...
    def on_wake(self, on_wake: Callable[[], object], /) -> None:
        """Replace the callable, which is kept until release(), and have it called soon."""

    def cancel(self) -> None: ...
    def interrupt(self) -> None: ...
    def request(self) -> tuple[bytes, bytes, int]:
        """The URL and the headers, one a line; the body; and the milliseconds for connecting."""

    def set_status(self, status: int, /) -> None: ...
    def add_header(self, name: bytes, value: bytes, /) -> None: ...
    def feed(self, piece: bytes, /) -> bool: ...
    def finish(self) -> bool: ...
    def abort(self, kind: str, message: bytes, /) -> bool: ...
    def take_events(
        self, makers: tuple[_MakeDelta, _MakeDelta, _MakeDelta, Callable[[bytes], Event]], /
    ) -> list[Event]: ...
    def preview(self, block: int, /) -> bytes: ...
    def question(self) -> bytes | None: ...
    def answer(self, json: bytes, /) -> None: ...
    def outcome(self) -> tuple[bytes, str]:
        """Its JSON, and the class of the error if it has failed."""

    def release(self) -> None:
        """It blocks while a job of the turn's is running, so first step it to its end."""
