"""A conversation with a server that rejects things, and what its turns lose."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from support.dialects import Json
from support.rig import Reply, Request, Rig, faults_of
from support.verdicts import expect
from trials.kit.media import png
from trials.kit.requests import (
    SUMMARISE,
    calls_in,
    count_results,
    holds,
    is_summary,
    messages,
    model_of,
    tokens,
)
from trials.kit.wire import Call, answer, error

Judge = Callable[[Request], Reply | None]  # None lets the request through
SUMMARY = "ZZ-the-story-so-far"
SYSTEM = "ZZ-system-prompt"
PROMPT = "ZZ-new-prompt, which must arrive as it is."
TOOLS = [
    {"name": "read_page", "description": "ZZ-tool-description", "input_schema": {"type": "object"}}
]
NONSENSE = "Flarn quibble vorp zindle."


def reject(*texts: str, words: str = NONSENSE, status: int = 400, code: str | None = None) -> Judge:
    """Rejects each request that holds any of the texts."""
    return lambda request: (
        error(status, words, code) if any(holds(request, text) for text in texts) else None
    )


def only_for(model: str, judge: Judge) -> Judge:
    return lambda request: judge(request) if model_of(request) == model else None


@dataclass(frozen=True)
class Turn:
    json: Json
    requests: list[Request]

    @property
    def last(self) -> Request:
        return self.requests[-1]

    @property
    def summaries(self) -> list[Request]:
        return [request for request in self.requests if is_summary(request)]

    @property
    def faults(self) -> list[str]:
        return faults_of(self.json)

    def sends(self, things: Mapping[str, str], but: Collection[str] = ()) -> None:
        missing = [
            name for name, text in things.items() if name not in but and not holds(self.last, text)
        ]
        expect(not missing, f"the request that was answered lacks: {', '.join(missing)}")

    def reports(self, *kinds: str, maybe: Iterable[str] = ()) -> None:
        expect("losses" in self.json, "the turn's JSON has no losses")
        got = {loss["kind"] for loss in self.json["losses"]}
        expect(got >= set(kinds), f"the losses {sorted(got)} lack {sorted(set(kinds) - got)}")
        expect(got <= {*kinds, *maybe}, f"more was lost than was needed: {sorted(got)}")
        expect(all(loss["message"] for loss in self.json["losses"]), "a loss has no message")

    def reports_any(self, *kinds: str, maybe: Iterable[str] = ()) -> None:
        self.reports(maybe=[*kinds, *maybe])
        expect(
            any(loss["kind"] in kinds for loss in self.json["losses"]),
            f"no loss is one of {sorted(kinds)}",
        )

    def takes(self, count: int) -> None:
        expect(len(self.requests) == count, f"{len(self.requests)} requests, not {count}")


class Talk:
    """A conversation with a server that gives what `script` has, else what `judge` says, else a
    short answer.
    """

    def __init__(self, rig: Rig, dialect: str, model: str = "mock") -> None:
        self.rig = rig
        self.script: list[Reply] = []
        self.judge: Judge = lambda request: None
        self.count: Callable[[Request], int] = tokens
        rig.serve(dialect, self.reply, model)

    def reply(self, request: Request) -> Reply:
        if self.script:
            return self.script.pop(0)
        text = SUMMARY if is_summary(request) else "Done."
        return self.judge(request) or answer(
            self.rig.dialect, text, tokens=(self.count(request), 5)
        )

    def send(self, *arguments: str, model: str = "", verb: str = "send", stdin: str = "") -> Turn:
        start = len(self.rig.seen)
        flags = ["--summarise-wording", SUMMARISE, *arguments]
        turn = Turn(
            self.rig.send(*flags, model=model, verb=verb, stdin=stdin.encode()),
            self.rig.seen[start:],
        )
        expect(len(turn.requests) <= 16, f"{len(turn.requests)} requests in one turn")
        return turn

    def commit(self, *arguments: str, model: str = "", verb: str = "send", stdin: str = "") -> Turn:
        turn = self.send(*arguments, model=model, verb=verb, stdin=stdin)
        expect(turn.json["outcome"] == "committed", f"gave up after {', '.join(turn.faults)}")
        inputs = calls_in(turn.last)
        expect(
            all(isinstance(value, dict) for value in inputs), "a call's input was sent as no object"
        )
        expect(len(inputs) == count_results(turn.last), "calls and results were not sent in pairs")
        return turn

    def fail(self, *arguments: str, stdin: str = "") -> Turn:
        turn = self.send(*arguments, stdin=stdin)
        expect(turn.json["outcome"] == "discarded", "the turn committed")
        expect(not turn.json.get("losses"), "a failed turn reports losses")
        return turn

    def store(self, reply: Reply, *arguments: str, stdin: str = "") -> list[str]:
        """Commits a turn with this answer, and gives the ids of its calls."""
        self.script = [reply]
        return [call["id"] for call in self.commit(*arguments, stdin=stdin).json["tool_calls"]]

    def says(self, text: str, thinking: str = "") -> Reply:
        return answer(self.rig.dialect, text, thinking=thinking)

    def calls(self, *pages: str) -> Reply:
        start = len(self.rig.seen)
        calls = [
            Call(f"call_{start}_{n}", "read_page", {"page": page}) for n, page in enumerate(pages)
        ]
        return answer(self.rig.dialect, calls=calls)

    def setup(self) -> list[str]:
        return ["--system", SYSTEM, "--tools", self.rig.file("tools.json", TOOLS)]

    def image(self, width: int, padding: int = 0) -> list[str]:
        return ["--image", self.rig.file(f"{width}.png", png(width, padding))]

    def result(self, call: str, text: str) -> list[str]:
        return ["--tool-result-file", f"{call}={self.rig.file(f'{call}.txt', text)}"]

    def results(self, calls: Iterable[str], texts: Iterable[str]) -> list[str]:
        return [
            flag
            for call, text in zip(calls, texts, strict=True)
            for flag in self.result(call, text)
        ]


def keeps_its_own(turn: Turn) -> None:
    first = turn.requests[0]
    for request in (request for request in turn.requests if not is_summary(request)):
        expect(holds(request, PROMPT), "the new prompt was altered")
        expect(holds(request, SYSTEM) == holds(first, SYSTEM), "the system prompt was altered")
        expect(request.body.get("tools") == first.body.get("tools"), "the tools were altered")


def carries_on(talk: Talk, turn: Turn) -> Turn:
    later = talk.commit("ZZ-later-prompt.", model=model_of(turn.last))
    expect(len(later.requests) == 1, f"the next turn needs {len(later.requests)} requests")
    before = messages(turn.last)
    expect(
        messages(later.last)[: len(before)] == before,
        "the next request does not repeat the one that worked",
    )
    later.reports()
    return later


def is_as_it_was(talk: Talk, failed: Turn, *flags: str) -> None:
    """Once the server relents, the same turn makes the same request."""
    talk.judge = lambda request: None
    again = talk.commit(*flags, PROMPT)
    expect(
        [request.body for request in again.requests] == [failed.requests[0].body],
        "the next request has changed",
    )


def prose(size: int) -> str:
    """About `size` tokens, at the server's four bytes each."""
    return " jam and plum" * (size * 4 // 13)


def exchanges(count: int, size: int) -> list[Json]:
    """`count` prompts, each with a fact, and answers of `size` tokens."""
    noted = {"role": "assistant", "content": "Noted." + prose(size)}
    return [
        message
        for n in range(count)
        for message in ({"role": "user", "content": f"ZZ-fact-{n}."}, noted)
    ]


def load(talk: Talk, conversation: list[Json]) -> None:
    talk.rig.load(conversation, "openai-chat")


def decisions(turn: Turn) -> list[str]:
    return [
        attempt["decision"]["kind"] for attempt in turn.json["attempts"] if attempt.get("error")
    ]


def always(reply: Reply) -> Judge:
    return lambda request: reply
