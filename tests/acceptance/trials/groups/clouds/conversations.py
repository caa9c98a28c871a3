"""Tool loops, caching and changes of dialect."""

import json

from support.command import KEY
from support.dialects import DIALECTS, Json
from support.rig import Rig, complaint_of
from support.verdicts import expect
from trials.groups.clouds.bodies import blocks_of, cache_points, members
from trials.groups.clouds.frames import answer
from trials.groups.clouds.mock import Cloud
from trials.groups.clouds.samples import APIS, BERGEN, OSLO, SCHEMA, SUMMARY, TOOLS, load_tool_loops
from trials.kit import wire
from trials.kit.rules import in_turn
from trials.kit.wire import SIGNATURE, Call
from trials.registry import trial


@trial(*APIS)
def tool_loop(rig: Rig, api: str) -> None:
    """Signed reasoning, text and two calls commit, and go back unchanged with their results in one
    message.
    """
    first = answer(api, "Let me look.", [OSLO, BERGEN], "Two cities.")
    cloud = Cloud(rig, api, in_turn(first, answer(api, "Rain ☔.")))
    turn = cloud.commit(
        "--system", "Be brief.", "--tools", rig.file("tools.json", TOOLS), "Rain in Oslo or Bergen?"
    )
    said = (
        turn["stop"],
        turn["thinking"],
        turn["text"],
        turn["usage"]["input"],
        turn["usage"]["output"],
    )
    expect(said == ("tool_use", "Two cities.", "Let me look.", 9, 5), f"read {said}")
    calls = [Call(call["id"], call["name"], call["input"]) for call in turn["tool_calls"]]
    expect(calls == [OSLO, BERGEN], f"the calls are {calls}")
    turn = cloud.commit(
        "--tool-result", f"{OSLO.id}=4 mm", "--tool-error", f"{BERGEN.id}=gauge is down"
    )
    expect(
        turn["text"] == "Rain ☔." and len(cloud.got) == 2,
        f"{turn['text']!r} after {len(cloud.got)} requests",
    )
    body = cloud.got[1]
    wanted: list[Json] = [
        {"reasoningContent": {"reasoningText": {"text": "Two cities.", "signature": SIGNATURE}}}
    ]
    wanted += [{"text": "Let me look."}]
    wanted += [
        {"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.input}}
        for call in calls
    ]
    sent = [block for block in body["messages"][1]["content"] if "cachePoint" not in block]
    expect(sent == wanted, f"the answer went back as {sent}")
    results = {
        r["toolUseId"]: (r.get("status"), json.dumps(r))
        for r in members(blocks_of(body), "toolResult")
    }
    expect(
        "4 mm" in results[OSLO.id][1] and results[OSLO.id][0] != "error",
        f"the result is {results[OSLO.id]}",
    )
    expect(
        "gauge is down" in results[BERGEN.id][1] and results[BERGEN.id][0] == "error",
        f"{results[BERGEN.id]}",
    )
    expect(
        members(body["system"], "text") == ["Be brief."], f"the system prompt is {body['system']}"
    )
    [tool] = members(body["toolConfig"]["tools"], "toolSpec")
    expect(
        (tool["name"], tool["inputSchema"]["json"]) == ("weather", SCHEMA), f"the tool is {tool}"
    )


@trial(*APIS)
def claude_is_cached(rig: Rig, api: str) -> None:
    """Claude gets a cache mark at the end of each request, and none with `--cache off`."""
    cloud = Cloud(rig, api, in_turn(answer(api, "Hello.")))
    cloud.commit("--system", "Be brief.", "Hello.")
    expect(
        "cachePoint" in blocks_of(cloud.got[0])[-1], "the request does not end with a cache mark"
    )
    cloud.commit("--cache", "off", "Again.")
    expect(not cache_points(cloud.got[1]), "a cache mark was sent with --cache off")


@trial("send", "compact")
def calls_without_tools(rig: Rig, verb: str) -> None:
    """Stored calls with no tool declared still make a sound request, for an answer or a summary."""
    load_tool_loops(rig, 3, tools=())
    cloud = Cloud(rig, "converse", in_turn(answer("converse", SUMMARY)))
    cloud.commit(*(["Rain?"] if verb == "send" else []), verb=verb)
    expect("0 mm of rain" in rig.seen[0].raw, "a stored result was left out")


@trial()
def tool_choice_none(rig: Rig) -> None:
    """`--tool-choice none`, which Converse cannot spell, still makes a sound request of a tool
    loop's history.
    """
    load_tool_loops(rig, 1)
    cloud = Cloud(rig, "converse", in_turn(answer("converse", "No rain.")))
    cloud.commit("--tool-choice", "none", "Rain?")
    expect("0 mm of rain" in rig.seen[0].raw, "a stored result was left out")


@trial(*DIALECTS)
def change_to_converse(rig: Rig, dialect: str) -> None:
    """Another dialect's reasoning, odd call ids, empty error and open call make a sound request to
    Converse.
    """
    calls = [
        Call(f"call_{'x' * 70}", OSLO.name, OSLO.input),
        Call("weather:1|b", BERGEN.name, BERGEN.input),
    ]
    rig.serve(dialect, lambda _: wire.answer(dialect, "Let me look.", calls, "Two cities."))
    first = rig.commit("--tools", rig.file("tools.json", TOOLS), "Rain?")["tool_calls"][0]["id"]
    rig.on_history("result", "--tool-error", f"{first}=")
    cloud = Cloud(rig, "converse", in_turn(answer("converse", "No idea.")))
    cloud.commit("Never mind.")
    blocks = blocks_of(cloud.got[0])
    inputs = [call["input"] for call in members(blocks, "toolUse")]
    expect(inputs == [OSLO.input, BERGEN.input], f"the calls went as {inputs}")
    expect(
        {"Rain?", "Let me look.", "Never mind."} <= {*members(blocks, "text")},
        f"texts: {members(blocks, 'text')}",
    )
    expect(not members(blocks, "reasoningContent"), "another origin's reasoning was sent")


@trial(*DIALECTS)
def change_from_converse(rig: Rig, dialect: str) -> None:
    """A Converse answer goes to another dialect as its own answer would, without the reasoning."""
    rig.serve(dialect, lambda _: wire.answer(dialect, "Let me look.", [OSLO]), "another")
    tools, native = rig.file("tools.json", TOOLS), ("--conversation", "native")
    rig.commit(*native, "--tools", tools, "Rain?")
    flags = rig.flags("mock")
    cloud = Cloud(rig, "converse", in_turn(answer("converse", "Let me look.", [OSLO], "One city.")))
    cloud.commit("--tools", tools, "Rain?")
    for conversation in (native, ()):
        done = rig.run(
            "send", *flags, *conversation, "--tool-result", f"{OSLO.id}=4 mm", SETTLE_API_KEY=KEY
        )
        expect(done.returncode == 0, complaint_of(done))
    wanted, got = (
        {k: v for k, v in seen.body.items() if k != "prompt_cache_key"} for seen in rig.seen[-2:]
    )
    expect(got == wanted, f"sent {got}")
