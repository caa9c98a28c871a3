"""Interrupting and cancelling a turn."""

import json
import signal
import threading
from collections.abc import Iterator

from support.dialects import ANTHROPIC, DIALECTS, GEMINI, RESPONSES, Json
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.requests.unfinished import SO_FAR, THOUGHT, unfinished
from trials.kit.strict.provider import Provider
from trials.kit.tools import tool, tools
from trials.kit.wire import SIGNATURE
from trials.registry import trial

PADDING = (b":" + b" " * 4093 + b"\n\n") * 256


def press_ctrl_c(provider: Provider, point: str, *arguments: str) -> tuple[int, Json]:
    """Sends SIGINT once the turn has read an answer up to that point.

    Gives the exit status and the turn's JSON.
    """
    is_read, is_over = threading.Event(), threading.Event()

    def hang() -> Iterator[bytes]:
        yield unfinished(provider.dialect, point)
        # More than the sockets hold, so the client has read what came before.
        yield from [PADDING] * 64
        is_read.set()
        is_over.wait(30)

    provider.replies.insert(0, Reply(hang()))
    provider.rig.callback(is_over.set)
    process = provider.rig.start("send", *provider.flags(), "--json", *arguments)
    while process.poll() is None and not is_read.wait(0.02):
        pass
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    expect(
        is_read.is_set() and out,
        f"exit {process.returncode}: {err.decode(errors='replace').strip()}",
    )
    return process.returncode, json.loads(out.splitlines()[-1])


def expect_interruption(rig: Rig, dialect: str, point: str) -> None:
    provider, text = Provider(rig, dialect), "" if point == "thinking" else SO_FAR
    status, turn = press_ctrl_c(
        provider, point, "--keep-interrupted", *tools(rig, tool("screenshot")), "Write it."
    )
    expect(status == 0 and turn["outcome"] == "committed", f"exit {status}, {turn['outcome']}")
    expect(
        (turn.get("text") or "") == text and (not text or turn["stop"] == "interrupted"),
        f"it committed {turn}",
    )
    expect(
        not (turn.get("thinking") or turn.get("tool_calls") or rig.log()["open_calls"]),
        "thinking or a call is kept",
    )
    provider.commit("No, in C.")
    expect(provider.last.holding("Write it."), "the interrupted prompt is lost")
    expect(
        [part.role for part in provider.last.holding(SO_FAR)] == ["assistant"] * bool(text),
        "the text is wrong",
    )
    leaked = [
        word
        for word in (THOUGHT, SIGNATURE, "call_cut", "msg_cut")
        if word in provider.requests[-1].raw
    ]
    expect(
        not leaked and not provider.last.of("call"), f"the next request has {leaked or 'the call'}"
    )


@trial(*DIALECTS)
def interrupted_in_text(rig: Rig, dialect: str) -> None:
    """Ctrl-C commits the prompt and the text so far with stop `interrupted`, without the thinking,
    and exits with 0.
    """
    expect_interruption(rig, dialect, "text")


@trial(ANTHROPIC, RESPONSES)
def interrupted_in_a_call(rig: Rig, dialect: str) -> None:
    """The text before a call that was under way is kept, and the call is not."""
    expect_interruption(rig, dialect, "call")


@trial(ANTHROPIC, GEMINI)
def interrupted_before_any_text(rig: Rig, dialect: str) -> None:
    """With no text yet the prompt commits alone, and the next request is well-formed."""
    expect_interruption(rig, dialect, "thinking")


@trial(*DIALECTS)
def ctrl_c_still_cancels(rig: Rig, dialect: str) -> None:
    """Without --keep-interrupted, Ctrl-C exits with 1 and leaves the conversation as it was."""
    provider = Provider(rig, dialect)
    status, turn = press_ctrl_c(provider, "call", "Write it.")
    expect(
        (status, turn["error"]["kind"]) == (1, "cancelled"), f"exit {status}: {turn.get('error')}"
    )
    provider.commit("No, in C.")
    expect(
        not provider.last.holding("Write it.") and not provider.last.holding(SO_FAR),
        "part of the turn was kept",
    )
