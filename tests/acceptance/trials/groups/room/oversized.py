"""A result or a prompt that cannot fit."""

from support.rig import Rig
from support.verdicts import expect
from trials.groups.room.window import CLAUDE, WINDOW, fill, window
from trials.kit.requests import tokens
from trials.kit.talk import PROMPT, Talk, exchanges, keeps_its_own, load, prose
from trials.registry import trial


@trial()
def dense_result(rig: Rig) -> None:
    """A result far denser in tokens than the prose before it is clipped to fit."""
    talk = Talk(rig, "openai-chat")
    talk.count = lambda request: (
        tokens(request) + sum(map(request.raw.count, "0123456789")) * 3 // 4
    )
    [call] = talk.store(talk.calls("jam"), *talk.setup(), "--system", prose(7000), "ZZ-prompt")
    talk.judge = window(talk)
    turn = talk.commit(*talk.result(call, "ZZ-start " + "1234567890123456789 " * 20_000 + "ZZ-end"))
    turn.sends({"the prompt": "ZZ-prompt", "the result's start": "ZZ-start", "its end": "ZZ-end"})
    turn.reports("clipped")
    expect(not talk.commit("Go on.").faults, "the next turn was rejected")


@trial()
def huge_result_and_no_numbers(rig: Rig) -> None:
    """A result of 150 windows does not block the turn, though the overflow has no numbers."""
    talk = Talk(rig, "openai-chat")
    [call] = talk.store(talk.calls("jam"), *talk.setup(), "ZZ-prompt")
    talk.judge = window(talk, 8000, "the input length exceeds the context length")
    turn = talk.commit(*talk.result(call, prose(1_200_000)))
    turn.sends({"the prompt": "ZZ-prompt"})
    turn.reports_any("clipped", "withheld", maybe=["summarised"])
    talk.commit("Go on.")


@trial()
def stored_prompt_past_the_window(rig: Rig) -> None:
    """An imported prompt that cannot fit does not keep a new one from being sent."""
    talk = Talk(rig, "anthropic")
    load(talk, [*exchanges(1, 200), {"role": "user", "content": prose(2 * WINDOW)}])
    talk.judge = window(talk, words=CLAUDE)
    turn = talk.commit(PROMPT)
    keeps_its_own(turn)
    turn.reports_any("clipped", "summarised", "dropped")


@trial()
def new_prompt_past_the_window(rig: Rig) -> None:
    """A new prompt that cannot fit fails the turn: it is not clipped, and no summary is
    paid for.
    """
    talk = Talk(rig, "openai-chat")
    fill(talk, 0.2)
    before = rig.log()["messages"]
    talk.judge = window(talk)
    turn = talk.fail("-", stdin=prose(2 * WINDOW))
    expect(
        turn.json["error"]["kind"] == "overflow" and not turn.summaries,
        f"it failed by {turn.faults}",
    )
    expect(rig.log()["messages"] == before, "the conversation has changed")


@trial()
def compact_covers_all_if_it_must(rig: Rig) -> None:
    """`compact` frees a conversation that is nothing but one prompt past the window."""
    talk = Talk(rig, "openai-chat")
    load(talk, [{"role": "user", "content": prose(2 * WINDOW)}])
    talk.judge = window(talk)
    talk.commit(verb="compact")
    talk.commit(PROMPT).takes(1)
