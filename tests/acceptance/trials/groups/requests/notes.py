"""The host's notes to a model."""

import re
from typing import Any

from support.dialects import ANTHROPIC, DIALECTS
from support.rig import Rig
from support.verdicts import expect
from trials.groups.requests.samples import LOOKS
from trials.kit import wire
from trials.kit.strict.provider import Provider
from trials.kit.strict.view import Part
from trials.kit.tools import results, tool, tools
from trials.registry import trial

NOTE = "The file a.c changed on disk."


@trial(*DIALECTS)
def a_note_is_sent_and_kept(rig: Rig, dialect: str) -> None:
    """A note goes with a prompt or with results, in a well-formed place, and stays there."""
    provider = Provider(
        rig, dialect, wire.answer(dialect, calls=LOOKS), wire.answer(dialect, "Done.")
    )
    turn = provider.commit(
        *tools(rig, tool("screenshot"), tool("download")), "--note", NOTE, "Look."
    )
    expect(provider.last.holding(NOTE), "the note was not sent with the prompt")
    provider.commit(*results(turn), "--note", "Little time is left.")
    expect(provider.last.holding("Little time is left."), "the note was not sent with the results")
    provider.commit("Go on.")
    for note in (NOTE, "Little time is left."):
        expect(
            [part.role for part in provider.last.holding(note)] in (["user"], ["system"]),
            f"not sent once: {note}",
        )
    provider.expect_append_only()


@trial()
def a_note_is_not_the_users(rig: Rig) -> None:
    """The log, or else the request, tells a note from a prompt by more than its words."""
    provider = Provider(rig, ANTHROPIC)
    provider.commit("--note", NOTE, "Look.")

    def marks(text: str) -> list[Any]:
        found = [
            (m, block)
            for m in rig.log()["messages"]
            for block in m["blocks"]
            if text in block.get("text", "")
        ]
        expect(len(found) == 1, f"the log has {text!r} {len(found)} times")
        kept = [
            (name, value)
            for members in found[0]
            for name, value in members.items()
            if type(value) in (str, bool)
        ]
        return [(name, value) for name, value in kept if not re.search("^(text|id)$|time", name)]

    is_marked_on_the_wire = provider.last.holding(NOTE) != [Part("user", "text", NOTE)]
    expect(
        marks(NOTE) != marks("Look.") or is_marked_on_the_wire,
        "the note looks like the user's own words",
    )
