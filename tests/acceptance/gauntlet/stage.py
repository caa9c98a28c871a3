"""The provider's side of one turn: picks the reply to each request and records the exchange."""

import signal
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from gauntlet.providers.base import (
    BYTES_PER_TOKEN,
    Frame,
    Provider,
    Rejected,
    Request,
    Stale,
    encode,
)
from gauntlet.script import SUMMARY, Answer, Cut, Error, Page, Reply, Text, Turn
from support.dialects import Json
from support.server import Response

MOST_REQUESTS = 16  # in one turn; the client is killed at the next
KEEP_ALIVE_GAP = 0.05

Purpose = Literal["rejected", "stale", "high_limit", "overflow", "down", "scripted", "unscripted"]


@dataclass
class Exchange:
    time: float
    raw: bytes
    request: Request | None
    purpose: Purpose
    reply: Reply
    issued: list[str] = field(default_factory=list)  # the ids and signatures in the reply

    @property
    def piece(self) -> Answer | None:
        """The reply, if it is part of the turn's answer."""
        if self.purpose == "scripted" and isinstance(self.reply, Answer) and self.reply.sound:
            return self.reply
        return None


class Stage:
    def __init__(self, turn: Turn, provider: Provider, interrupt: Callable[[int], None]) -> None:
        self.turn = turn
        self.provider = provider
        self.interrupt = interrupt
        self.exchanges: list[Exchange] = []
        self._lock = threading.Lock()

    def respond(self, path: str, headers: Mapping[str, str], raw: bytes) -> Response:
        with self._lock:
            now = time.monotonic()
            try:
                request = self.provider.read(path, headers, raw)
                exchange = Exchange(now, raw, request, *self._choose(request, len(raw)))
            except Rejected as rejection:
                purpose: Purpose = "stale" if isinstance(rejection, Stale) else "rejected"
                exchange = Exchange(
                    now, raw, None, purpose, Error("bad_request", rejection.status, str(rejection))
                )
            self.exchanges.append(exchange)
            if len(self.exchanges) > MOST_REQUESTS:
                self.interrupt(signal.SIGKILL)
            before = len(self.provider.issued)
            response = self._response(exchange)
            exchange.issued = self.provider.issued[before:]
            return response

    def _choose(self, request: Request, size: int) -> tuple[Purpose, Reply]:
        if self.turn.down and request.model == self.provider.model:
            return "down", self._next("down", self.turn.down)
        if self.turn.most_tokens and (request.max_tokens or 0) > self.turn.most_tokens:
            return "high_limit", Error("high_limit")
        if self.turn.window and size > self.turn.window:
            return "overflow", Error("overflow")
        if self._is_scripted(request):
            return "scripted", self._next("scripted", self.turn.replies)
        return "unscripted", Answer([Text(SUMMARY)])

    def _is_scripted(self, request: Request) -> bool:
        """Whether it ends with what the user gave, or carries on from a piece of the answer."""
        said = "".join(item.text for item in request.items if item.kind == "assistant")
        if any(seen.piece and seen.piece.text.strip() in said for seen in self.exchanges):
            return True
        prompt = self.turn.prompt
        if not self.turn.window:  # no summary is due, so a nudge may follow the user's input
            return prompt is None or any(prompt in item.text for item in request.items)
        return any(
            last.kind == "result"
            if prompt is None
            else last.kind == "user" and last.text.rstrip().endswith(prompt)
            for last in request.items[-1:]
        )

    def _next(self, purpose: Purpose, replies: Sequence[Reply]) -> Reply:
        served = sum(exchange.purpose == purpose for exchange in self.exchanges)
        return replies[min(served, len(replies) - 1)]

    def _response(self, exchange: Exchange) -> Response:
        reply = exchange.reply
        if isinstance(reply, Page):
            page = (
                "<!DOCTYPE "
                f"html>\n<html><head><title>{reply.title}</title></head>\n\n<body></body></html>\n"
            )
            return Response(reply.status, "text/html", [page.encode()])
        if isinstance(reply, Error):
            status, body = self._error(reply, exchange)
            return Response(status, chunks=[encode(body)], headers=self._wait_headers(reply))
        assert exchange.request
        rendering = self.provider.render(reply, exchange.request)
        content_type, frames = "text/event-stream", rendering.frames
        if reply.whole or not exchange.request.stream:
            content_type, frames = "application/json", [Frame(encode(rendering.whole), final=True)]
        if reply.cut:
            return self._paced(reply, self._broken(reply.cut, content_type, frames, exchange))
        return self._paced(reply, Response(200, content_type, [frame.data for frame in frames]))

    def _paced(self, answer: Answer, response: Response) -> Response:
        chunks = list(response.chunks)
        if answer.drip:
            return replace(
                response, chunks=[bytes([b]) for chunk in chunks for b in chunk], gap=0.0001
            )
        if answer.idle:
            half = len(chunks) // 2
            chunks[half:half] = [self.provider.keep_alive] * round(answer.idle / KEEP_ALIVE_GAP)
            return replace(response, chunks=chunks, gap=KEEP_ALIVE_GAP)
        return replace(response, gap=answer.spread / len(chunks)) if answer.spread else response

    def _broken(
        self, cut: Cut, content_type: str, frames: list[Frame], exchange: Exchange
    ) -> Response:
        count = _frames_before(cut, frames)
        chunks = [frame.data for frame in frames[:count]]
        match cut.how:
            case Error() as error:
                chunks.append(
                    self.provider.error_frames(self._error(error, exchange)[1], frames[:count])
                )
                return Response(200, content_type, chunks, ending="stall" if cut.lingers else "eof")
            case "eof" | "reset" | "stall" as ending:
                return Response(200, content_type, chunks, ending=ending)
            case name:
                interrupt = partial(self.interrupt, signal.Signals[name])
                return Response(200, content_type, chunks, ending="stall", then=interrupt)

    def _error(self, error: Error, exchange: Exchange) -> tuple[int, Json]:
        if error.kind == "high_limit" and exchange.request:
            return self.provider.error(
                error, exchange.request.max_tokens or 0, self.turn.most_tokens or 0
            )
        limit = self.turn.window or 0
        return self.provider.error(
            error, len(exchange.raw) // BYTES_PER_TOKEN, limit // BYTES_PER_TOKEN
        )

    def _wait_headers(self, error: Error) -> dict[str, str]:
        return self.provider.wait_headers(error.wait) if error.wait else {}


def _frames_before(cut: Cut, frames: list[Frame]) -> int:
    inside = [n for n, frame in enumerate(frames) if frame.block == cut.at]
    if inside:
        return inside[(len(inside) - 1) // 2] + 1
    return next(n for n, frame in enumerate(frames) if frame.final)
