"""One request over httpx. All that arrives goes to the turn's stream, which alone judges it."""

import contextlib
import contextvars
import functools
import os
import socket
import ssl
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from typing import Any, TypeAlias

import httpx

from . import _native
from ._data import FaultKind
from ._encode import encode_text
from ._waiting import (
    NEVER,
    BlockingAlarm,
    BrokenOffError,
    Guard,
    complete,
    now_ms,
    seconds_until,
)

Client: TypeAlias = httpx.Client | httpx.AsyncClient

_FAILURES = (httpx.RequestError, httpx.InvalidURL, OSError)


@functools.cache
def _trust(_file: str | None, _folder: str | None) -> ssl.SSLContext:
    """Loading certificates is slow, so it is done once for each choice of them."""
    return httpx.create_ssl_context()


def load_certificates() -> ssl.SSLContext:
    return _trust(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


def new_client(cls: type[Client]) -> Client:
    # A turn that waited for a connection would be taken for stalled.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=100)
    return cls(verify=load_certificates(), limits=limits)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _fault_for(error: Exception) -> FaultKind:
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error)):
        return "certificate"
    match error:
        case httpx.ConnectError() | httpx.ConnectTimeout() | httpx.ProxyError():
            return "connect"
        case httpx.TimeoutException():
            return "stall"
        case httpx.InvalidURL() | httpx.UnsupportedProtocol() | httpx.LocalProtocolError():
            return "bad_request"
        case httpx.DecodingError():
            return "malformed"
        case httpx.RemoteProtocolError():
            return "cut"
    return "reset"


class Exchange(ABC):
    """Sends a turn's request, and reads its response as fast as the turn asks for more."""

    def __init__(self, turn: _native.Turn) -> None:
        self.error: Exception | None = None
        self._turn = turn
        self._response: httpx.Response | None = None
        self._is_broken_off = False

    @abstractmethod
    async def _send(self, deadline: int) -> httpx.Response: ...

    @abstractmethod
    async def _read(self, deadline: int) -> bytes | None: ...

    @abstractmethod
    def break_off(self) -> None:
        """End the wait under way, and the connection with it. It is safe in any thread."""

    @abstractmethod
    async def drop(self) -> None:
        """Let go of the connection, which is closed unless its response has ended."""

    async def receive(self, deadline: int) -> None:
        """Pass on the response's head, a piece of its body, or its end."""
        try:
            if self._is_broken_off:
                self._turn.abort("reset", b"the response was broken off")
            elif self._response is None:
                self._response = await self._send(deadline)
                self._turn.set_status(self._response.status_code)
                for name, value in self._response.headers.raw:
                    self._turn.add_header(name, value)
            elif (piece := await self._read(deadline)) is None:
                self._turn.finish()
            else:
                self._turn.feed(piece)
        except BrokenOffError:
            # The turn's next step names the cause.
            self._is_broken_off = True
        except _FAILURES as error:
            words = next((str(cause) for cause in _causes(error) if str(cause)), repr(error))
            self.error = error
            self._turn.abort(_fault_for(error), encode_text(words.replace("\0", " ")))

    def _build(self, client: Client) -> httpx.Request:
        head, body, connect_ms = self._turn.request()
        url, *lines = head.split(b"\n")
        pairs = [line.partition(b":") for line in lines]
        headers = httpx.Headers([(name, value.strip()) for name, _, value in pairs])
        # Compression would hold deltas back. One that comes unasked is still undone.
        headers.setdefault("accept-encoding", "identity")
        timeout = httpx.Timeout(None, connect=connect_ms / 1000 or None)
        return client.build_request(
            "POST", url.decode(), headers=headers, content=body, timeout=timeout
        )


class LoopExchange(Exchange):
    _pieces: AsyncIterator[bytes]

    def __init__(self, turn: _native.Turn, client: httpx.AsyncClient) -> None:
        super().__init__(turn)
        self._client = client
        self._guard = Guard()

    async def _send(self, deadline: int) -> httpx.Response:
        # A redirect would carry the key to another host.
        sending = self._client.send(self._build(self._client), stream=True, follow_redirects=False)
        response = await self._guard.bound(sending, deadline)
        self._pieces = response.aiter_bytes()
        return response

    async def _read(self, deadline: int) -> bytes | None:
        return await self._guard.bound(anext(self._pieces, None), deadline)

    def break_off(self) -> None:
        self._guard.break_off()

    async def drop(self) -> None:
        self._guard.stop()
        if self._response:
            with contextlib.suppress(*_FAILURES):
                await self._response.aclose()


