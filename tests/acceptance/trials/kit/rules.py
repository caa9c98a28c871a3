"""How a server picks its replies."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from support.dialects import CHAT
from support.rig import Reply, Request, Rule
from trials.kit.wire import answer, body_of, chat, sse


def fine(request: Request) -> Reply:
    return answer(CHAT, "Fine.")


def together(count: int, rule: Rule) -> Rule:
    """Holds the answers until that many requests are in, or ten seconds have passed."""
    barrier = threading.Barrier(count, timeout=10)

    def held(request: Request) -> Reply:
        with suppress(threading.BrokenBarrierError):
            barrier.wait()
        return rule(request)

    return held


def beside_a_steady_turn(is_over: Callable[[float], bool]) -> Rule:
    """Turn 1 gets a delta every 20 ms until `is_over(seconds)`.

    Turn 0 gets its answer once that is under way.
    """
    is_under_way = threading.Event()

    def steady() -> Iterator[bytes]:
        start = time.monotonic()
        while (seconds := time.monotonic() - start) < 20 and not is_over(seconds):
            yield sse({"choices": [{"index": 0, "delta": {"content": f"{seconds:.3f} "}}]})
            time.sleep(0.02)
            if seconds > 0.3:
                is_under_way.set()
        yield body_of(chat([]))

    def rule(request: Request) -> Reply:
        if "turn-1" in request.raw:
            return Reply(steady())
        is_under_way.wait(10)
        return fine(request)

    return rule


def in_turn(*replies: Reply) -> Rule:
    """Gives the replies in order, and the last again and again."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]
