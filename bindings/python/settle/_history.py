"""A store of conversations."""

from typing import Self

from . import _native
from ._data import ConversationInfo, load_all
from ._store import Location, Store
from ._waiting import BlockingAlarm, LoopAlarm, complete


async def _list(store: Store) -> list[ConversationInfo]:
    return load_all(ConversationInfo, await store.work(_native.new_config(b"{}"), {"op": "list"}))


class History:
    """An SQLite file, a postgresql:// URL, or with None a history in memory. The conversations
    that are opened on it share its syncs and its connections. Any thread may use it.

    With `create=False`, a history that does not exist is a NotFoundError. `history_timeout` is how
    long to wait for one that is locked or out of reach: 30 seconds by default.
    """

    def __init__(
        self, location: Location, *, create: bool = True, history_timeout: float | None = None
    ) -> None:
        self._store = Store(location, create, history_timeout, BlockingAlarm)
        self._store.add_owner()
        complete(self._store.opened())

    def list(self) -> list[ConversationInfo]:
        """Its conversations, in the order of their names."""
        return complete(_list(self._store))

    def close(self) -> None:
        """Cancel the turns that are under way on it, and close it for all its conversations."""
        complete(self._store.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncHistory:
    """A History for asyncio. It opens in the background, and its first use tells of a failure."""

    def __init__(
        self, location: Location, *, create: bool = True, history_timeout: float | None = None
    ) -> None:
        self._store = Store(location, create, history_timeout, LoopAlarm)
        self._store.add_owner()

    async def list(self) -> list[ConversationInfo]:
        """Its conversations, in the order of their names."""
        return await _list(self._store)

    async def close(self) -> None:
        """Cancel the turns that are under way on it, and close it for all its conversations."""
        await self._store.close()

    async def __aenter__(self) -> Self:
        await self._store.opened()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
