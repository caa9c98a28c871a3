"""One answer on its way, as its reader sees it."""

from collections.abc import AsyncIterator, Iterator
from typing import Generic, Self

from ._data import FinalMessage, Parsed, Preview
from ._driver import Driver
from ._events import Event
from ._waiting import complete


class _BaseTurn(Generic[Parsed]):
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._unread: Iterator[Event] = iter(())

    @property
    def message(self) -> FinalMessage[Parsed]:
        """The answer of a turn that has ended. If it failed, this raises its error."""
        return self._driver.message()

    def preview(self, block: int) -> Preview | None:
        """The arguments of the call in `block`, as far as they have come, which may be past the
        last event that was read. It is None once the call is retracted or the turn has ended."""
        return self._driver.preview(block)

    def cancel(self) -> None:
        """End the turn with a CancelledError, and commit nothing, unless its commit has begun.
        It is safe in any thread and in a signal handler."""
        self._driver.cancel()

    def interrupt(self) -> None:
        """Stop the turn, and commit its prompt and its text so far with the stop "interrupted".
        It is safe in any thread and in a signal handler."""
        self._driver.interrupt()

    async def _read_more(self) -> bool:
        events = await self._driver.advance()
        if not events:
            self._driver.message()
        self._unread = iter(events)
        return bool(events)

    async def _finish(self) -> FinalMessage[Parsed]:
        while await self._read_more():
            pass
        return self.message

    async def _close(self) -> None:
        # The caller is counting on the text of an interrupted turn.
        if self._driver.is_due_to_commit:
            await self._finish()
        await self._driver.close()


class Turn(_BaseTurn[Parsed]):
    """One answer on its way. It moves only while it is read, and leaving its block cancels it."""

    def __iter__(self) -> Iterator[Event]:
        """Its events. After the last of them, a turn that has failed raises its error."""
        while True:
            yield from self._unread
            if not complete(self._read_more()):
                return

    def final_message(self) -> FinalMessage[Parsed]:
        """Run the turn to its end, and give its answer once that is on disk."""
        return complete(self._finish())

    def close(self) -> None:
        """Cancel the turn, unless it has ended or is interrupted, and wait for its end."""
        complete(self._close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTurn(_BaseTurn[Parsed]):
    """A Turn for asyncio. Cancelling the task that reads it cancels it."""

    def __aiter__(self) -> AsyncIterator[Event]:
        """Its events. After the last of them, a turn that has failed raises its error."""
        return self

    async def __anext__(self) -> Event:
        while (event := next(self._unread, None)) is None:
            if not await self._read_more():
                raise StopAsyncIteration
        return event

    async def final_message(self) -> FinalMessage[Parsed]:
        """Run the turn to its end, and give its answer once that is on disk."""
        return await self._finish()

    async def close(self) -> None:
        """Cancel the turn, unless it has ended or is interrupted, and wait for its end."""
        await self._close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
