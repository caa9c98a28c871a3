"""A response as people save it, and as it is damaged."""

import random
import re
from collections.abc import Iterator

TERMINAL = re.compile(
    rb'message_stop|"finish_reason": ?"[^"]|\[DONE\]|response\.(completed|done)|"finishReason"'
)


def in_chunks(body: bytes) -> bytes:
    pieces = (body[at : at + 97] for at in range(0, len(body), 97))
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n\r\n"


def saved_forms(body: bytes) -> Iterator[tuple[str, bytes]]:
    """The same response as editors, shells and capture tools leave it."""
    plain = body.replace(b"\r\n", b"\n")
    chunked = (
        b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
    )
    yield "CRLF line ends", plain.replace(b"\n", b"\r\n")
    yield "byte order mark", b"\xef\xbb\xbf" + body
    yield "last newlines trimmed", body.rstrip()
    yield "raw HTTP/1.1", chunked + in_chunks(body)
    yield "curl -i, HTTP/1.1", chunked + body
    yield (
        "curl -i, HTTP/2",
        b"HTTP/2 200 \r\ncontent-type: text/event-stream; charset=utf-8\r\n\r\n" + body,
    )


def cuts(body: bytes, seed: str) -> list[int]:
    """Two places before the first terminal signal, and the start of its line.

    A later cut may rightly commit.
    """
    signal = next(TERMINAL.finditer(body)).start()
    return [
        at
        for at in (
            *random.Random(seed).sample(range(1, signal), 2),
            body.rfind(b"\n", 0, signal) + 1,
        )
        if at
    ]


def binary_forms(response: bytes, terminal: int, seed: str) -> Iterator[tuple[str, bytes]]:
    """A response of AWS's binary frames as tools save it, and damaged before its terminal frame."""
    body = response.partition(b"\r\n\r\n")[2]
    headers = b"HTTP/1.1 200 OK\r\nContent-Type: application/vnd.amazon.eventstream\r\n"
    yield "body alone", body
    yield "raw HTTP/1.1", headers + b"Transfer-Encoding: chunked\r\n\r\n" + in_chunks(body)
    yield "curl -i, HTTP/1.1", headers + b"Transfer-Encoding: chunked\r\n\r\n" + body
    inside, flipped = random.Random(seed).sample(range(1, terminal), 2)
    for damaged in (
        body[:inside],
        body[:terminal],
        body[:flipped] + bytes([body[flipped] ^ 1]) + body[flipped + 1 :],
    ):
        yield "cut", headers + b"Content-Length: %d\r\n\r\n" % len(damaged) + damaged
