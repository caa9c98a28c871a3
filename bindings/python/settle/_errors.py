"""The library says which class an error has. A hook's own exception is raised as it is."""

from collections.abc import Sequence

from ._data import Attempt, Fault, FaultKind, FinalMessage, Members, Message, load, load_all


class SettleError(Exception):
    """Any error of settle's."""

    fault: Fault | None = None
    """The fault that ended the turn, if the error is a turn's."""
    attempts: Sequence[Attempt] = ()
    """Each request that the turn made, and how it ended."""


class UsageError(SettleError):
    """An argument or an option is wrong, a key is missing, or the conversation is closed."""


class NotFoundError(SettleError):
    """There is no such history, conversation or turn."""


class CancelledError(SettleError):
    """The turn was cancelled or closed, and its conversation is as it was."""


class StepLimitError(SettleError):
    """`run()` has taken its `max_steps`. The last calls are open, so `run()` can go on."""

    answer: FinalMessage
    """The last answer, whose calls have not been run."""


class StoreError(SettleError):
    """The history is damaged, full, read-only or not settle's."""

    unstored: Message | None = None
    """The answer that was paid for but not stored, if there is one. It shows no calls."""


class ConflictError(StoreError):
    """Another writer changed the conversation first, or a name is taken."""


class BusyError(StoreError):
    """The history stayed locked or out of reach for its whole timeout."""


class FaultError(SettleError):
    """A turn got no valid answer, even after recovery."""

    fault: Fault

    @property
    def kind(self) -> FaultKind:
        return self.fault.kind

    @property
    def status(self) -> int | None:
        """The HTTP status of the last response."""
        return self.fault.status

    @property
    def code(self) -> str | None:
        """The server's code or type for the error."""
        return self.fault.code

    @property
    def request_id(self) -> str | None:
        """The server's id for the request, to quote to its provider."""
        return self.fault.request_id


class AuthError(FaultError):
    """The server rejected the key, or the account cannot be charged."""


class RateLimitError(FaultError):
    """Requests came too fast, or an allowance is spent."""


class ServerError(FaultError):
    """The server failed, or is overloaded."""


class NetworkError(FaultError):
    """There was no connection, or it broke. `__cause__` is what httpx raised."""


class TimeoutError(FaultError):
    """The server stalled, or a timeout passed."""


class BadRequestError(FaultError):
    """The server rejected the request, or has no such model."""


class RefusalError(FaultError):
    """The model, or its filter, declined to answer."""


class VetoError(FaultError):
    """The validate hook, or the type that is the turn's schema, turned the answer down."""


class AnswerError(FaultError):
    """The answer is malformed, empty or unfinished, or does not fit its tools or its schema."""


def error_of_turn(class_name: str, outcome: Members) -> SettleError:
    error: SettleError = globals()[class_name](outcome["error"]["message"])
    error.fault = load(Fault, outcome["error"])
    error.attempts = load_all(Attempt, outcome["attempts"])
    if isinstance(error, StoreError) and "unstored" in outcome:
        error.unstored = load(Message, outcome["unstored"])
    return error
