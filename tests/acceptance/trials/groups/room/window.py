"""A server with a window."""

import re
from collections.abc import Iterable

from support.dialects import Json
from support.rig import Reply, Request
from trials.kit.talk import Judge, Talk, Turn, exchanges, load, prose
from trials.kit.wire import error

WINDOW = 20_000
KNOWN = ("--context-window", str(WINDOW), "--max-tokens", "500")
LLAMA = (
    "request ({used} tokens) exceeds the available context size ({window} tokens), "
    "try increasing it"
)
CLAUDE = "prompt is too long: {used} tokens > {window} maximum"
SGLANG = "The input ({used} tokens) is longer than the model's context length ({window} tokens)."


def window(talk: Talk, size: int = WINDOW, words: str = LLAMA) -> Judge:
    def judge(request: Request) -> Reply | None:
        used = talk.count(request)
        return error(400, words.format(used=used, window=size)) if used > size else None

    return judge


def facts(requests: Iterable[Request]) -> set[int]:
    return {
        int(number)
        for request in requests
        for number in re.findall(r"ZZ-fact-(\d+)\.", request.raw)
    }


def answered(turn: Turn) -> list[Request]:
    pairs = zip(turn.requests, turn.json["attempts"], strict=True)
    return [request for request, attempt in pairs if not attempt.get("error")]


def fill(talk: Talk, share: float, *flags: str) -> Turn:
    """Stores twenty exchanges and a turn, whose usage the server reports as about this share of the
    window.
    """
    load(talk, exchanges(20, int(WINDOW * share) // 20 - 30))
    return talk.commit(*talk.setup(), *flags, "Go on.")


def tool_loop(steps: int, size: int) -> list[Json]:
    """One prompt, and `steps` calls with their results."""
    conversation: list[Json] = [
        {"role": "user", "content": "ZZ-task: read every page, and keep the public API."}
    ]
    for n in range(steps):
        call = {
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": "read_page", "arguments": "{}"},
        }
        conversation.append({"role": "assistant", "content": None, "tool_calls": [call]})
        conversation.append(
            {"role": "tool", "tool_call_id": f"call_{n}", "content": f"ZZ-fact-{n}." + prose(size)}
        )
    return conversation
