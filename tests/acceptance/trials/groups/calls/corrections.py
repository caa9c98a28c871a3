"""A breach is corrected, and what is no breach passes."""

import json
from collections.abc import Sequence

from support.dialects import ANTHROPIC, CHAT, DIALECTS, GEMINI, RESPONSES, Json
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.kit import wire
from trials.kit.strict.provider import Provider
from trials.kit.tools import STRING, closed, results, tool, tools
from trials.kit.wire import Call
from trials.registry import trial

TRIP = closed(
    stops={"type": "array", "items": closed(city=STRING, days={"type": "integer", "maximum": 365})}
)
FITS = {"stops": [{"city": "Oslo", "days": 2}]}
BREAKS = {"stops": [{"city": "Oslo", "days": 2}, {"city": "Bergen", "days": 9000}]}
POINTER = "/stops/1/days"
GOOD, BAD, UNKNOWN = (
    Call("call_good", "plan", FITS),
    Call("call_bad", "plan", BREAKS),
    Call("call_who", "book", {}),
)


def shown(calls: Sequence[Json]) -> list[tuple[str, Json]]:
    return [(call["name"], call["input"]) for call in calls]


def expect_corrections(turn: Json, count: int) -> None:
    faults = [
        (it["error"]["kind"], it["decision"]["kind"]) for it in turn["attempts"] if it.get("error")
    ]
    expect(
        faults == [("invalid_input", "correct")] * count,
        f"wanted {count} correction(s), not {faults}",
    )


def feedback(provider: Provider) -> str:
    """What the last request says after the answer that it sends back."""
    parts = provider.last.parts
    answers = [place for place, part in enumerate(parts) if part.role == "assistant"]
    expect(answers, "the model did not get its answer back")
    return " ".join(part.text for part in parts[answers[-1] + 1 :])


def correct(
    rig: Rig, dialect: str, text: str, calls: Sequence[Call], *flags: str
) -> tuple[Provider, Json]:
    """Runs a turn whose first answer has that text and those calls, and whose second has one good
    call.
    """
    replies = (
        wire.answer(dialect, text, calls, "Hmm."),
        wire.answer(dialect, "Second try.", [GOOD], "Aha."),
    )
    provider = Provider(rig, dialect, *replies, wire.answer(dialect, "Done."))
    turn = provider.commit(*(flags or tools(rig, tool("plan", TRIP))), "Plan a trip.")
    expect(
        shown(turn["tool_calls"]) == [("plan", FITS)],
        f"shown as runnable: {shown(turn['tool_calls'])}",
    )
    expect(turn["text"] == "Second try.", f"the turn's text is {turn['text']!r}")
    expect_corrections(turn, 1)
    sent = [(call.name, json.loads(call.text)) for call in provider.last.of("call")]
    expect(
        sent == [(call.name, call.input) for call in calls], f"the model got back the calls {sent}"
    )
    expect(
        all(result.is_error for result in provider.last.of("result")),
        "a call that never ran has a plain result",
    )
    expect(shown(rig.log()["open_calls"]) == [("plan", FITS)], "the history has other open calls")
    return provider, turn


def expect_goes_on(provider: Provider, turn: Json) -> None:
    expect(
        provider.commit(*results(turn, "Booked."))["text"] == "Done.", "the next turn went wrong"
    )
    expect("Booked." in provider.last.of("result")[-1].text, "the result did not reach its call")
    provider.expect_append_only()


@trial(*DIALECTS)
def a_breach_is_corrected(rig: Rig, dialect: str) -> None:
    """The model is told the pointer and the rule, only its corrected call can run, and the history
    goes on.
    """
    provider, turn = correct(rig, dialect, "First try.", [BAD])
    said = feedback(provider)
    expect(POINTER in said and ("maximum" in said or "365" in said), f"the model was told {said!r}")
    expect_goes_on(provider, turn)


@trial(ANTHROPIC, CHAT)
def an_unknown_tool_is_corrected(rig: Rig, dialect: str) -> None:
    """A call to a tool that was not declared is corrected, and the history goes on."""
    expect_goes_on(*correct(rig, dialect, "First try.", [UNKNOWN]))


@trial(RESPONSES, GEMINI)
def one_bad_call_voids_them_all(rig: Rig, dialect: str) -> None:
    """Good calls beside a bad one get error results too, and take no result from the caller."""
    others = [
        Call(f"call_{city}", "plan", {"stops": [{"city": city, "days": 1}]})
        for city in ("Alta", "Bodo")
    ]
    provider, turn = correct(rig, dialect, "First try.", [others[0], BAD, others[1]])
    expect(POINTER in feedback(provider), f"the model was told {feedback(provider)!r}")
    expect(
        rig.run("result", "--history", rig.history, "call_Alta=Booked.").returncode == 2,
        "a void call is open",
    )
    expect_goes_on(provider, turn)


