"""Token limits, for a request and for a turn."""

from collections.abc import Sequence

from support.dialects import ANTHROPIC, CHAT, DIALECTS
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.kit import wire
from trials.kit.history import export
from trials.kit.strict.provider import Provider
from trials.kit.tools import tool, tools
from trials.kit.wire import Call
from trials.registry import trial


def spend_the_limit(provider: Provider, with_call: bool) -> Reply:
    number = len(provider.views)
    calls = [Call(f"call_{number}", "screenshot", {})] if with_call else []
    text = f"Piece {number} of a long answer. "
    return wire.answer(
        provider.dialect, text, calls, is_cut=True, tokens=(9, provider.last.limit or 10**6)
    )


def expect_within(budget: int, limits: Sequence[int | None]) -> None:
    expect(limits and all(limits), f"a request has no token limit: {limits}")
    expect(sum(filter(None, limits)) <= budget, f"limits of {limits} let the turn pass {budget}")


@trial(*DIALECTS)
def the_budget_holds_over_raises(rig: Rig, dialect: str) -> None:
    """Answers that each use their whole limit never add up to more than --max-turn-tokens, and the
    turn fails.
    """
    provider: Provider = Provider(rig, dialect, lambda _: spend_the_limit(provider, with_call=True))
    limits = ["--max-tokens", "1000", "--max-turn-tokens", "7000"]
    turn = provider.send(*limits, *tools(rig, tool("screenshot")), "Write it.")
    expect_within(7000, [view.limit for view in provider.views])
    expect(
        turn["outcome"] == "discarded" and len(rig.seen) > 1,
        f"{turn['outcome']} after {len(rig.seen)} request(s)",
    )


@trial(ANTHROPIC, CHAT)
def the_budget_caps_the_default_limit(rig: Rig, dialect: str) -> None:
    """With no --max-tokens the first request already has a limit within the budget, and a short
    answer commits.
    """
    provider = Provider(rig, dialect)
    provider.commit("--max-turn-tokens", "3000", "Write it.")
    expect_within(3000, [provider.last.limit])


@trial()
def claude_has_a_higher_default_limit_at_its_own_api(rig: Rig) -> None:
    """The limit is 64,000 at Anthropic's own API, and 32,000 at another server."""
    own = export(rig, "--model", "claude-opus-5-6", "Hello")
    other = export(rig, "--model", "glm-5", "--url", "http://127.0.0.1:9/anthropic", "Hello")
    expect(
        (own["max_tokens"], other["max_tokens"]) == (64000, 32000),
        f"{own['max_tokens']} and {other['max_tokens']}",
    )
