"""Where marks go, and the caller's own."""

import base64
import json

from support.dialects import ANTHROPIC, CHAT, RESPONSES, Json
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.caching.billing import Cache
from trials.groups.caching.loop import CLAUDE, Loop, prose
from trials.kit import wire
from trials.kit.history import export
from trials.kit.strict.provider import Provider
from trials.kit.wire import OVERLOADED
from trials.registry import trial

MARK = {"type": "ephemeral"}


def run_with_marked_tools(loop: Loop, count: int, *flags: str, mark: Json = MARK) -> None:
    for declared in loop.declared[:count]:
        declared["cache_control"] = mark
    loop.run(12, *flags)
    for request in loop.provider.requests:
        kept = [sent.get("cache_control") for sent in request.body["tools"][:count]]
        expect(kept == [mark] * count, f"the caller's marks were sent as {kept}")


@trial()
def the_callers_mark_leaves_room_for_settles(rig: Rig) -> None:
    """The caller's mark on a tool is sent, and the loop costs at most 1.1 times the ideal."""
    loop = Loop(rig)
    run_with_marked_tools(loop, 1)
    loop.cache.expect_near_ideal()


@trial(2, 4)
def the_callers_marks_count_first(rig: Rig, count: int) -> None:
    """All the caller's marks are sent, and never a fifth."""
    run_with_marked_tools(Loop(rig), count)


@trial("5m", "1h")
def the_callers_mark_on_the_request(rig: Rig, lifetime: str) -> None:
    """A top-level mark in --param is sent, with none that clashes with its lifetime, and caches the
    loop.
    """
    loop, mark = Loop(rig), MARK | {"ttl": lifetime}
    loop.run(12, "--param", f"cache_control={json.dumps(mark)}")
    expect(
        all(request.body.get("cache_control") == mark for request in rig.seen),
        "the caller's mark was not sent",
    )
    loop.cache.expect_near_ideal(lifetime)


@trial()
def no_mark_lands_on_thinking(rig: Rig) -> None:
    """A paused answer that ends in thinking is sent back with marks, and none is on the
    thinking.
    """
    search: Json = {
        "type": "server_tool_use",
        "id": "srvtoolu_1",
        "name": "web_search",
        "input": {"query": "rain"},
    }
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
    thought = {"type": "thinking", "thinking": "Nothing yet.", "signature": wire.SIGNATURE}
    paused = wire.anthropic([search, found, thought], "pause_turn")
    rig.serve(
        ANTHROPIC,
        lambda _: paused if len(rig.seen) == 1 else wire.answer(ANTHROPIC, "Dry."),
        CLAUDE[ANTHROPIC],
    )
    rig.commit(prose("question", 2000))
    rig.commit("Sure?")
    cache = Cache()
    expect(all(cache.charge(request).marks for request in rig.seen), "a request has no mark")


@trial(ANTHROPIC, CHAT)
def cache_off(rig: Rig, dialect: str) -> None:
    """--cache off sends no mark."""
    Loop(rig, dialect).run(3, "--cache", "off")
    expect(not any("cache_control" in request.raw for request in rig.seen), "a request has a mark")


@trial()
def cache_long(rig: Rig) -> None:
    """--cache long makes the marks last an hour."""
    loop = Loop(rig)
    loop.run(12, "--cache", "long")
    expect(
        all(set(bill.marks) == {"1h"} for bill in loop.cache.bills),
        f"marks: {loop.cache.bills[-1].marks}",
    )
    loop.cache.expect_near_ideal("1h")


def expect_answer_without_marks(rig: Rig, dialect: str, rejection: Reply) -> None:
    done = wire.answer(dialect, "Done.")
    provider = Provider(
        rig,
        dialect,
        lambda it: rejection if "cache_control" in it.raw else done,
        model=CLAUDE[dialect],
    )
    for prompt in (prose("question", 2000), "And then?"):
        turn = provider.commit("--system", prose("rule", 2000), prompt)
        expect(
            len(turn["attempts"]) <= 3 and not turn.get("losses"),
            f"it took {len(turn['attempts'])} requests",
        )
    expect(len(provider.last.parts) == 4, "more than the marks was left out")


@trial()
def a_server_that_rejects_marks_gets_none(rig: Rig) -> None:
    """The first turn and the next commit, with nothing lost, at a server that rejects
    every mark.
    """
    rejection = wire.error(
        400, "messages.0.content.0.text.cache_control: Extra inputs are not permitted"
    )
    expect_answer_without_marks(rig, ANTHROPIC, rejection)


@trial()
def a_fallback_that_is_not_claude_gets_no_marks(rig: Rig) -> None:
    """Claude's marks do not follow the turn to a gpt model."""
    other = Provider(rig, CHAT)
    claude = Provider(rig, ANTHROPIC, OVERLOADED)
    claude.commit(*other.as_fallback(), "--system", prose("rule", 2000), "Hello")
    expect("cache_control" in claude.requests[0].raw, "Claude got no mark")
    expect(not other.malformed, f"the fallback would reject the request: {other.malformed[:1]}")


@trial(RESPONSES, CHAT)
def openai_gets_a_stable_cache_key(rig: Rig, dialect: str) -> None:
    """The body built for OpenAI has one prompt_cache_key for the conversation, which does not hold
    its name.
    """
    provider, name, keys = Provider(rig, dialect), "alice@example.org", []
    for prompt in ("One.", "Two."):
        provider.commit("--conversation", name, "--system", f"Answer {prompt}", prompt)
        where = [
            "--history",
            rig.history,
            "--conversation",
            name,
            "--dialect",
            dialect,
            "--model",
            provider.model,
        ]
        keys.append(export(rig, *where, "Go on.").get("prompt_cache_key") or "")
    expect(keys[0] == keys[1] and 0 < len(keys[0]) <= 64, f"the keys are {keys}")
    shapes = ("alice", b"alice".hex(), base64.b64encode(b"alice@").decode())
    expect(
        not any(shape in keys[0] for shape in shapes),
        f"the key {keys[0]} shows the conversation's name",
    )
