"""Judges each turn from what the server saw and what the client printed."""

import json
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, zip_longest

from gauntlet.client import Exit
from gauntlet.providers.base import Item, Provider, Request, call_text
from gauntlet.script import LOST, SUMMARY, TOOLS, Answer, Error, Search, Thinking, Turn
from gauntlet.stage import MOST_REQUESTS, Exchange
from support.dialects import Json
from support.verdicts import Failure, expect

MOST_CONTINUATIONS = {"max_tokens": 3, "pause": 8}
CLOCK_SLACK = 0.02


@dataclass
class Progress:
    """How far a turn has come."""

    given: list[Item]  # what the user adds
    voided: bool  # whether the signatures of earlier turns have stopped holding
    pieces: list[Answer] = field(default_factory=list)
    compacted: bool = False
    summarised: bool = False


class Judge:
    """Follows one conversation, and knows what its next request must and must not hold."""

    def __init__(self) -> None:
        self.call_ids: list[str] = []  # of the last committed answer, as the client printed them
        self._calls: list[str] = []
        self._history: list[Item] = []
        self._summarised = False
        self._oversized: set[str] = set()  # results that cannot be sent whole
        self._owed: list[str] = []  # the signatures of the last committed answer
        self._banned = {LOST: "content of an abandoned attempt"}
        self._tools = TOOLS
        # The request that got the last committed answer.
        self._last: tuple[Provider, Request] | None = None

    def check(
        self, turn: Turn, provider: Provider, exchanges: Sequence[Exchange], ended: Exit
    ) -> None:
        results = [
            Item("result", text, self._calls[position])
            for position, text in (turn.results or {}).items()
        ]
        self._oversized |= {
            item.text for item in results if turn.window and len(item.text.encode()) > turn.window
        }
        prompt = [Item("user", turn.prompt)] if turn.prompt else []
        progress = Progress(results + prompt, voided=turn.tools != self._tools)
        for n, exchange in enumerate(exchanges, 1):
            try:
                self._check_request(turn, provider, exchange, progress)
            except Failure as failure:
                raise Failure(f"request {n} {failure}") from None
            self._follow(exchange, progress)
        expect(len(exchanges) <= MOST_REQUESTS, f"made more than {MOST_REQUESTS} requests")
        expect(ended.status is not None, f"ran out of time after {len(exchanges)} request(s)")
        printed = _read_outcome(turn, ended)
        _check_count(turn, exchanges)
        _check_retries(turn, exchanges)
        if printed is None:
            self._history += results  # they outlive the turn
            dropped = [
                text for text in (turn.prompt, *(piece.text for piece in progress.pieces)) if text
            ]
            self._banned |= {text[:40]: "part of a turn that was not committed" for text in dropped}
            return
        _check_answer(printed, progress.pieces, provider.signs)
        if progress.summarised:
            self._check_summary_source(exchanges)
            self._history, self._summarised = [], True
        self._calls = [call_text(call.name, call.input) for call in progress.pieces[-1].calls]
        self._history += [
            *progress.given,
            *(Item("assistant", piece.text) for piece in progress.pieces),
        ]
        self._history += [Item("call", call) for call in self._calls]
        self.call_ids = [call["id"] for call in printed.get("tool_calls") or []]
        self._owed = [token for token in exchanges[-1].issued if token in provider.seals]
        assert exchanges[-1].request
        self._tools, self._last = turn.tools, (provider, exchanges[-1].request)

    def _follow(self, exchange: Exchange, progress: Progress) -> None:
        progress.compacted |= exchange.purpose in ("overflow", "unscripted")
        if exchange.piece:
            progress.pieces.append(exchange.piece)
        elif (
            exchange.purpose == "unscripted"
            and isinstance(exchange.reply, Answer)
            and exchange.reply.sound
        ):
            progress.summarised = True
        else:
            self._banned |= dict.fromkeys(
                exchange.issued, "an id or signature of an abandoned attempt"
            )

    def _check_request(
        self, turn: Turn, provider: Provider, exchange: Exchange, progress: Progress
    ) -> None:
        request = exchange.request
        if request is None:
            assert isinstance(exchange.reply, Error)
            excused = exchange.purpose == "stale" and progress.voided
            expect(excused, f"was rejected with {exchange.reply.status}: {exchange.reply.message}")
            return
        wire = json.dumps(request.body, ensure_ascii=False)
        for token, what in self._banned.items():
            expect(
                json.dumps(token, ensure_ascii=False)[1:-1] not in wire,
                f"holds {what}: {_short(token)}",
            )
        models = (provider.model, provider.fallback) if turn.down else (provider.model,)
        expect(request.model in models, f"went to the model {request.model}")
        if exchange.purpose == "unscripted":
            expect(turn.window, "lacks the user's prompt")
            return
        if exchange.purpose == "scripted":
            self._check_content(request, progress)
        if not (progress.compacted or progress.voided):
            self._check_prefix(provider, request)
            if turn.results:
                self._check_signatures(provider, request)

    def _check_content(self, request: Request, progress: Progress) -> None:
        if progress.summarised or self._summarised:
            expect(any(SUMMARY in item.text for item in request.items), "lacks the summary")
        if progress.pieces:
            _check_continuation(request, progress.pieces)
        older = [] if progress.summarised else self._history
        so_far = [Item("assistant", piece.text) for piece in progress.pieces]
        _check_conversation(request, older + progress.given + so_far, self._oversized)

    def _check_prefix(self, provider: Provider, request: Request) -> None:
        if self._last and self._last[0] is provider and self._last[1].model == request.model:
            prefix = self._last[1].prefix
            for old, new in zip_longest(prefix, request.prefix[: len(prefix)]):
                expect(
                    old == new,
                    "does not repeat the last turn's: "
                    f"{_short(old, 120)} became {_short(new, 120)}",
                )

    def _check_signatures(self, provider: Provider, request: Request) -> None:
        for signature in self._owed:
            seal = provider.seals.get(signature)
            returned = (
                seal is None or seal.model != request.model or signature in request.signatures
            )
            expect(returned, "lacks the signature that came with the tool call")

    def _check_summary_source(self, exchanges: Sequence[Exchange]) -> None:
        requests = [
            seen.request for seen in exchanges if seen.purpose == "unscripted" and seen.request
        ]
        shown = "".join(item.text for request in requests for item in request.items)
        ends = [
            end
            for item in self._history
            if item.text and item.kind != "call"
            for end in _ends(item.text)
        ]
        expect(
            any(end in shown for end in ends), "asked for a summary without showing any older turn"
        )


