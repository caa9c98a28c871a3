"""An open history, as the classes that users see share it."""

import _thread
import contextlib
import json
import os
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any, TypeAlias

import httpx

from . import _bells, _native
from ._encode import Encoder
from ._errors import SettleError, UsageError
from ._scope import Scope
from ._transport import Client, load_certificates, new_client
from ._waiting import Alarm, BlockingAlarm, in_thread, running_loop

Location: TypeAlias = str | os.PathLike[str] | None

_DEFAULT_TIMEOUT = 30
_LONGEST_TIMEOUT = 1e9


def _close(opening: Future[_native.History]) -> None:
    if opening.exception() is None:
        opening.result().close()


def _close_garbage(opening: Future[_native.History], clients: dict[object, Client]) -> None:
    if isinstance(client := clients.get(os.getpid()), httpx.Client):
        client.close()
    if opening.done() and running_loop():
        # The collector may run inside the threading module, whose locks this call does not take.
        _thread.start_new_thread(_close, (opening,))
    elif opening.done():
        _close(opening)


class Store:
    def __init__(
        self, location: Location, create: bool | None, timeout: float | None, alarm: type[Alarm]
    ) -> None:
        if not isinstance(location, str | os.PathLike | None) or "\0" in str(location):
            raise UsageError("a history is a path, a postgresql:// URL, or None for memory")
        timeout = _DEFAULT_TIMEOUT if timeout is None else timeout
        if not isinstance(timeout, int | float) or not timeout >= 0:
            raise UsageError("history_timeout must be a number of seconds")
        path = None if location is None else os.fsencode(location)
        timeout_ms = int(min(timeout, _LONGEST_TIMEOUT) * 1000)

        self.alarm = alarm
        self.scope = Scope("history")
        self._owners: set[object] = set()
        self._lock = threading.RLock()
        self._closing: Future[None] | None = None
        # A client's connections serve only the process or the event loop that made them.
        self._clients: dict[object, Client] = {}
        self._opening = in_thread(lambda: _native.History(path, create is not False, timeout_ms))
        self._finalizer = weakref.finalize(self, _close_garbage, self._opening, self._clients)

    async def opened(self) -> _native.History:
        self.scope.require_open()
        _bells.start()
        try:
            return await self.alarm().wait_for(self._opening)
        except SettleError:
            # Through the error's traceback, the finalizer would keep the caller's frames for good.
            self._finalizer.detach()
            raise

    async def work(
        self,
        config: "_native.Config",
        members: Mapping[str, object],
        encoder: Encoder | None = None,
    ) -> Any:
        """Have the history's own thread do one operation, and give its JSON."""
        request = (encoder or Encoder()).finish(members)
        reply: Future[bytes | None] = Future()
        (await self.opened()).queue(config, request, reply)
        text = await self.alarm().wait_for(reply)
        return json.loads(text or "null")

    def _client_user(self) -> object:
        return os.getpid() if self.alarm is BlockingAlarm else running_loop()

    async def client(self) -> Client:
        """The one for conversations that were given none."""
        user = self._client_user()
        if user not in self._clients:
            await self.alarm().wait_for(in_thread(load_certificates))
        with self._lock:
            if user not in self._clients:
                self._clients.clear()
                is_blocking = self.alarm is BlockingAlarm
                self._clients[user] = new_client(httpx.Client if is_blocking else httpx.AsyncClient)
            return self._clients[user]

    def add_owner(self) -> object:
        self.scope.require_open()
        self._owners.add(token := object())
        return token

    async def remove_owner(self, token: object) -> None:
        """The last owner closes it."""
        self._owners.discard(token)
        if not self._owners:
            await self.close()

    async def close(self) -> None:
        """Work that is queued is finished first."""
        await self.scope.close()
        with self._lock, contextlib.suppress(RuntimeError):
            # No thread can start while the interpreter exits, and the finalizer then closes it.
            self._closing = self._closing or in_thread(lambda: _close(self._opening))
        client = self._clients.pop(self._client_user(), None)
        if isinstance(client, httpx.AsyncClient):
            await client.aclose()
        elif client:
            client.close()
        if self._closing:
            await self.alarm().wait_for(self._closing)
            self._finalizer.detach()
