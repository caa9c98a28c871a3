"""Responses that drip."""

import json
import time
from collections.abc import Iterator

from support.rig import Reply, Rig
from support.verdicts import expect
from trials.kit.talk import PROMPT, Talk
from trials.kit.wire import body_of
from trials.registry import trial


def drip(piece: bytes, seconds: float, head: bytes = b"", tail: bytes = b"") -> Iterator[bytes]:
    yield head
    for _ in range(int(seconds * 10)):
        yield piece
        time.sleep(0.1)
    yield tail


def leaves_a_dripping_error(talk: Talk, status: int, fault: str) -> None:
    """The error's last words would come after five stall timeouts, so they must be missing."""
    talk.script = [Reply(drip(b" ", 5, b'{"error":', b'{"message":"ZZ-last-words"}}'), status)]
    turn = talk.commit("--stall-timeout", "1", PROMPT)
    expect("ZZ-last-words" not in json.dumps(turn.json), "the turn waited for the end of the body")
    expect(turn.faults == [fault], f"the faults are {turn.faults}")


@trial()
def keep_alives_without_content(rig: Rig) -> None:
    """Comments with no content are a `stall` after the idle timeout, and the turn tries again."""
    talk = Talk(rig, "openai-chat")
    talk.script = [Reply(drip(b": keep-alive\n\n", 5))]
    turn = talk.commit("--idle-timeout", "1", PROMPT)
    expect(turn.faults == ["stall"], f"the faults are {turn.faults}")


@trial()
def keep_alives_then_content(rig: Rig) -> None:
    """Comments still carry a slow answer past the stall timeout."""
    talk = Talk(rig, "openai-chat")
    talk.script = [Reply(drip(b": keep-alive\n\n", 2.5, tail=body_of(talk.says("Nine jars."))))]
    talk.commit("--stall-timeout", "1.5", PROMPT).takes(1)


@trial()
def error_body_that_never_ends(rig: Rig) -> None:
    """An error's body that drips past the stall timeout is left, and the fault is the
    error's own.
    """
    leaves_a_dripping_error(Talk(rig, "openai-chat"), 429, "rate_limit")
