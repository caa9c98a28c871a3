"""When a turn tries again, and when it falls back."""

import time
from dataclasses import replace

from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.kit.requests import limit_of, model_of
from trials.kit.talk import (
    NONSENSE,
    PROMPT,
    Judge,
    Talk,
    Turn,
    always,
    decisions,
    exchanges,
    load,
    only_for,
)
from trials.kit.wire import Call, answer, error
from trials.registry import trial

FALLBACK = ("--fallback-model", "second")


def models(turn: Turn) -> list[str]:
    return [model_of(request) for request in turn.requests]


def cut_call(dialect: str) -> Judge:
    """A call that runs to whatever limit is sent."""
    call = Call("call_1", "read_page", {})
    return lambda request: answer(dialect, calls=[call], is_cut=True, tokens=(9, limit_of(request)))


@trial()
def told_not_to_retry(rig: Rig) -> None:
    """A 500 with `x-should-retry: false` is not sent again."""
    talk = Talk(rig, "anthropic")
    talk.judge = always(
        replace(error(500, NONSENSE, kind="api_error"), headers={"x-should-retry": "false"})
    )
    talk.fail(PROMPT).takes(1)


@trial()
def told_to_retry(rig: Rig) -> None:
    """A 400 with `x-should-retry: true` is sent again as it was, even with nothing stored."""
    talk = Talk(rig, "openai-chat")
    talk.script = [replace(error(400, NONSENSE), headers={"x-should-retry": "true"})] * 2
    turn = talk.commit(PROMPT)
    expect(
        [request.body for request in turn.requests] == [turn.last.body] * 3,
        "not the same request three times",
    )


@trial()
def spent_allowance_is_quota(rig: Rig) -> None:
    """A spent allowance that comes as a 403 is `quota`, and goes to the fallback."""
    talk = Talk(rig, "openai-chat", "first")
    words = (
        "You've reached your usage limit for this billing cycle. "
        "Your quota will be refreshed in the next cycle."
    )
    talk.judge = only_for("first", always(error(403, words, kind="permission_error")))
    turn = talk.commit(*FALLBACK, PROMPT)
    expect(
        (turn.faults, models(turn)) == (["quota"], ["first", "second"]),
        f"{turn.faults} from {models(turn)}",
    )


@trial()
def asked_wait_is_a_floor(rig: Rig) -> None:
    """Each wait is at least what the server asked for, and jitter goes on top."""
    talk = Talk(rig, "openai-chat")
    talk.script = [
        replace(error(429, "Slow down.", kind="rate_limit_error"), headers={"retry-after-ms": "90"})
    ] * 6
    start = time.monotonic()
    turn = talk.commit("--max-backoffs", "6", PROMPT)
    waits = [attempt["decision"]["wait_ms"] for attempt in turn.json["attempts"][:6]]
    expect(min(waits) >= 90 and time.monotonic() - start >= 0.5, f"the waits are {waits}")
    expect(max(waits) > 90, "no wait has jitter")


@trial("openai-chat", "gemini")
def max_tokens_falls_back(rig: Rig, dialect: str) -> None:
    """With the budget for raising spent, the fallback is asked."""
    talk = Talk(rig, dialect, "first")
    talk.judge = only_for("first", cut_call(dialect))
    turn = talk.commit(*talk.setup(), "--max-tokens", "100", *FALLBACK, PROMPT)
    expect(
        decisions(turn) == ["raise", "raise", "fallback"], f"the decisions are {decisions(turn)}"
    )


@trial()
def overflow_falls_back(rig: Rig) -> None:
    """An overflow with nothing to compact goes to the fallback."""
    talk = Talk(rig, "openai-chat", "first")
    words = (
        "Request too large for model `first` in organization `org_1` service tier `on_demand` on "
        "tokens per "
        "minute (TPM): Limit 8000, Requested 10400, please reduce your message size and try again."
    )
    talk.judge = only_for("first", always(error(413, words, "rate_limit_exceeded", "tokens")))
    turn = talk.commit(*FALLBACK, PROMPT)
    expect(models(turn) == ["first", "second"], f"the models asked are {models(turn)}")


@trial()
def limit_that_cut_is_not_sent_again(rig: Rig) -> None:
    """When the server's maximum is a limit that has already cut the answer, the turn does not send
    it again.
    """
    talk = Talk(rig, "anthropic")

    def judge(request: Request) -> Reply | None:
        words = (
            f"max_tokens: {limit_of(request)} > 128000, "
            "which is the maximum allowed number of output tokens"
        )
        return error(400, words) if limit_of(request) > 128_000 else cut_call("anthropic")(request)

    talk.judge = judge
    limits = [
        limit_of(request)
        for request in talk.fail(*talk.setup(), "--max-tokens", "32000", PROMPT).requests
    ]
    expect(limits.count(128_000) == 1, f"the limits are {limits}")


@trial("auth", "billing")
def no_fallback_for(rig: Rig, fault: str) -> None:
    """A bad key or an empty balance fails at once, with a history to repair and a
    fallback to ask.
    """
    talk = Talk(rig, "anthropic")
    load(talk, exchanges(3, 100))
    broke = error(400, "Your credit balance is too low to access the Anthropic API.")
    talk.judge = always(
        error(401, "invalid x-api-key", kind="authentication_error") if fault == "auth" else broke
    )
    turn = talk.fail(*FALLBACK, PROMPT)
    expect(turn.faults == [fault], f"the faults are {turn.faults}")


@trial()
def first_model_gets_one_request(rig: Rig) -> None:
    """Just after a fallback answered, the first model gets one request; once it has answered, its
    whole backoff.
    """
    talk = Talk(rig, "openai-chat", "first")
    broken = error(500, "Internal server error.", kind="server_error")
    talk.judge = only_for("first", always(broken))
    talk.commit(*FALLBACK, "One.").takes(6)
    turn = talk.commit(*FALLBACK, "Two.")
    expect(models(turn) == ["first", "second"], f"the models asked are {models(turn)}")
    talk.judge = lambda request: None
    expect(
        models(talk.commit(*FALLBACK, "Three.")) == ["first"], "the first model was not asked again"
    )
    talk.script = [broken] * 2
    expect(
        models(talk.commit(*FALLBACK, "Four.")) == ["first"] * 3,
        "the first model did not get its backoff again",
    )