@trial()
def a_corrected_exchange_goes_to_another_dialect(rig: Rig) -> None:
    """The closed exchange is well-formed for every dialect."""
    _, turn = correct(rig, CHAT, "First try.", [BAD, UNKNOWN])
    given = results(turn)
    for other in DIALECTS:
        provider = Provider(rig, other)
        provider.commit(*given, "Go on.")
        expect(
            [result.is_error for result in provider.last.of("result")] == [True, True, False],
            f"{other}: results",
        )
        given = []


def bad_answers(dialect: str, count: int) -> list[Reply]:
    return [
        wire.answer(dialect, f"Try {n}.", [Call(f"call_{n}", "plan", BREAKS)]) for n in range(count)
    ]


@trial()
def two_corrections_are_allowed(rig: Rig) -> None:
    """A third answer that fits commits."""
    provider = Provider(
        rig,
        CHAT,
        *bad_answers(CHAT, 2),
        wire.answer(CHAT, calls=[GOOD]),
        wire.answer(CHAT, "Done."),
    )
    turn = provider.commit(*tools(rig, tool("plan", TRIP)), "Plan a trip.")
    expect_corrections(turn, 2)
    expect(
        (turn["text"], shown(turn["tool_calls"])) == ("", [("plan", FITS)]),
        "the bad answers show in the turn",
    )
    expect_goes_on(provider, turn)


@trial()
def a_third_breach_fails_the_turn(rig: Rig) -> None:
    """After two corrections the turn fails with `invalid_input`, and leaves nothing in the
    conversation.
    """
    done = wire.answer(ANTHROPIC, "Done.")
    provider = Provider(rig, ANTHROPIC, done, *bad_answers(ANTHROPIC, 3), done)
    provider.commit(*tools(rig, tool("plan", TRIP)), "Hello.")
    turn = provider.send("Plan a trip.")
    got = turn["outcome"], (turn.get("error") or {}).get("kind"), len(turn["attempts"])
    expect(
        got == ("discarded", "invalid_input", 3) and not turn.get("tool_calls"),
        f"the turn is {got}",
    )
    provider.commit("Never mind.")
    expect(
        [part.text for part in provider.last.parts] == ["Hello.", "Done.", "Never mind."],
        "the failed turn shows",
    )


@trial()
def a_third_breach_falls_back(rig: Rig) -> None:
    """After two corrections the next model is asked, in a well-formed request."""
    second = Provider(rig, GEMINI, wire.answer(GEMINI, calls=[GOOD]))
    first = Provider(rig, ANTHROPIC, *bad_answers(ANTHROPIC, 3))
    turn = first.commit(*second.as_fallback(), *tools(rig, tool("plan", TRIP)), "Plan a trip.")
    counts = len(first.views), len(second.views), second.malformed
    expect(
        counts == (3, 1, []) and shown(turn["tool_calls"]) == [("plan", FITS)],
        f"requests and rejections: {counts}",
    )


def expect_passes(provider: Provider, calls: Sequence[Call], *arguments: str) -> Json:
    turn = provider.commit(*arguments, "Plan a trip.")
    is_whole = shown(turn["tool_calls"]) == [(call.name, call.input) for call in calls]
    expect(
        len(turn["attempts"]) == 1 and is_whole,
        f"{len(turn['attempts'])} requests gave {turn['tool_calls']}",
    )
    return turn


@trial()
def unchecked_lets_all_pass(rig: Rig) -> None:
    """With --unchecked a bad call, an unknown tool and an answer that breaks its schema all commit
    at once.
    """
    provider = Provider(
        rig, CHAT, wire.answer(CHAT, calls=[BAD, UNKNOWN]), wire.answer(CHAT, "In prose.")
    )
    turn = expect_passes(provider, [BAD, UNKNOWN], "--unchecked", *tools(rig, tool("plan", TRIP)))
    expect_passes(
        provider, [], "--unchecked", "--schema", rig.file("schema.json", TRIP), *results(turn)
    )


@trial()
def without_declared_tools_nothing_is_checked(rig: Rig) -> None:
    """A call commits where the conversation declares no tools."""
    expect_passes(Provider(rig, CHAT, wire.answer(CHAT, calls=[UNKNOWN])), [UNKNOWN])


def in_params(dialect: str, name: str, schema: Json) -> list[str]:
    declared = {
        ANTHROPIC: {"name": name, "input_schema": schema},
        CHAT: {"type": "function", "function": {"name": name, "parameters": schema}},
        RESPONSES: {"type": "function", "name": name, "parameters": schema},
        GEMINI: {"functionDeclarations": [{"name": name, "parametersJsonSchema": schema}]},
    }
    return ["--param", f"tools={json.dumps([declared[dialect]])}"]


