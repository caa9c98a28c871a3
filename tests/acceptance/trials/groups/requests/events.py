"""Events arrive as the answer does."""

import json
import threading
from collections.abc import Iterator

from support.dialects import ANTHROPIC, CHAT
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.requests.unfinished import SO_FAR, unfinished
from trials.kit import wire
from trials.kit.strict.provider import Provider
from trials.registry import trial


def expect_events(rig: Rig, dialect: str) -> None:
    is_shown, was_in_time = threading.Event(), []

    def cut_once_shown() -> Iterator[bytes]:
        yield unfinished(dialect, "text")
        was_in_time.append(is_shown.wait(15))

    provider = Provider(
        rig, dialect, Reply(cut_once_shown()), wire.answer(dialect, "The whole answer.")
    )
    process, lines = provider.rig.start("send", *provider.flags(), "--events", "Write it."), []
    for line in map(bytes.decode, process.stdout or ()):
        lines.append(line)
        if SO_FAR in line:
            is_shown.set()
    expect(
        process.wait() == 0,
        f"exit {process.returncode}: {process.communicate()[1].decode().strip()}",
    )
    expect(was_in_time == [True], "the text was not printed while its response was open")
    types = [str(json.loads(line)["type"]) for line in lines[:-1]]
    void, whole = (
        [text in line for line in lines].index(True) for text in (SO_FAR, "The whole answer.")
    )
    expect(
        any("retract" in kind for kind in types[void:whole]),
        f"no retraction between the attempts: {types}",
    )
    expect(
        '"committed"' in json.dumps(json.loads(lines[-1])),
        f"the last line is not the outcome: {lines[-1]}",
    )


@trial(ANTHROPIC, CHAT)
def events_arrive_live_and_retract(rig: Rig, dialect: str) -> None:
    """--events prints text as it arrives, a retraction before the next attempt's text, and the
    outcome last.
    """
    expect_events(rig, dialect)