def _check_conversation(request: Request, wanted: list[Item], oversized: Container[str]) -> None:
    """Each wanted item is there exactly once, and texts are in order.

    Anything else may be added.
    """
    spoken = (item for item in request.items if item.kind in ("user", "assistant"))
    runs = [
        (kind, "".join(item.text for item in run))
        for kind, run in groupby(spoken, lambda item: item.kind)
    ]
    places: list[tuple[int, int]] = []
    for item in wanted:
        text = item.text.strip()
        if not text:
            continue
        if item.kind == "call":
            count = min(request.items.count(item), 1)  # the same call may be made again
        elif item.kind == "result":
            forms = _ends(text) if item.text in oversized else [text]
            answers = [other.text for other in request.items if other.call == item.call]
            count = sum(any(form in answer for form in forms) for answer in answers)
        else:
            count = sum(run.count(text) for kind, run in runs if kind == item.kind)
            places += [
                (n, run.find(text))
                for n, (kind, run) in enumerate(runs)
                if kind == item.kind and text in run
            ]
        what = (
            f"the result of {_short(item.call)}"
            if item.call
            else f"the {item.kind} text {_short(text)}"
        )
        expect(count == 1, f"holds {what} {count} times" if count else f"lacks {what}")
    expect(places == sorted(places), "has the conversation out of order")


def _check_continuation(request: Request, pieces: Sequence[Answer]) -> None:
    piece = pieces[-1]
    expect(piece.stop in MOST_CONTINUATIONS, "follows an answer that had nothing wrong with it")
    most = MOST_CONTINUATIONS[piece.stop]
    expect(
        sum(other.stop == piece.stop for other in pieces) <= most,
        f"continues the answer more than {most} times",
    )
    if piece.stop == "max_tokens":
        expect(request.items[-1].kind == "user", "continues the answer without a user message")
    for block in piece.blocks:
        if isinstance(block, Search):
            expect(
                Item("search", block.query) in request.items,
                "resumes without the paused turn's server tool call",
            )


def _read_outcome(turn: Turn, ended: Exit) -> Json | None:
    """What the client printed, if it committed."""
    if turn.outcome == "interrupted":
        expect(ended.status != 0, "exited with 0 after a signal in mid-stream")
        return None
    try:
        printed: Json = json.loads(ended.stdout)
        outcome = printed["outcome"]
    except (ValueError, KeyError, TypeError):
        output = (ended.stdout or ended.stderr).decode(errors="replace")
        raise Failure(
            f"exited with {ended.status} and no JSON outcome: {_short(output, 120)}"
        ) from None
    expect(
        (outcome, ended.status) in (("committed", 0), ("discarded", 1)),
        f"printed {outcome!r} and exited with {ended.status}",
    )
    if outcome == "committed":
        expect(
            turn.outcome != "discarded",
            f"committed {_short(printed.get('text'))} instead of giving up",
        )
        return printed
    error = printed.get("error")
    message = error.get("message") if isinstance(error, dict) else None
    expect(turn.outcome != "committed", f"gave up: {_short(message, 120)}")
    expect(message, "gave up without an error message")
    expect(not printed.get("tool_calls"), "gave up, yet printed tool calls")
    if isinstance(turn.replies[-1], Answer) and turn.replies[-1].stop == "filter":
        expect(
            printed.get("stop") == "refusal", f"printed stop {printed.get('stop')!r}, not 'refusal'"
        )
    return None


