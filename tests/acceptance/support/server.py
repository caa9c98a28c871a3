"""HTTP on the loopback interface, with every way of failing to finish a response."""

import select
import socket
import socketserver
import struct
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any, Literal

GRACE = 0.15  # seconds a client gets to take in what was sent before a reset or a signal


@dataclass(frozen=True)
class Response:
    status: int
    content_type: str = "application/json"
    chunks: Iterable[bytes] = ()  # each is sent as it comes
    headers: Mapping[str, str] = field(default_factory=dict)
    gap: float = 0  # seconds between chunks
    ending: Literal["eof", "reset", "stall"] = "eof"
    then: Callable[[], None] | None = None  # runs before a reset or a stall


Responder = Callable[[str, Mapping[str, str], bytes], Response]


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024
    respond: Responder


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may leave at any time
            super().handle()

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.respond(self.path, headers, self._read_body())
        self._write(response)
        if response.ending == "eof":
            return
        self.close_connection = True
        time.sleep(GRACE)
        if response.then:
            response.then()
        if response.ending == "stall":
            select.select([self.connection], [], [])  # until the client hangs up or is ended
        else:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()

    def _read_body(self) -> bytes:
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def _write(self, response: Response) -> None:
        self.send_response(response.status)
        for name, value in {"content-type": response.content_type, **response.headers}.items():
            self.send_header(name, value)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, response.chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            if response.gap:
                time.sleep(response.gap)
        if response.ending == "eof":
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def running(server: socketserver.TCPServer) -> Iterator[int]:
    """Runs the server on a thread, and yields its port."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.socket.getsockname()[1]
        finally:
            server.shutdown()


@contextmanager
def serve(respond: Responder) -> Iterator[str]:
    """Answers POST requests on a free port, and yields its URL."""
    server = _Server(("127.0.0.1", 0), _Handler)
    server.respond = respond
    with running(server) as port:
        yield f"http://127.0.0.1:{port}"
