"""A tool loop whose requests are billed."""

import json
from collections.abc import Callable

from support.dialects import ANTHROPIC, CHAT, Json
from support.rig import Reply, Request, Rig
from trials.groups.caching.billing import Cache
from trials.kit import wire
from trials.kit.strict.provider import Provider
from trials.kit.tools import STRING, closed, results, tool, tools
from trials.kit.wire import Call, body_of

CLAUDE = {ANTHROPIC: "claude-opus-5", CHAT: "anthropic/claude-opus-5"}


def prose(topic: str, tokens: int) -> str:
    return " ".join(f"{topic}-{number}" for number in range(tokens))[: 4 * tokens]


class Loop:
    """A tool loop with Claude. `spoil` may replace the reply to a request, given its number."""

    def __init__(self, rig: Rig, dialect: str = ANTHROPIC, width: int = 1) -> None:
        self.rig, self.dialect, self.width, self.cache = rig, dialect, width, Cache()
        self.provider = Provider(rig, dialect, self._reply, model=CLAUDE[dialect])
        self.spoil: Callable[[int, Reply], Reply] = lambda _, reply: reply
        self.declared = [
            tool(f"tool_{n}", closed(path=STRING), prose(f"tool{n}", 400)) for n in range(5)
        ]
        self.turn: Json = {}

    def _reply(self, request: Request) -> Reply:
        bill, number = self.cache.charge(request), len(self.cache.bills)
        calls = [
            Call(f"call_{number}_{n}", "tool_0", {"path": f"{number}/{n}.c"})
            for n in range(self.width)
        ]
        thinking = f"Step {number}." if self.dialect == ANTHROPIC else ""
        text, calls = ("Files were read.", []) if bill.is_summary else (f"Reading {number}.", calls)
        body = body_of(wire.answer(self.dialect, text, calls, thinking, tokens=(bill.size, 50)))
        counts = {"cache_read_input_tokens": bill.read, "cache_creation_input_tokens": bill.written}
        usage = json.dumps({"input_tokens": bill.size - bill.read - bill.written} | counts)
        return self.spoil(
            number, Reply(body.replace(b'{"input_tokens": %d}' % bill.size, usage.encode()))
        )

    def begin(self, *flags: str, prompt: str = "Read the project.") -> None:
        setup = ["--system", prose("rule", 4000), *tools(self.rig, *self.declared)]
        self.turn = self.provider.commit(*setup, *flags, prompt)

    def step(self, *flags: str, tokens: int = 500) -> None:
        text = prose(f"line{len(self.cache.bills)}", tokens // self.width)
        self.turn = self.provider.commit(*results(self.turn, text), *flags)

    def run(self, steps: int, *flags: str) -> None:
        self.begin(*flags)
        for _ in range(steps - 1):
            self.step(*flags)
