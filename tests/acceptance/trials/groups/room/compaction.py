"""Compacting in time, and what a summary is made from."""

import base64
import json

from support.dialects import DIALECTS, Json
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.room.window import (
    CLAUDE,
    KNOWN,
    LLAMA,
    SGLANG,
    answered,
    facts,
    fill,
    tool_loop,
    window,
)
from trials.kit.requests import SUMMARISE, holds, is_summary, messages, tokens
from trials.kit.talk import (
    PROMPT,
    SUMMARY,
    SYSTEM,
    Talk,
    Turn,
    carries_on,
    exchanges,
    keeps_its_own,
    load,
    prose,
)
from trials.kit.wire import Call, answer
from trials.registry import trial


def compacts_first(talk: Talk) -> Turn:
    turn = talk.commit(*KNOWN, PROMPT)
    expect(is_summary(turn.requests[0]), "the turn did not begin with a summary")
    expect(not turn.faults, f"requests were rejected: {turn.faults}")
    turn.sends({"the summary": SUMMARY, "the new prompt": PROMPT, "the system prompt": SYSTEM})
    turn.reports("summarised")
    return turn


def keeps_recent_steps(talk: Talk, steps: int) -> None:
    turn = talk.commit(*talk.setup())
    kept = facts([turn.last])
    expect(kept >= set(range(steps - 5, steps)), f"of {steps} short steps, {len(kept)} were kept")
    turn.sends({"the user's prompt": tool_loop(0, 0)[0]["content"], "the summary": SUMMARY})


def span(requests: list[Request], start: str, end: str) -> int:
    """How far apart two texts are, in the first request that has both."""
    raws = [request.raw for request in requests if start in request.raw and end in request.raw]
    expect(raws, f"no request for a summary holds {start} and {end}")
    return raws[0].index(end) - raws[0].index(start)


def leaves_a_note(talk: Talk, role: str, blocks: list[Json], data: str) -> None:
    """The transcript of an exchange with these blocks is longer than that of its twin
    without them.
    """
    twins: list[Json] = [
        {"role": who, "content": [{"type": "text", "text": f"ZZ-{who}-{n}."}]}
        for n in range(5)
        for who in ("user", "assistant")
    ]
    twins[2 + (role == "assistant")]["content"][:0] = blocks
    talk.rig.load({"model": talk.rig.model, "messages": [*twins, *exchanges(30, 1000)]})
    talk.judge = window(talk, words=CLAUDE)
    parts = [request for request in answered(talk.commit(PROMPT)) if is_summary(request)]
    with_blocks = span(parts, "ZZ-assistant-0.", "ZZ-user-2.")
    expect(
        with_blocks > span(parts, "ZZ-assistant-2.", "ZZ-user-4.") + 4,
        "the transcript has no note of it",
    )
    transcripts = (request for request in parts if len(messages(request)) == 1)
    expect(
        not any(holds(request, data) for request in transcripts), "the transcript has its raw data"
    )


@trial(*DIALECTS)
def compacts_before_the_window_is_full(rig: Rig, dialect: str) -> None:
    """Past 85% of a window that the caller gave, the turn compacts first, and no request is
    rejected.
    """
    talk = Talk(rig, dialect)
    talk.judge = window(talk)
    fill(talk, 0.9)
    compacts_first(talk)
    talk.commit(*KNOWN, "Go on.").takes(1)


@trial()
def no_compaction_while_there_is_room(rig: Rig) -> None:
    """At 75% of the window nothing is compacted."""
    talk = Talk(rig, "openai-chat")
    fill(talk, 0.75)
    turn = talk.commit(*KNOWN, PROMPT)
    turn.takes(1)
    turn.reports()


@trial()
def fullness_is_by_reported_usage(rig: Rig) -> None:
    """Text that the server counts at a token a byte fills the window as the server says."""
    talk = Talk(rig, "openai-chat")
    talk.count = lambda request: len(request.raw)
    talk.judge = window(talk)
    load(talk, exchanges(20, 200))
    talk.commit(*talk.setup(), "Go on.")
    compacts_first(talk)


@trial("openai-chat", "anthropic")
def named_window_is_remembered(rig: Rig, dialect: str) -> None:
    """After one overflow that names the window, a growing conversation never overflows again."""
    talk = Talk(rig, dialect)
    talk.judge = window(talk, words=CLAUDE if dialect == "anthropic" else LLAMA)
    load(talk, exchanges(22, 1000))
    talk.commit("--max-tokens", "500", "Go on.")
    turns = [talk.commit("--max-tokens", "500", f"Note {n}." + prose(1000)) for n in range(24)]
    expect(not any(turn.faults for turn in turns), "the conversation overflowed again")
    expect(sum(bool(turn.summaries) for turn in turns) <= 3, "it was compacted far too often")


