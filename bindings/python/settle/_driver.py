"""Steps one turn to its end, and does what each step asks."""

import dataclasses
import json
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any

from . import _hooks, _native
from ._data import FinalMessage, Members, Preview, load
from ._encode import encode_json, encode_text
from ._errors import CancelledError, UsageError, error_of_turn
from ._events import MAKERS, Event
from ._scope import Scope
from ._setup import Plan
from ._store import Store
from ._transport import Client, Exchange, new_exchange
from ._waiting import NEVER, Alarm, BrokenOffError, Guard, LoopAlarm, now_ms

_SEND, _RECEIVE, _WAIT, _DONE = range(4)


class Driver:
    """The turn moves only inside `advance()`, so it goes as fast as its events are read."""

    _alarm: Alarm

    def __init__(
        self, store: Store, scope: Scope, conversation: str, plan: Plan, client: Client | None
    ) -> None:
        self._is_interrupted = False
        self._is_cancelled = False
        self._store = store
        self._conversation = encode_text(conversation)
        self._config = plan.config
        self._request = plan.encoder.finish(plan.members)
        self._adviser = plan.adviser
        self._client = client

        self._turn: _native.Turn | None = None
        self._exchange: Exchange | None = None
        self._hook_guard: Guard | None = None
        self._network_error: Exception | None = None
        self._last_events: list[Event] = []
        self._outcome: Future[FinalMessage] = Future()
        self._has_ended = False
        self._claims: dict[str, list[object]] = {}
        scope.add(self)

    @property
    def is_due_to_commit(self) -> bool:
        return self._is_interrupted and not self._is_cancelled and not self._has_ended

    def cancel(self) -> None:
        self._is_cancelled = True
        self._pass_stop_on()
        if guard := self._hook_guard:
            guard.break_off()

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._pass_stop_on()

    def _pass_stop_on(self) -> None:
        turn, exchange = self._turn, self._exchange
        if turn and self._is_cancelled:
            turn.cancel()
        if turn and self._is_interrupted:
            turn.interrupt()
        if exchange and (self._is_cancelled or self._is_interrupted):
            exchange.break_off()

    def preview(self, block: int) -> Preview | None:
        try:
            return load(Preview, json.loads(turn.preview(block))) if (turn := self._turn) else None
        except UsageError:
            return None

    def message(self) -> FinalMessage:
        if not self._has_ended:
            raise UsageError("the turn has not ended: iterate it, or call final_message()")
        return self._outcome.result()

    async def advance(self) -> list[Event]:
        """Give the next events, or none once the turn has ended."""
        claim = [self._store.alarm.waiter()]
        try:
            if self._take_over(claim) is not claim:
                raise UsageError("the turn is being read elsewhere")
            try:
                events = [] if self._has_ended else await self._next_events()
            except BaseException as error:
                await self._abandon(error if isinstance(error, Exception) else None)
                raise
        finally:
            self._hand_back(claim)
        if self._has_ended:
            events, self._last_events = events + self._last_events, []
        return events

    async def close(self) -> None:
        """Cancel the turn unless it has ended, and wait for its end."""
        self.cancel()
        claim = [self._store.alarm.waiter()]
        try:
            while not self._has_ended:
                holder = self._take_over(claim)
                if holder is claim:
                    await self._abandon(None)
                elif holder == claim:
                    # This is one of the turn's own hooks, or a signal handler above it.
                    return
                else:
                    # Its reader may stop at any event, and leave the rest to this loop.
                    await self._store.alarm().sleep(now_ms() + 1)
        finally:
            self._hand_back(claim)

    def _take_over(self, claim: list[object]) -> list[object]:
        """Give the claim of whoever moves the turn. A lock would not do: after Ctrl-C, nobody
        could tell whether it had been acquired."""
        return self._claims.setdefault("mover", claim)

    def _hand_back(self, claim: list[object]) -> None:
        if self._claims.get("mover") is claim:
            self._claims.clear()

    async def _begin(self) -> _native.Turn:
        history = await self._store.opened()
        self._client = self._client or await self._store.client()
        if self._is_cancelled:
            raise CancelledError("the turn was cancelled")
        self._alarm = self._store.alarm()
        self._turn = _native.Turn(
            history, self._config, self._conversation, self._request, self._alarm.ring
        )
        self._request = ()
        self._pass_stop_on()
        return self._turn

    async def _next_events(self) -> list[Event]:
        turn = self._turn or await self._begin()
        while True:
            step = turn.step(now_ms())
            if step != _RECEIVE:
                await self._drop_exchange()
            if step == _DONE:
                self._conclude(turn, None)
                return []
            if step == _SEND:
                assert self._client
                self._exchange = new_exchange(turn, self._client)
                self._pass_stop_on()
            if events := turn.take_events(MAKERS):
                return events
            if self._exchange:
                await self._exchange.receive(turn.deadline())
                # A response is judged only once its events are read, so leaving is never too late.
                if events := turn.take_events(MAKERS):
                    return events
            elif question := turn.question():
                await self._answer(turn, json.loads(question))
            else:
                await self._alarm.sleep(turn.deadline())

    async def _drop_exchange(self) -> None:
        exchange, self._exchange = self._exchange, None
        if exchange:
            self._network_error = exchange.error
            await exchange.drop()

    async def _answer(self, turn: _native.Turn, question: Members) -> None:
        answering = self._adviser.answer(question, turn)
        try:
            if self._store.alarm is LoopAlarm:
                answering = self._bounded(answering, turn.deadline())
            turn.answer(encode_json(await answering))
        except BrokenOffError:
            # The turn was cancelled or has timed out, and its next step says so.
            pass

    async def _bounded(self, work: Coroutine[Any, Any, Members], deadline: int) -> Members:
        guard = self._hook_guard = Guard()
        try:
            if self._is_cancelled:
                guard.break_off()
            return await guard.bound(work, deadline)
        finally:
            self._hook_guard = None
            guard.stop()

    def _conclude(self, turn: _native.Turn, cause: Exception | None) -> None:
        self._last_events = turn.take_events(MAKERS)
        text, error_class = turn.outcome()
        outcome = json.loads(text)
        if outcome["outcome"] == "committed":
            answer: FinalMessage = load(FinalMessage, outcome)
            parsed = _hooks.parse(answer, self._adviser.schema)
            self._outcome.set_result(dataclasses.replace(answer, parsed=parsed))
        else:
            error = error_of_turn(error_class, outcome)
            error.__cause__ = self._network_error
            self._outcome.set_exception(cause or error)
        self._has_ended = True
        self._turn = None
        turn.release()

    async def _abandon(self, cause: Exception | None) -> None:
        """End the turn from wherever it is. A commit that has begun may still land."""
        turn = self._turn
        self.cancel()
        try:
            await self._drop_exchange()
            if turn and not self._outcome.done():
                while turn.step(now_ms()) != _DONE:
                    await self._alarm.sleep(turn.deadline())
                self._conclude(turn, cause)
        finally:
            if not self._outcome.done():
                self._outcome.set_exception(cause or CancelledError("the turn was cancelled"))
            self._has_ended = True
            turn, self._turn = self._turn, None
            if turn:
                _let_finish(turn)


def _let_finish(turn: _native.Turn) -> None:
    """Have the bells' thread end a cancelled turn, since freeing it now could block."""

    def step() -> None:
        # It has a deadline only when none of its jobs is running.
        if turn.step(now_ms()) == _DONE or turn.deadline() != NEVER:
            turn.release()

    turn.on_wake(step)
