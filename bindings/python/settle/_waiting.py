"""Waiting, by blocking or on asyncio.

The package is written once, as coroutines. With a BlockingAlarm they never suspend, so `complete`
runs them with no event loop, and that is all that the classes without `Async` do.
"""

import asyncio
import contextlib
import inspect
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from ._errors import UsageError

Value = TypeVar("Value")

NEVER = 2**63 - 1
_LONGEST_SLEEP_MS = 86_400_000
_EPOCH = time.time() - time.monotonic()


def now_ms() -> int:
    """It never goes back, but counts from the Unix epoch, as a Retry-After date does."""
    return int((time.monotonic() + _EPOCH) * 1000)


def seconds_until(deadline: int) -> float:
    return max(0, min(deadline - now_ms(), _LONGEST_SLEEP_MS)) / 1000


def complete(coroutine: Coroutine[Any, Any, Value]) -> Value:
    try:
        coroutine.send(None)
    except StopIteration as stop:
        value: Value = stop.value
        return value
    raise AssertionError("a coroutine that blocks has suspended")


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def in_thread(work: Callable[[], Value]) -> Future[Value]:
    """On a thread of its own, since a long wait must not hold one of a pool's."""
    future: Future[Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="settle", daemon=True).start()
    return future


class BrokenOffError(Exception):
    """A wait was ended by its deadline, or by `break_off()`."""


class Alarm(ABC):
    """What one waiter sleeps on."""

    @abstractmethod
    def ring(self) -> None:
        """End the sleep under way, or the next. It is safe in any thread and in signal handlers."""

    @abstractmethod
    async def sleep(self, deadline: int = NEVER) -> None:
        """It may end early."""

    @staticmethod
    @abstractmethod
    async def resolve(reply: Value | Awaitable[Value]) -> Value:
        """Give the value of what one of the caller's functions has returned."""

    @staticmethod
    @abstractmethod
    def waiter() -> object:
        """The thread or the task that is running."""

    async def wait_for(self, future: Future[Value]) -> Value:
        """The work goes on even if this wait is cancelled."""
        if not future.done():
            future.add_done_callback(lambda _: self.ring())
        while not future.done():
            await self.sleep()
        return future.result()


class BlockingAlarm(Alarm):
    def __init__(self) -> None:
        # Unlike an Event, it takes no lock that an interrupted thread may be holding.
        self._rings: queue.SimpleQueue[None] = queue.SimpleQueue()

    def ring(self) -> None:
        self._rings.put(None)

    async def sleep(self, deadline: int = NEVER) -> None:
        # Ctrl-C does not end the wait on Windows, or if the signal goes to another thread.
        with contextlib.suppress(queue.Empty):
            self._rings.get(timeout=min(seconds_until(deadline), 0.5))

    @staticmethod
    async def resolve(reply: Value | Awaitable[Value]) -> Value:
        if inspect.isawaitable(reply):
            if inspect.iscoroutine(reply):
                reply.close()
            raise UsageError("an async function needs an AsyncConversation")
        return reply

    @staticmethod
    def waiter() -> object:
        return threading.current_thread()


class LoopAlarm(Alarm):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._rung = asyncio.Event()

    def ring(self) -> None:
        call_on(self._loop, self._rung.set)

    async def sleep(self, deadline: int = NEVER) -> None:
        timer = self._loop.call_later(seconds_until(deadline), self._rung.set)
        try:
            await self._rung.wait()
        finally:
            timer.cancel()
            self._rung.clear()

    @staticmethod
    async def resolve(reply: Value | Awaitable[Value]) -> Value:
        return await reply if inspect.isawaitable(reply) else reply

    @staticmethod
    def waiter() -> object:
        return asyncio.current_task()


def call_on(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    # A loop that is closed has nobody left to tell.
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(callback)


class Guard:
    """Bounds one await after another. Its timer is not set anew for each, which would cost more
    than reading an event does."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._scope: asyncio.Timeout | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = self._timer_deadline = NEVER

    async def bound(self, work: Awaitable[Value], deadline: int) -> Value:
        self._deadline = deadline
        if deadline < self._timer_deadline:
            self._set_timer()
        scope = asyncio.timeout(None)
        try:
            async with scope:
                self._scope = scope
                return await work
        except TimeoutError:
            if scope.expired():
                raise BrokenOffError from None
            raise
        finally:
            self._scope = None

    def break_off(self) -> None:
        """It is safe in any thread."""
        call_on(self._loop, self._expire)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer_deadline = NEVER

    def _set_timer(self) -> None:
        self.stop()
        self._timer_deadline = self._deadline
        self._timer = self._loop.call_later(seconds_until(self._deadline), self._on_timer)

    def _on_timer(self) -> None:
        self.stop()
        if now_ms() < self._deadline:
            self._set_timer()
        else:
            self._expire()

    def _expire(self) -> None:
        if self._scope and not self._scope.expired():
            self._scope.reschedule(self._loop.time())