@trial("openai-chat", "anthropic")
def summary_repeats_the_cached_prefix(rig: Rig, dialect: str) -> None:
    """Where it fits, the request for a summary starts as the last request did, and ends with the
    instruction.
    """
    talk = Talk(rig, dialect)
    before = fill(talk, 0.5).last
    [request] = talk.commit(verb="compact").requests
    expect(request.body.get("tools") == before.body["tools"], "it lacks the tools")
    expect(request.body.get("system") == before.body.get("system"), "it lacks the system prompt")
    expect(
        messages(request)[:10] == messages(before)[:10],
        "its messages are not those that were sent before",
    )
    expect(SUMMARISE in json.dumps(messages(request)[-1]), "the instruction is not at its end")


@trial()
def call_in_reply_to_a_summary(rig: Rig) -> None:
    """A call that answers the request for a summary is never shown, stored or sent, and a summary
    still comes.
    """
    talk = Talk(rig, "openai-chat")
    fill(talk, 0.5)
    talk.script = [talk.calls("ZZ-stray")]
    expect(not talk.commit(verb="compact").json["tool_calls"], "the call was shown")
    expect(not rig.log()["open_calls"], "the call waits for a result")
    later = talk.commit(PROMPT)
    later.sends({"the summary": SUMMARY})
    expect(not holds(later.last, "ZZ-stray"), "the call was sent back")


@trial()
def document_leaves_a_note(rig: Rig) -> None:
    """A transcript says that a document was there."""
    data = base64.b64encode(b"%PDF-1.4 stands for a file").decode()
    document = {
        "type": "document",
        "source": {"type": "base64", "media_type": "application/pdf", "data": data},
    }
    leaves_a_note(Talk(rig, "anthropic"), "user", [document], data)


@trial("openai-chat", "gemini")
def tool_loop_keeps_recent_steps(rig: Rig, dialect: str) -> None:
    """Compacting one long tool loop keeps its recent steps, and the user's prompt word for word."""
    talk = Talk(rig, dialect)
    load(talk, tool_loop(80, 250))
    talk.judge = window(talk)
    keeps_recent_steps(talk, 80)


@trial()
def history_past_the_window(rig: Rig) -> None:
    """A history half as long again as the window is all shown to the summariser, and stays in the
    log.
    """
    talk = Talk(rig, "openai-chat")
    load(talk, exchanges(30, 1000))
    before = rig.log()["messages"]
    talk.judge = window(talk, words=SGLANG)
    turn = talk.commit(PROMPT)
    keeps_its_own(turn)
    expect(facts(answered(turn)) == set(range(30)), "some turns were shown to nobody")
    turn.reports("summarised")
    expect(rig.log()["messages"][: len(before)] == before, "a stored message has changed")
    carries_on(talk, turn)


@trial()
def what_nobody_saw_is_reported(rig: Rig) -> None:
    """When the requests left cannot cover the history, the losses say more than that it was
    summarised.
    """
    talk = Talk(rig, "openai-chat")
    load(talk, exchanges(150, 1000))
    talk.judge = window(talk, 4000)
    turn = talk.commit(PROMPT)
    turn.reports_any("dropped", "clipped", maybe=["summarised"])


@trial()
def unexplained_window_in_a_tool_loop(rig: Rig) -> None:
    """A loop that outgrows a window which the server never explains is summarised, not starved of
    each new result.
    """
    talk = Talk(rig, "openai-chat")
    too_long = window(talk, words="Flarn quibble vorp zindle.")

    def judge(request: Request) -> Reply | None:
        if is_summary(request):
            return too_long(request)
        call = Call(f"call_live_{len(rig.seen)}", "read_page", {})
        return too_long(request) or answer("openai-chat", calls=[call], tokens=(tokens(request), 5))

    talk.judge = judge
    load(talk, tool_loop(17, 1000))
    turn, unseen = talk.commit(*talk.setup()), 0
    for step in range(100, 106):
        turn = talk.commit(
            *talk.result(turn.json["tool_calls"][0]["id"], f"ZZ-fact-{step}." + prose(1500))
        )
        unseen += step not in facts([turn.last])
    expect(unseen <= 1, f"the model never saw {unseen} of 6 results")