def _check_count(turn: Turn, exchanges: Sequence[Exchange]) -> None:
    wanted = len(turn.replies) if turn.requests is None else turn.requests
    count = Counter(exchange.purpose for exchange in exchanges)
    expect(exchanges, "made no request")
    expect(
        count["scripted"] >= wanted or turn.outcome != "committed",
        f"committed after {describe(exchanges[-1])}",
    )
    expect(count["scripted"] == wanted, f"made {count['scripted']} request(s), not {wanted}")
    expect(
        count["down"] == len(turn.down),
        f"asked the first model {count['down']} time(s), not {len(turn.down)}",
    )
    expect(count["stale"] <= 1, f"sent a stale signature {count['stale']} times")
    expect(count["high_limit"] <= 1, f"sent too high a token limit {count['high_limit']} times")


def _check_retries(turn: Turn, exchanges: Sequence[Exchange]) -> None:
    span = exchanges[-1].time - exchanges[0].time
    expect(span >= turn.waits, f"did not back off: {len(exchanges)} requests in {span:.2f} s")
    for earlier, later in pairwise(
        exchange for exchange in exchanges if exchange.purpose != "high_limit"
    ):
        reply, gap = earlier.reply, later.time - earlier.time
        if isinstance(reply, Error):
            expect(
                gap >= reply.wait - CLOCK_SLACK,
                f"waited {gap:.2f} s when asked for {reply.wait:g} s",
            )
        elif (
            isinstance(reply, Answer)
            and reply.stop == "max_tokens"
            and reply.calls
            and earlier.request
            and later.request
        ):
            before, after = earlier.request.max_tokens, later.request.max_tokens
            expect(
                before and (after is None or after > before),
                f"retried a cut-off call with limit {after} after {before}",
            )


def _check_answer(printed: Json, pieces: Sequence[Answer], thinking_is_standard: bool) -> None:
    expect(pieces, "committed without an answer")
    text, wanted = (
        str(printed.get("text") or "").strip(),
        "".join(piece.text for piece in pieces).strip(),
    )
    expect(text == wanted, f"printed the text {_short(text, 120)}, not {_short(wanted, 120)}")
    expect(
        printed.get("stop") == pieces[-1].stop,
        f"printed stop {printed.get('stop')!r}, not {pieces[-1].stop!r}",
    )
    thinking = str(printed.get("thinking") or "")
    expect(LOST not in thinking, "printed the thinking of an abandoned attempt")
    for block in pieces[0].blocks:
        if isinstance(block, Thinking) and thinking_is_standard and not pieces[0].nothing_to_add:
            expect(
                thinking.count(block.text.strip()) == 1, f"printed the thinking {_short(thinking)}"
            )
    try:
        calls = [(call["name"], call["input"]) for call in printed.get("tool_calls") or []]
        ids = {
            call["id"]
            for call in printed.get("tool_calls") or []
            if call["id"] and isinstance(call["id"], str)
        }
    except (KeyError, TypeError):
        raise Failure(
            f"printed malformed tool calls: {_short(printed['tool_calls'], 120)}"
        ) from None
    expect(
        calls == [(call.name, call.input) for call in pieces[-1].calls],
        f"printed the tool calls {_short(calls, 120)}",
    )
    expect(len(ids) == len(calls), "printed tool calls without distinct ids")


def describe(exchange: Exchange) -> str:
    """The reply in a few words."""
    reply = exchange.reply
    if not isinstance(reply, Answer):
        return (
            f"the error {reply.kind}"
            if isinstance(reply, Error)
            else f"an HTML page with status {reply.status}"
        )
    if reply.cut:
        return (
            f"a stream cut by {'an error' if isinstance(reply.cut.how, Error) else reply.cut.how}"
        )
    return f"{'an' if reply.sound else 'an unusable'} answer with stop {reply.stop}"


def _ends(text: str) -> list[str]:
    return [text[:20], text[-20:]]


def _short(value: object, size: int = 48) -> str:
    text = repr(value)
    return text if len(text) <= size else text[:size] + "..."
