"""What a compaction binds, and when it commits."""

from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.room.window import WINDOW, answered, facts, window
from trials.kit.requests import holds, is_summary, model_of, tokens
from trials.kit.talk import PROMPT, Talk, exchanges, is_as_it_was, load, only_for, reject
from trials.kit.wire import SIGNATURE, answer, error
from trials.registry import trial


@trial()
def compaction_commits_only_with_an_answer(rig: Rig) -> None:
    """A turn that fails after its summary leaves the next request as it was."""
    talk = Talk(rig, "openai-chat")
    load(talk, exchanges(30, 1000))
    overflow = window(talk, words="the input length exceeds the context length")
    locked = error(401, "Incorrect API key provided.", "invalid_api_key")
    talk.judge = lambda request: overflow(request) or (None if is_summary(request) else locked)
    turn = talk.fail(PROMPT)
    expect(turn.summaries, "no summary was asked for")
    is_as_it_was(talk, turn)


@trial()
def unused_summary_is_wasted(rig: Rig) -> None:
    """A part of a summary that nothing was built on is not journalled as kept."""
    talk = Talk(rig, "openai-chat")
    load(talk, exchanges(30, 1000))
    parts: list[str] = []

    def judge(request: Request) -> Reply | None:
        if (rejection := window(talk, WINDOW // 2 if parts else WINDOW)(request)) or not is_summary(
            request
        ):
            return rejection
        parts.append(f"ZZ-part-{len(parts)}.")
        return answer("openai-chat", parts[-1], tokens=(tokens(request), 5))

    talk.judge = judge
    turn = talk.commit(PROMPT)
    given = [
        attempt
        for attempt in turn.json["attempts"]
        if attempt["is_summary"] and not attempt.get("error")
    ]
    for part, attempt in zip(parts, given, strict=True):
        is_used = any(holds(request, part) for request in answered(turn))
        expect(
            attempt["is_kept"] == is_used,
            f"attempt {attempt['number']} has is_kept {attempt['is_kept']}",
        )


@trial()
def compaction_on_a_fallback_binds_only_it(rig: Rig) -> None:
    """After a small fallback has compacted, the first model still gets the whole conversation."""
    talk = Talk(rig, "openai-chat", "big")
    load(talk, exchanges(30, 1000))
    talk.script = [error(529, "Overloaded", kind="overloaded_error")] * 2
    talk.judge = only_for("small", window(talk))
    turn = talk.commit("--fallback-model", "small", PROMPT)
    expect(model_of(turn.last) == "small" and turn.summaries, "the fallback did not compact")
    talk.commit("And now?", model="small").takes(1)
    later = talk.commit("--fallback-model", "small", "Go on.")
    expect(model_of(later.last) == "big", "the next turn was not the first model's")
    expect(
        facts([later.last]) == set(range(30)),
        f"the first model got {len(facts([later.last]))} turns of 30",
    )


@trial()
def reasoning_repair_binds_its_origin(rig: Rig) -> None:
    """One provider's rejection of its signature leaves another's reasoning in place."""
    talk = Talk(rig, "anthropic", "first")
    talk.store(talk.says("One.", "ZZ-first-thought"), "Hello.")
    rig.dialect, rig.model = "gemini", "second"
    talk.store(talk.says("Two.", "ZZ-second-thought"), "And you?")
    talk.judge = reject(SIGNATURE, words="Corrupted thought signature.")
    turn = talk.commit(PROMPT)
    rig.dialect, rig.model, talk.judge = "anthropic", "first", lambda request: None
    talk.commit("Back to you.").sends({"its own reasoning": "ZZ-first-thought"})
    turn.reports("reasoning")
