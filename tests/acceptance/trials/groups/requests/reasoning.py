"""Reasoning and containers go back to where they came from."""

import json
from collections.abc import Sequence

from support.dialects import ANTHROPIC, GEMINI, RESPONSES, Json
from support.rig import Reply, Request, Rig, Rule
from support.verdicts import expect
from trials.groups.requests.samples import LOOKS
from trials.groups.requests.unfinished import THOUGHT
from trials.kit import wire
from trials.kit.strict.provider import Provider
from trials.kit.tools import results, tool, tools
from trials.kit.wire import SIGNATURE, body_of
from trials.registry import trial


def reason_then_call(rig: Rig, dialect: str, *then: Reply | Rule) -> tuple[Provider, list[str]]:
    first = wire.answer(dialect, "Looking.", LOOKS[:1], THOUGHT)
    provider = Provider(rig, dialect, first, *(then or [wire.answer(dialect, "Done.")]))
    return provider, results(
        provider.commit("--system", "It is Monday.", *tools(rig, tool("screenshot")), "Look.")
    )


@trial(ANTHROPIC, RESPONSES, GEMINI)
def reasoning_survives_a_change_of_setup(rig: Rig, dialect: str) -> None:
    """Signed reasoning is still sent after a tool is added, and after the system prompt changes."""
    provider, given = reason_then_call(rig, dialect)
    provider.commit(*given, *tools(rig, tool("screenshot"), tool("download")))
    expect(SIGNATURE in provider.requests[-1].raw, "one more tool cost the reasoning")
    provider.commit("--system", "It is Tuesday.", "Go on.")
    expect(SIGNATURE in provider.requests[-1].raw, "a new system prompt cost the reasoning")


@trial("anthropic claude-sonnet-5", "openai-responses gpt-6-luna")
def reasoning_survives_a_change_of_model(rig: Rig, target: str) -> None:
    """Another claude or gpt model at the same server gets the reasoning, and another server does
    not.
    """
    dialect, model = target.split()
    provider, given = reason_then_call(rig, dialect)
    provider.commit(*given, model=model)
    expect(SIGNATURE in provider.requests[-1].raw, f"{model} did not get the reasoning")
    elsewhere = Provider(rig, dialect)
    elsewhere.commit("Go on.")
    expect(SIGNATURE not in elsewhere.requests[-1].raw, "another server got the reasoning")


@trial()
def no_part_goes_without_its_signature(rig: Rig) -> None:
    """Once Gemini has rejected a signature, the hosted tool's parts that need it are left out with
    it.
    """
    search = {"toolType": "GOOGLE_SEARCH_WEB", "id": "s1"}
    hosted = [
        {name: search, "thoughtSignature": SIGNATURE} for name in ("toolCall", "toolResponse")
    ]

    def reject_signatures(request: Request) -> Reply:
        if SIGNATURE in request.raw:
            return wire.error(400, "Corrupted thought signature.")
        expect(not provider.last.of("other"), "Tool call part is missing thought_signature.")
        return wire.answer(GEMINI, "Done.")

    provider = Provider(
        rig, GEMINI, wire.gemini([*hosted, {"text": "It rains."}]), reject_signatures
    )
    provider.commit("Search.")
    provider.commit("Go on.")
    expect(provider.last.holding("It rains."), "the answer's text went too")


def in_container(blocks: Sequence[Json], stop: str) -> Reply:
    body = body_of(wire.anthropic(blocks, stop))
    container = json.dumps({"id": "container_01", "expires_at": "2999-01-01T00:00:00Z"})
    return Reply(
        body.replace(b'"stop_reason"', f'"container": {container}, "stop_reason"'.encode())
    )


def container_of(request: Request) -> str | None:
    container = request.body.get("container")
    return container.get("id") if isinstance(container, dict) else container


@trial()
def claude_gets_its_container_back(rig: Rig) -> None:
    """The container goes back after a pause and in the next turn, but to no other server."""
    run: Json = {
        "type": "server_tool_use",
        "id": "srvtoolu_1",
        "name": "bash_code_execution",
        "input": {},
    }
    ran = {
        "type": "bash_code_execution_tool_result",
        "tool_use_id": "srvtoolu_1",
        "content": {"return_code": 0},
    }
    replies = (
        in_container([run], "pause_turn"),
        in_container([ran, {"type": "text", "text": "Ran."}], "end_turn"),
    )
    rig.serve(
        ANTHROPIC,
        lambda _: (
            replies[len(rig.seen) - 1] if len(rig.seen) < 3 else wire.answer(ANTHROPIC, "Done.")
        ),
    )
    rig.commit("Run it.", model="claude-opus-5")
    rig.commit("Again.", model="claude-opus-5")
    Provider(rig, ANTHROPIC).commit("Elsewhere.")
    sent = [container_of(request) for request in rig.seen]
    expect(sent == [None, "container_01", "container_01", None], f"the containers sent are {sent}")