class _Watch:
    """The thread beside a blocking exchange.

    Nothing can end a wait inside httpx but shutting its socket, and one that is used again is not
    known until the response's head has come. So this thread sends the request, and then watches
    the deadline of the caller's reads. It holds no turn, so that one can be collected as garbage.
    """

    pieces: Iterator[bytes]
    """They are kept here so that this thread ends them. The collector could do so at a moment when
    its own thread holds the lock of httpx's pool."""

    def __init__(self, client: httpx.Client, request: httpx.Request) -> None:
        self.response: Future[httpx.Response] = Future()
        self.is_reading = self.is_broken_off = False
        self._deadline = self._sleeps_until = NEVER
        self._is_dropped = False
        self._socket: socket.socket | None = None
        self._is_shared = False
        self._alarm = BlockingAlarm()
        # The caller's context goes along, for its tracing and its logs.
        arguments = (self._run, client, request)
        run = contextvars.copy_context().run
        threading.Thread(target=run, args=arguments, name="settle", daemon=True).start()

    def begin_read(self, deadline: int) -> None:
        self._deadline = deadline
        self.is_reading = True
        if deadline < self._sleeps_until:
            self._alarm.ring()

    def break_off(self, *, has_stalled: bool = False) -> None:
        self.is_broken_off = True
        # On HTTP/2 other requests have the socket too, and lose it only if it has stalled.
        is_waiting = self.is_reading or not self.response.done()
        if is_waiting and self._socket and (has_stalled or not self._is_shared):
            with contextlib.suppress(OSError):
                # An SSLSocket's own method would take its state from under the reader.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def drop(self) -> None:
        self._is_dropped = True
        self.break_off()
        self._alarm.ring()

    def _trace(self, moment: str, details: dict[str, Any]) -> None:
        if moment.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
        elif moment.endswith(".send_request_headers.started"):
            self._is_shared = moment.startswith("http2")
            if self.is_broken_off:
                raise BrokenOffError

    def _run(self, client: httpx.Client, request: httpx.Request) -> None:
        request.extensions["trace"] = self._trace
        try:
            # A redirect would carry the key to another host.
            response = client.send(request, stream=True, follow_redirects=False)
        except BaseException as error:
            self.response.set_exception(error)
            return
        stream: Any = response.extensions.get("network_stream")
        self._socket = stream and stream.get_extra_info("socket")
        if self._socket:
            request.extensions["timeout"]["read"] = None
        self.pieces = response.iter_bytes()
        self.response.set_result(response)
        complete(self._watch())
        with contextlib.suppress(*_FAILURES):
            response.close()

    async def _watch(self) -> None:
        while not self._is_dropped:
            self._sleeps_until = self._deadline
            if now_ms() >= self._sleeps_until:
                self._sleeps_until = NEVER
                if self.is_reading and now_ms() >= self._deadline:
                    self.break_off(has_stalled=True)
            await self._alarm.sleep(self._sleeps_until)


class BlockingExchange(Exchange):
    def __init__(self, turn: _native.Turn, client: httpx.Client) -> None:
        super().__init__(turn)
        self._client = client
        self._alarm = BlockingAlarm()
        self._watch: _Watch | None = None
        self._is_stopped = False

    def __del__(self) -> None:
        if self._watch:
            self._watch.drop()

    async def _send(self, deadline: int) -> httpx.Response:
        request = self._build(self._client)
        if deadline != NEVER:
            # So the thread ends soon after it is given up, even if the server stays silent.
            patience = seconds_until(deadline) + 1
            request.extensions["timeout"] |= {"write": patience, "read": patience}
        self._watch = _Watch(self._client, request)
        sending, ring = self._watch.response, self._alarm.ring
        sending.add_done_callback(lambda _: ring())
        while not (sending.done() or self._is_stopped or now_ms() >= deadline):
            await self._alarm.sleep(deadline)
        if self._is_stopped or not sending.done():
            raise BrokenOffError
        return sending.result()

    async def _read(self, deadline: int) -> bytes | None:
        watch = self._watch
        assert watch
        watch.begin_read(deadline)
        try:
            piece = None if self._is_stopped else next(watch.pieces, None)
        except _FAILURES:
            if not watch.is_broken_off:
                raise
            piece = None
        finally:
            watch.is_reading = False
        # A socket that was shut looks like the end of the body.
        if piece is None and (self._is_stopped or watch.is_broken_off):
            raise BrokenOffError
        return piece

    def break_off(self) -> None:
        self._is_stopped = True
        self._alarm.ring()
        if self._watch:
            self._watch.break_off()

    async def drop(self) -> None:
        if self._response:
            with contextlib.suppress(*_FAILURES):
                self._response.close()
        if self._watch:
            self._watch.drop()


def new_exchange(turn: _native.Turn, client: Client) -> Exchange:
    if isinstance(client, httpx.Client):
        return BlockingExchange(turn, client)
    return LoopExchange(turn, client)
