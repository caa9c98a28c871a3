"""A conversation on asyncio. The one that blocks runs these same methods."""

import copy
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeAlias, Unpack

import httpx

from ._content import Bytes, Content
from ._data import (
    Attempt,
    Dialect,
    FinalMessage,
    Finding,
    Loss,
    Message,
    Parsed,
    ToolCall,
    Totals,
    load,
    load_all,
)
from ._driver import Driver
from ._encode import Encoder, encode_json
from ._errors import UsageError
from ._history import AsyncHistory, History
from ._options import (
    ConversationOptions,
    Model,
    RequestOptions,
    RunOptions,
    SendOptions,
    TurnOptions,
)
from ._run import ToolLoop
from ._scope import Scope
from ._setup import Setup
from ._store import Location, Store
from ._transport import Client
from ._turn import AsyncTurn
from ._waiting import Alarm, LoopAlarm

SchemaOf: TypeAlias = type[Parsed] | Mapping[str, Any] | None


class AsyncConversation:
    """A Conversation for asyncio. It opens in the background, and its first use tells of a failure.

    Its tools and hooks may be async. A tool that is not runs on a thread.
    """

    _alarm: ClassVar[type[Alarm]] = LoopAlarm
    _client_class: ClassVar[type[Client]] = httpx.AsyncClient

    def __init__(
        self,
        history: Location | AsyncHistory,
        *,
        conversation: str = "main",
        http_client: httpx.AsyncClient | None = None,
        create: bool | None = None,
        history_timeout: float | None = None,
        **options: Unpack[ConversationOptions],
    ) -> None:
        if not isinstance(conversation, str) or "\0" in conversation:
            raise UsageError("a conversation's name must be a str without control characters")
        if not isinstance(http_client, self._client_class | None):
            raise UsageError(f"http_client must be an httpx.{self._client_class.__name__}")
        self._name = conversation
        self._client = http_client
        self._setup = Setup(options, self._alarm.resolve)
        for tool in self._setup.tools.values():
            if tool.is_async and self._alarm is not LoopAlarm:
                raise UsageError(f"the tool {tool.name} is async, so it needs an AsyncConversation")

        if not isinstance(history, History | AsyncHistory):
            self._join(Store(history, create, history_timeout, self._alarm))
        elif create is not None or history_timeout is not None:
            raise UsageError("give create and history_timeout to the history")
        elif history._store.alarm is not self._alarm:
            raise UsageError("a Conversation needs a History, and an async one an AsyncHistory")
        else:
            self._join(history._store)

    def _join(self, store: Store) -> None:
        self._store = store
        self._share = store.add_owner()
        self._scope = Scope("conversation", store.scope)

    def _sibling(self, name: str) -> Self:
        """Another owner of the history, with the same options."""
        sibling = copy.copy(self)
        sibling._name = name
        sibling._join(self._store)
        return sibling

    @property
    def name(self) -> str:
        """Its name in the history."""
        return self._name

    def _driver(self, prompt: Content | None, schema: object, options: Mapping[str, Any]) -> Driver:
        plan = self._setup.plan(prompt, schema, options)
        return Driver(self._store, self._scope, self._name, plan, self._client)

    def stream(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf[Parsed] = None,
        **options: Unpack[TurnOptions],
    ) -> AsyncTurn[Parsed]:
        """One turn, to iterate. Without a prompt it goes on from the stored results of tools."""
        return AsyncTurn(self._driver(prompt, schema, options))

    async def send(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf[Parsed] = None,
        **options: Unpack[SendOptions],
    ) -> FinalMessage[Parsed]:
        """One turn, whose answer may have calls for you to run."""
        on_event = options.pop("on_event", None)
        async with AsyncTurn[Parsed](self._driver(prompt, schema, options)) as turn:
            if on_event:
                async for event in turn:
                    await self._alarm.resolve(on_event(event))
            return await turn.final_message()

    async def run(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf[Parsed] = None,
        **options: Unpack[RunOptions],
    ) -> FinalMessage[Parsed]:
        """Run turns and their tools until an answer has no calls. Without a prompt it resumes, as
        after a crash: it runs only the calls that have no stored result."""
        loop = ToolLoop(self, self._setup, self._alarm, {**options, "schema": schema})
        self._scope.add(loop)
        return await loop.run(prompt)

    async def compact(self, *, model: str | Model | None = None) -> FinalMessage:
        """Have older turns summarised now, and give the summary. The history keeps them."""
        driver = self._driver(None, None, {"model": model, "compact": True})
        return await AsyncTurn(driver).final_message()

    def cancel(self) -> None:
        """Cancel its turns and runs that are under way. It is safe in any thread."""
        for activity in self._scope.activities():
            activity.cancel()

    def interrupt(self) -> None:
        """Interrupt its turns that are under way, and have its runs start no further tool or turn.
        It is safe in any thread."""
        for activity in self._scope.activities():
            activity.interrupt()

    async def add_result(
        self, call_id: str, content: Content, *, is_error: bool = False, metadata: object = None
    ) -> None:
        """Store the result of a call that you ran yourself."""
        encoder = Encoder()
        members = {"content": encoder.parts(content), "is_error": is_error, "metadata": metadata}
        await self._work("add_result", encoder, call_id=call_id, **members)

    async def open_calls(self) -> list[ToolCall]:
        """The calls that still wait for a result."""
        return load_all(ToolCall, (await self._work("open_calls"))["tool_calls"])

    async def messages(
        self, *, first_turn: int | None = None, last_turn: int | None = None
    ) -> list[Message]:
        """Its messages, oldest first. Turns count from 1, or if negative from the end."""
        items = await self._work("messages", first_turn=first_turn, last_turn=last_turn)
        return load_all(Message, items)

    async def attempts(self) -> list[Attempt]:
        """Its journal: every attempt, kept or wasted, oldest first."""
        return load_all(Attempt, await self._work("attempts"))

    async def usage(self) -> Totals:
        """The tokens in its journal."""
        return load(Totals, await self._work("usage"))

    async def metadata(self) -> Any:
        """Your own JSON on the conversation, or None."""
        return await self._work("metadata")

    async def set_metadata(self, metadata: object) -> None:
        """Replace your own JSON on the conversation. None removes it."""
        await self._work("set_metadata", metadata=metadata)

    async def fork(self, name: str, *, turns: int | None = None) -> Self:
        """Start a conversation that shares this one's first `turns`, or all, and its options.
        Close it too."""
        await self._work("fork", name=name, turns=turns)
        return self._sibling(name)

    async def rewind(self, turns: int) -> None:
        """Cut it back to its first `turns`. Its journal and its forks stay whole."""
        if turns is None:
            raise UsageError("say how many turns to keep")
        await self._work("rewind", turns=turns)

    async def rename(self, name: str) -> None:
        """Give it another name, which this object then uses."""
        await self._work("rename", name=name)
        self._name = name

    async def delete(self) -> None:
        """Delete it and its journal. A later turn starts it afresh."""
        await self._work("delete")

    async def clear(
        self, *, results: bool = False, media: bool = False, kept_turns: int = 0
    ) -> list[Loss]:
        """Leave old results or media out of later requests, but for the last `kept_turns`."""
        items = await self._work("clear", results=results, media=media, kept_turns=kept_turns)
        return load_all(Loss, items)

    async def import_messages(
        self, messages: object, *, dialect: Dialect | None = None, model: str | None = None
    ) -> list[Finding]:
        """Start it from another client's messages or request body, as data or as JSON, and mend
        them."""
        encoder = Encoder()
        text = messages if isinstance(messages, str | Bytes) else encode_json(messages)
        members = {"json": encoder.blob(text), "dialect": dialect, "model": model}
        return load_all(Finding, await self._work("import", encoder, **members))

    async def export(
        self,
        prompt: Content | None = None,
        *,
        schema: SchemaOf = None,
        **options: Unpack[RequestOptions],
    ) -> dict[str, Any]:
        """The body of the request that such a turn would send. Nothing is sent or stored."""
        plan = self._setup.plan(prompt, schema, options)
        body: dict[str, Any] = await self._work("export", plan.encoder, turn=plan.members)
        return body

    async def close(self) -> None:
        """Cancel its turns that are under way, and close its history unless that is shared."""
        await self._scope.close()
        await self._store.remove_owner(self._share)

    async def __aenter__(self) -> Self:
        self._scope.require_open()
        await self._store.opened()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _work(self, op: str, encoder: Encoder | None = None, /, **members: object) -> Any:
        self._scope.require_open()
        members |= {"op": op, "conversation": self._name}
        return await self._store.work(self._setup.config, members, encoder)
