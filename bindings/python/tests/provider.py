"""A server on loopback that gives scripted responses, and Anthropic's events to script it with."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PNG = b"\x89PNG\r\n\x1a\n" + bytes(32)

# Among a response's pieces: silence until the client leaves, and a close with no last chunk.
STALL, CUT = object(), object()


def event(kind, **members):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **members})}\n\n".encode()


def events(*blocks):
    """Each block is a text, or a call as (id, name, input)."""
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield event("message_start", message=message)
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            start = {"type": "text", "text": ""}
            deltas = [{"type": "text_delta", "text": half} for half in halves(block)]
        else:
            start = {"type": "tool_use", "id": block[0], "name": block[1], "input": {}}
            parts = halves(json.dumps(block[2]))
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in parts]
        yield event("content_block_start", index=index, content_block=start)
        yield from (event("content_block_delta", index=index, delta=each) for each in deltas)
        yield event("content_block_stop", index=index)
    stop = "end_turn" if isinstance(blocks[-1], str) else "tool_use"
    yield event("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 5})
    yield event("message_stop")


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


@dataclass
class Reply:
    """A piece may also be a function, which is called. With no status, no head is sent."""

    pieces: list
    status: int | None = 200
    headers: dict = field(default_factory=dict)


def answer(*blocks):
    return Reply(list(events(*blocks)))


def broken(block, ending):
    """It ends after the first half of the block."""
    return Reply([*list(events(block))[:3], ending])


def silence():
    return Reply([STALL], status=None)


def error(status, kind, words, **headers):
    body = {"type": "error", "error": {"type": kind, "message": words}}
    return Reply([json.dumps(body).encode()], status, {"request-id": "req_1", **headers})


@dataclass
class Request:
    path: str
    headers: object
    body: dict
    port: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        size = int(self.headers["content-length"])
        body = self.rfile.read(size)
        if len(body) < size:
            return
        request = Request(self.path, self.headers, json.loads(body), self.client_address[1])
        self.server.requests.append(request)
        reply = self.server.replies.pop(0) if self.server.replies else self.server.otherwise
        if reply.status:
            self.send_response(reply.status)
            for name, value in {"transfer-encoding": "chunked", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
        for piece in [*reply.pieces, b""]:
            if piece is STALL:
                self.server.has_stalled.set()
                with contextlib.suppress(OSError):
                    self.rfile.read(1)
                self.server.was_left.set()
            if piece is STALL or piece is CUT:
                self.close_connection = True
                return
            if callable(piece):
                piece()
            else:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256
    tls = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.replies = [], []
        self.otherwise = error(401, "authentication_error", "The script has ended.")
        self.has_stalled, self.was_left = threading.Event(), threading.Event()

    def get_request(self):
        client, address = super().get_request()
        return self.tls.wrap_socket(client, server_side=True) if self.tls else client, address

    def script(self, *replies):
        self.replies.extend(replies)

    def results(self):
        """The results of tools at the end of the last request, as (content, is_error)."""
        blocks = self.requests[-1].body["messages"][-1]["content"]
        return [(block.get("content"), block.get("is_error", False)) for block in blocks]
