"""A conversation whose methods block."""

import copy
from typing import Any, Self, Unpack, cast

import httpx

from ._async import AsyncConversation, SchemaOf
from ._content import Content
from ._data import Attempt, Dialect, FinalMessage, Finding, Loss, Message, Parsed, ToolCall, Totals
from ._history import History
from ._options import (
    ConversationOptions,
    Model,
    RequestOptions,
    RunOptions,
    SendOptions,
    TurnOptions,
)
from ._store import Location
from ._turn import Turn
from ._waiting import BlockingAlarm, complete


class _Core(AsyncConversation):
    """Its coroutines block, and never suspend."""

    _alarm = BlockingAlarm
    _client_class = httpx.Client


class Conversation:
    """A conversation in a history, with the models and the tools that carry it on.

    `history` is an SQLite file, a postgresql:// URL, None for memory, or a History to share.
    `conversation` is its name there, and it need not exist yet. `http_client` is used in place of
    settle's own, and is left open. For `create` and `history_timeout`, see History.
    """

    def __init__(
        self,
        history: Location | History,
        *,
        conversation: str = "main",
        http_client: httpx.Client | None = None,
        create: bool | None = None,
        history_timeout: float | None = None,
        **options: Unpack[ConversationOptions],
    ) -> None:
        self._core = _Core(
            cast(Any, history),
            conversation=conversation,
            http_client=cast(Any, http_client),
            create=create,
            history_timeout=history_timeout,
            **options,
        )
        complete(self._core.__aenter__())

    @property
    def name(self) -> str:
        """Its name in the history."""
        return self._core.name

    def stream(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf[Parsed] = None,
        **options: Unpack[TurnOptions],
    ) -> Turn[Parsed]:
        """One turn, to iterate. Without a prompt it goes on from the stored results of tools."""
        return Turn(self._core._driver(prompt, schema, options))

    def send(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf[Parsed] = None,
        **options: Unpack[SendOptions],
    ) -> FinalMessage[Parsed]:
        """One turn, whose answer may have calls for you to run."""
        return complete(self._core.send(prompt, schema=schema, **options))

    def run(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf[Parsed] = None,
        **options: Unpack[RunOptions],
    ) -> FinalMessage[Parsed]:
        """Run turns and their tools until an answer has no calls. Without a prompt it resumes, as
        after a crash: it runs only the calls that have no stored result."""
        return complete(self._core.run(prompt, schema=schema, **options))

    def compact(self, *, model: str | Model | None = None) -> FinalMessage:
        """Have older turns summarised now, and give the summary. The history keeps them."""
        return complete(self._core.compact(model=model))

    def cancel(self) -> None:
        """Cancel its turns and runs that are under way. It is safe in any thread."""
        self._core.cancel()

    def interrupt(self) -> None:
        """Interrupt its turns that are under way, and have its runs start no further tool or turn.
        It is safe in any thread."""
        self._core.interrupt()

    def add_result(
        self, call_id: str, content: Content, *, is_error: bool = False, metadata: object = None
    ) -> None:
        """Store the result of a call that you ran yourself."""
        complete(self._core.add_result(call_id, content, is_error=is_error, metadata=metadata))

    def open_calls(self) -> list[ToolCall]:
        """The calls that still wait for a result."""
        return complete(self._core.open_calls())

    def messages(
        self, *, first_turn: int | None = None, last_turn: int | None = None
    ) -> list[Message]:
        """Its messages, oldest first. Turns count from 1, or if negative from the end."""
        return complete(self._core.messages(first_turn=first_turn, last_turn=last_turn))

    def attempts(self) -> list[Attempt]:
        """Its journal: every attempt, kept or wasted, oldest first."""
        return complete(self._core.attempts())

    def usage(self) -> Totals:
        """The tokens in its journal."""
        return complete(self._core.usage())

    def metadata(self) -> Any:
        """Your own JSON on the conversation, or None."""
        return complete(self._core.metadata())

    def set_metadata(self, metadata: object) -> None:
        """Replace your own JSON on the conversation. None removes it."""
        complete(self._core.set_metadata(metadata))

    def fork(self, name: str, *, turns: int | None = None) -> Self:
        """Start a conversation that shares this one's first `turns`, or all, and its options.
        Close it too."""
        fork = copy.copy(self)
        fork._core = complete(self._core.fork(name, turns=turns))
        return fork

    def rewind(self, turns: int) -> None:
        """Cut it back to its first `turns`. Its journal and its forks stay whole."""
        complete(self._core.rewind(turns))

    def rename(self, name: str) -> None:
        """Give it another name, which this object then uses."""
        complete(self._core.rename(name))

    def delete(self) -> None:
        """Delete it and its journal. A later turn starts it afresh."""
        complete(self._core.delete())

    def clear(
        self, *, results: bool = False, media: bool = False, kept_turns: int = 0
    ) -> list[Loss]:
        """Leave old results or media out of later requests, but for the last `kept_turns`."""
        return complete(self._core.clear(results=results, media=media, kept_turns=kept_turns))

    def import_messages(
        self, messages: object, *, dialect: Dialect | None = None, model: str | None = None
    ) -> list[Finding]:
        """Start it from another client's messages or request body, as data or as JSON, and mend
        them."""
        return complete(self._core.import_messages(messages, dialect=dialect, model=model))

    def export(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf = None,
        **options: Unpack[RequestOptions],
    ) -> dict[str, Any]:
        """The body of the request that such a turn would send. Nothing is sent or stored."""
        return complete(self._core.export(prompt, schema=schema, **options))

    def close(self) -> None:
        """Cancel its turns that are under way, and close its history unless that is shared."""
        complete(self._core.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
