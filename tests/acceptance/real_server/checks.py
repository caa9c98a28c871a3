"""The checks. Those of one model share a server, and run in order on one conversation."""

import json
from collections import defaultdict
from collections.abc import Callable

from real_server.model import Model
from real_server.server import WINDOW
from support.dialects import RESPONSES, Json
from support.rig import Rig, faults_of, turn_of
from support.verdicts import expect

Check = Callable[[Rig], None]

CHECKS: dict[Model, list[tuple[Check, str]]] = defaultdict(list)


def check(model: Model, but: str = "") -> Callable[[Check], Check]:
    """Adds a check, which runs in each dialect `but` that one."""

    def add(function: Check) -> Check:
        CHECKS[model].append((function, but))
        return function

    return add


def is_compacted(turn: Json) -> bool:
    return any(loss["kind"] == "summarised" for loss in turn["losses"])


PLAIN = Model(
    'Streams break, "turns" settle: naïve 错误 recovery 🙂 keeps every history whole and sendable.'
)
HIDES_CUTS = RESPONSES  # there the server calls a cut answer completed


def expect_answer(rig: Rig, prompt: str) -> None:
    """The window may fill in mid-answer. Asked to go on, the model starts again."""
    text = rig.commit(prompt)["text"]
    is_cut_unseen = rig.dialect == HIDES_CUTS and text and PLAIN.says.startswith(text)
    expect(text.endswith(PLAIN.says) or is_cut_unseen, f"the answer is {text!r}")


@check(PLAIN)
def plain_answer(rig: Rig) -> None:
    text = rig.commit("Hello")["text"]
    expect(text == PLAIN.says, f"the answer is {text!r}")


@check(PLAIN)
def wrong_key_fails_with_the_servers_words(rig: Rig) -> None:
    turn = turn_of(rig.run("send", "--json", *rig.flags(), "Hello", SETTLE_API_KEY="wrong"))
    expect("Invalid API Key" in json.dumps(turn), f"the fault is {turn.get('error')}")


@check(PLAIN, but=HIDES_CUTS)
def continuing_is_bounded(rig: Rig) -> None:
    stop = rig.send("--max-tokens", "3", "Hello").get("stop")
    expect(stop == "max_tokens", f"the stop is {stop}")


@check(PLAIN)
def conversation_of_five_windows(rig: Rig) -> None:
    for number in range(20):
        expect_answer(rig, f"Note{number}:" + "x" * (WINDOW // 4))


@check(PLAIN)
def prompt_that_can_never_fit_fails(rig: Rig) -> None:
    expect(rig.send("x" * WINDOW * 2)["outcome"] == "discarded", "the turn committed")


@check(PLAIN)
def conversation_goes_on_after_that(rig: Rig) -> None:
    expect_answer(rig, "Hello")


@check(Model('<tool_call>{"name": "look", "arguments": {"at": "next"}}</tool_call>'))
def tool_loop_of_five_windows(rig: Rig) -> None:
    schema = {"type": "object", "properties": {"at": {"type": "string"}}}
    tools = rig.file("tools.json", [{"name": "look", "input_schema": schema}])
    result = "x" * (WINDOW // 8)
    turns = [rig.commit("--tools", tools, "Look at everything.")]
    for _ in range(5 * WINDOW // len(result)):
        expect(turns[-1]["tool_calls"], f"no call, but {turns[-1]['text']!r}")
        turns.append(rig.commit("--tool-result", f"{turns[-1]['tool_calls'][0]['id']}={result}"))
    expect(sum(map(is_compacted, turns)) >= 4, "the window was not filled five times")
    overflows = sum("overflow" in faults_of(turn) for turn in turns)
    expect(overflows <= 1, f"the window was not remembered: {overflows} turns overflowed it")


REPORT = {"report": " ".join(f"w{number}" for number in range(50))}


@check(Model(json.dumps(REPORT)))
def structured_answer_in_a_nearly_full_window(rig: Rig) -> None:
    schema = {"type": "object", "properties": {"report": {"type": "string"}}}
    flags = ["--schema", rig.file("schema.json", schema | {"required": ["report"]})]
    rig.commit(*flags, "x" * (WINDOW // 2))
    first, second = (rig.commit(*flags, "x")["usage"]["input"] for _ in range(2))
    # The prompt fits, but leaves room for under half of the answer.
    turn = rig.commit(*flags, "x" * (WINDOW - 20 - second - (second - first)))
    expect(faults_of(turn) and is_compacted(turn), f"the window was not full: {faults_of(turn)}")
    expect(json.loads(turn["text"]) == REPORT, f"the answer is {turn['text']!r}")


@check(Model("Thought about."))
def each_effort(rig: Rig) -> None:
    sizes = set()
    for effort in ("none", "low", "medium", "high"):
        turn = rig.commit("--conversation", effort, "--effort", effort, "Think.")
        expect(not faults_of(turn), f"the effort {effort} gave {faults_of(turn)}")
        sizes.add(turn["usage"]["input"])
    # Only in this dialect does the server hand an effort to the template.
    expect(rig.dialect != "openai-chat" or len(sizes) >= 3, "the effort did not reach the model")


# The server's grammar cannot enforce `not`, so a model can break it.
ELSEWHERE = {
    "type": "object",
    "properties": {"at": {"type": "string"}},
    "not": {"properties": {"at": {"const": "here"}}},
}


@check(Model('{"at":"here"}', '{"at":"there"}'))
def corrected_structured_answer(rig: Rig) -> None:
    turn = rig.commit("--schema", rig.file("schema.json", ELSEWHERE), "Where?")
    expect(faults_of(turn) == ["invalid_input"], f"the faults are {faults_of(turn)}")
    expect(json.loads(turn["text"]) == {"at": "there"}, f"the answer is {turn['text']!r}")


@check(
    Model(
        '<tool_call>{"name": "look", "arguments": {"at": "here"}}</tool_call>',
        '<tool_call>{"name":"look","arguments":{"at":"there"}}</tool_call>',
    )
)
def corrected_call(rig: Rig) -> None:
    tools = rig.file("tools.json", [{"name": "look", "input_schema": ELSEWHERE}])
    turn = rig.commit("--tools", tools, "Look.")
    inputs = [call["input"] for call in turn["tool_calls"]]
    expect(faults_of(turn) == ["invalid_input"], f"the faults are {faults_of(turn)}")
    expect(inputs == [{"at": "there"}], f"the calls have {inputs}")
