"""A server that rejects what the real one would."""

import json
import re
from itertools import pairwise

from support.dialects import ANTHROPIC, CHAT, GEMINI, RESPONSES, Json
from support.rig import Reply, Request, Rig, Rule, committed
from support.verdicts import Failure, expect
from trials.kit import wire
from trials.kit.strict.anthropic import read_anthropic
from trials.kit.strict.gemini import read_gemini
from trials.kit.strict.openai import read_chat, read_responses
from trials.kit.strict.view import FAMILIES, NAMES, Family, Part, Unsupported, View, supported

MODELS = {
    ANTHROPIC: "claude-opus-5",
    CHAT: "gpt-5.2",
    RESPONSES: "gpt-6.3-astra",
    GEMINI: "gemini-3.8-flash",
}


def read(dialect: str, model: str, body: Json) -> View:
    """Raises a Failure for what the provider would reject."""
    family = FAMILIES.get(model, Family(can_stop=True))
    reader = {
        ANTHROPIC: read_anthropic,
        CHAT: read_chat,
        RESPONSES: read_responses,
        GEMINI: read_gemini,
    }[dialect]
    view = reader(body, family)
    waiting: list[str] = []
    for before, part in pairwise([Part("user", "text"), *view.parts]):
        if part.kind == "result":
            expect(part.id in waiting, f"the result {part.id} answers no open call")
            waiting.remove(part.id)
        elif waiting and not (part.kind == "media" and part.id):
            expect(
                part.role == before.role == "assistant",
                f"the calls {waiting} have no result right after them",
            )
        waiting += [part.id] if part.kind == "call" else []
    expect(
        not waiting and view.parts[-1].role != "assistant",
        "the conversation must end with the user",
    )
    expect(
        len({call.id for call in view.of("call")}) == len(view.of("call")), "two calls have one id"
    )
    names = [tool.name for tool in view.tools]
    expect(len(set(names)) == len(names), f"tool names must be unique: {names}")
    for name in names + [call.name for call in view.of("call")]:
        expect(
            re.fullmatch(NAMES[dialect], name, re.ASCII),
            f"the name {name!r} does not match {NAMES[dialect]}",
        )
    expect(
        (view.allowed or set()) <= set(names),
        f"the tool choice names {view.allowed}, which is not declared",
    )
    efforts = (None, *family.words, "none" if family.can_stop else None)
    is_known = (
        view.effort in family.budgets if isinstance(view.effort, int) else view.effort in efforts
    )
    supported(
        is_known,
        "Unsupported value: "
        f"the reasoning effort {view.effort!r} is not supported with this model.",
    )
    expect(
        "claude" in model or "cache_control" not in json.dumps(body),
        "Unknown parameter: 'cache_control'.",
    )
    return view


class Provider:
    """A server that rejects what the real one would, and otherwise gives the replies in order,
    repeating the last.

    `views` has each request that it could read. A malformed one fails the trial; an unsupported
    setting gets a 400.
    """

    def __init__(self, rig: Rig, dialect: str, *replies: Reply | Rule, model: str = "") -> None:
        self.rig, self.dialect, self.model = rig, dialect, model or MODELS[dialect]
        self.replies = list(replies) or [wire.answer(dialect, "Done.")]
        self.views: list[View] = []
        self.requests: list[Request] = []
        self.malformed: list[str] = []
        rig.serve(dialect, self._reply, self.model)
        self.url = rig.url

    def _reply(self, request: Request) -> Reply:
        try:
            self.views.append(
                read(self.dialect, request.body.get("model", self.model), request.body)
            )
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            return reply if isinstance(reply, Reply) else reply(request)
        except Unsupported as rejection:
            return wire.error(400, str(rejection))
        except (Failure, LookupError, TypeError, ValueError, AttributeError) as problem:
            self.malformed.append(str(problem) if isinstance(problem, Failure) else repr(problem))
            return wire.error(400, self.malformed[-1])

    @property
    def last(self) -> View:
        return self.views[-1]

    def flags(self) -> list[str]:
        self.rig.url, self.rig.dialect, self.rig.model = self.url, self.dialect, self.model
        return self.rig.flags()

    def as_fallback(self) -> list[str]:
        return [
            "--fallback-model",
            self.model,
            "--fallback-url",
            self.url,
            "--fallback-dialect",
            self.dialect,
        ]

    def send(self, *arguments: str, model: str = "") -> Json:
        self.flags()
        turn = self.rig.send(*arguments, model=model)
        expect(not self.malformed, f"{self.dialect} would reject the request: {self.malformed[:1]}")
        return turn

    def commit(self, *arguments: str, model: str = "") -> Json:
        return committed(self.send(*arguments, model=model))

    def expect_append_only(self) -> None:
        for number, (before, after) in enumerate(pairwise(self.views), 2):
            is_repeated = (
                after.parts[: len(before.parts)] == before.parts and after.tools == before.tools
            )
            expect(is_repeated, f"request {number} does not begin with the one before it")