@trial(*DIALECTS)
def a_tool_in_the_parameters_is_known(rig: Rig, dialect: str) -> None:
    """A call to a function that --param declares, in the dialect's own spelling, commits
    at once.
    """
    provider = Provider(rig, dialect, wire.answer(dialect, calls=[UNKNOWN, GOOD]))
    expect_passes(
        provider,
        [UNKNOWN, GOOD],
        *tools(rig, tool("plan", TRIP)),
        *in_params(dialect, "book", closed()),
    )


@trial()
def hosted_tools_pass(rig: Rig) -> None:
    """A search that the server ran, and a call to a provider's tool that has no schema, commit at
    once.
    """
    hosted = [
        {"type": "web_search_20250305", "name": "web_search"},
        {"type": "bash_20250124", "name": "bash"},
    ]
    blocks: list[Json] = [
        {
            "type": "server_tool_use",
            "id": "srvtoolu_1",
            "name": "web_search",
            "input": {"query": "Oslo"},
        },
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
        {"type": "tool_use", "id": "toolu_1", "name": "bash", "input": {"command": "ls"}},
    ]
    provider = Provider(rig, ANTHROPIC, wire.anthropic(blocks, "tool_use"))
    flags = [*tools(rig, tool("plan", TRIP)), "--param", f"tools={json.dumps(hosted)}"]
    expect_passes(provider, [Call("toolu_1", "bash", {"command": "ls"})], *flags)


ENVELOPES = {
    "tool_call": '<tool_call>\n{"name": "plan", "arguments": {"stops": []}}\n</tool_call>',
    "invoke": '<invoke name="plan">\n<parameter name="stops">[]</parameter>\n</invoke>',
}


def expect_astray(rig: Rig, dialect: str, text: str) -> None:
    provider, turn = correct(rig, dialect, text, [])
    expect(provider.last.holding("I will plan it."), "the model did not get its answer back")
    expect_goes_on(provider, turn)


@trial(*ENVELOPES)
def a_call_gone_astray_is_corrected(rig: Rig, envelope: str) -> None:
    """Text that ends in a declared tool's envelope is neither run nor shown; the model is asked
    again.
    """
    expect_astray(
        rig,
        CHAT if envelope == "tool_call" else ANTHROPIC,
        f"I will plan it.\n{ENVELOPES[envelope]}",
    )


@trial()
def talk_of_an_envelope_passes(rig: Rig) -> None:
    """An envelope in mid-text, or one that names no declared tool, is only text."""
    texts = (
        f"Qwen writes {ENVELOPES['tool_call']} for a call.",
        ENVELOPES["invoke"].replace('"plan"', '"book"'),
    )
    provider = Provider(rig, CHAT, *(wire.answer(CHAT, text) for text in texts))
    for text in texts:
        expect(
            expect_passes(provider, [], *tools(rig, tool("plan", TRIP)))["text"] == text,
            "the text was changed",
        )


def expect_answer_corrected(rig: Rig, dialect: str, text: str) -> str:
    """Gives what the model was told."""
    replies = (wire.answer(dialect, said) for said in (text, json.dumps(FITS), "Done."))
    provider = Provider(rig, dialect, *replies)
    turn = provider.commit("--schema", rig.file("schema.json", TRIP), "Plan a trip.")
    expect_corrections(turn, 1)
    expect(turn["text"] == json.dumps(FITS), f"the turn's text is {turn['text']!r}")
    expect(provider.last.holding(text), "the model did not get its answer back")
    said = feedback(provider)
    provider.commit("Thanks.")
    provider.expect_append_only()
    return said


@trial(ANTHROPIC, RESPONSES)
def an_answer_that_breaks_its_schema_is_corrected(rig: Rig, dialect: str) -> None:
    """The model is told the pointer, even of a rule that the server cannot take, and the text is
    the corrected one.
    """
    said = expect_answer_corrected(rig, dialect, json.dumps(BREAKS))
    expect(POINTER in said and ("maximum" in said or "365" in said), f"the model was told {said!r}")


@trial()
def prose_under_a_schema_is_corrected(rig: Rig) -> None:
    """An answer that is not JSON is corrected too."""
    expect_answer_corrected(rig, CHAT, "Go to Oslo for two days.")


@trial()
def a_call_is_not_held_to_the_output_schema(rig: Rig) -> None:
    """Under --schema, an answer that only calls a tool commits at once."""
    provider = Provider(rig, RESPONSES, wire.answer(RESPONSES, calls=[GOOD]))
    expect_passes(
        provider,
        [GOOD],
        *tools(rig, tool("plan", TRIP)),
        "--schema",
        rig.file("s", closed(sky=STRING)),
    )
