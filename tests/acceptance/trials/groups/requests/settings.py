"""Settings are said once, for any model."""

import json

from support.dialects import ANTHROPIC, DIALECTS, RESPONSES, Json
from support.rig import Rig
from support.verdicts import expect
from trials.groups.requests.samples import LOOKS, NEXT
from trials.kit import wire
from trials.kit.strict.provider import MODELS, Provider
from trials.kit.strict.view import FAMILIES, View
from trials.kit.tools import STRING, closed, results, tool, tools
from trials.kit.wire import OVERLOADED
from trials.registry import trial

VERDICT = closed(verdict=STRING, is_sure={"type": "boolean"})
FITTING = '{"verdict": "rain", "is_sure": true}'


def expect_efforts(rig: Rig, dialect: str, model: str) -> None:
    provider, family, sent = Provider(rig, dialect, model=model), FAMILIES[model], {}
    for effort in ("none", "low", "medium", "high"):
        provider.commit("--conversation", effort, "--effort", effort, "Think.")
        sent[effort] = provider.last.effort or (None if family.thinks else "none")
    least, *levels = sent.values()
    budgets = [level for level in levels if isinstance(level, int)]
    is_graded = levels == ["low", "medium", "high"] or (
        len(set(budgets)) == 3 and budgets == sorted(budgets)
    )
    is_low = least == "low" or (isinstance(least, int) and least <= min(budgets, default=1024))
    expect(
        is_graded and (least == "none" if family.can_stop else is_low),
        f"{model} was asked for {sent}",
    )


@trial(*map(" ".join, MODELS.items()), "anthropic claude-opus-5-6", "anthropic claude-haiku-4-5")
def effort(rig: Rig, target: str) -> None:
    """Each effort is spelt as the model takes it; `none` is no thinking, or else the least that it
    allows.
    """
    expect_efforts(rig, *target.split())


@trial(*DIALECTS)
def tool_choice(rig: Rig, dialect: str) -> None:
    """Each tool choice reaches the model, and is gone in the next turn."""
    for choice, wanted in {
        "auto": (False, {"screenshot", "download"}),
        "none": (False, set()),
        "required": (True, {"screenshot", "download"}),
        "download": (True, {"download"}),
    }.items():
        first = wire.answer(dialect, "Well.", LOOKS[1:] if wanted[0] else ())
        provider = Provider(rig, dialect, first, wire.answer(dialect, "Done."))
        declared = tools(rig, tool("screenshot"), tool("download"))
        turn = provider.commit(
            "--conversation", choice, *declared, "--tool-choice", choice, "Look."
        )
        expect(provider.last.choice() == wanted, f"{choice} was sent as {provider.last.choice()}")
        provider.commit("--conversation", choice, *results(turn), "Go on.")
        expect(
            provider.last.choice() == (False, {"screenshot", "download"}),
            f"{choice} outlived its turn",
        )


@trial()
def tool_choice_for_a_model_that_cannot_be_forced(rig: Rig) -> None:
    """`required` still brings a call from a model whose API rejects to force one."""
    provider = Provider(
        rig, ANTHROPIC, wire.answer(ANTHROPIC, calls=LOOKS[:1]), model="claude-opus-5-6"
    )
    turn = provider.commit(*tools(rig, tool("screenshot")), "--tool-choice", "required", "Look.")
    expect(
        [call["name"] for call in turn["tool_calls"]] == ["screenshot"],
        f"calls: {turn['tool_calls']}",
    )


def expect_schema(view: View, schema: Json) -> None:
    sent = view.schema or {}
    is_same = set(sent.get("properties", ())) == set(schema["properties"])
    expect(
        is_same and set(sent.get("required", ())) >= set(schema["required"]),
        f"the schema sent is {view.schema}",
    )


@trial(*DIALECTS)
def output_schema(rig: Rig, dialect: str) -> None:
    """The schema reaches the model in the dialect's own member, and neither binds nor is sent in
    the next turn.
    """
    provider = Provider(
        rig, dialect, wire.answer(dialect, FITTING), wire.answer(dialect, "In prose.")
    )
    turn = provider.commit("--schema", rig.file("schema.json", VERDICT), "Rain?")
    expect_schema(provider.last, VERDICT)
    expect(json.loads(turn["text"]) == json.loads(FITTING), f"text: {turn['text']}")
    expect(
        provider.commit("Why?")["text"] == "In prose." and not provider.last.schema,
        "the schema outlived its turn",
    )


@trial(ANTHROPIC, RESPONSES)
def output_schema_beyond_the_strict_subset(rig: Rig, dialect: str) -> None:
    """A schema with an open object and a bound, which a strict grammar rejects, still gets its
    answer.
    """
    schema = {
        "type": "object",
        "properties": {"days": {"type": "integer", "maximum": 9}},
        "required": ["days"],
    }
    provider = Provider(rig, dialect, wire.answer(dialect, '{"days": 3}'))
    provider.commit("--schema", rig.file("schema.json", schema), "How long?")
    expect_schema(provider.last, schema)


def fall_back_with_settings(rig: Rig, dialect: str, other: str) -> None:
    first = Provider(rig, dialect, OVERLOADED)
    second = Provider(rig, other, wire.answer(other, calls=LOOKS[1:]), wire.answer(other, FITTING))
    common = [*second.as_fallback(), "--effort", "low"]
    declared = tools(rig, tool("screenshot"), tool("download"))
    turn = first.commit(*common, *declared, "--tool-choice", "download", "Look.")
    first.commit(*common, *results(turn), "--schema", rig.file("schema.json", VERDICT))
    expect(not second.malformed, f"{other} would reject the request: {second.malformed[:1]}")
    expect(
        second.views[0].choice() == (True, {"download"}),
        f"the fallback's choice is {second.views[0].choice()}",
    )
    expect_schema(second.last, VERDICT)
    is_low = all(view.effort == "low" or isinstance(view.effort, int) for view in second.views)
    expect(is_low, f"the fallback's effort is {second.last.effort}")


@trial(*DIALECTS)
def settings_survive_a_fallback(rig: Rig, dialect: str) -> None:
    """Effort, tool choice and schema reach a fallback of another dialect, in its own spelling."""
    fall_back_with_settings(rig, dialect, NEXT[dialect])
