"""Deleting, rewinding, renaming, and importing an export."""

import json

from support.dialects import CHAT, DIALECTS
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.kit.history import names, prompts, stored_bytes
from trials.kit.rules import fine
from trials.kit.wire import Call, answer, error
from trials.registry import trial


@trial("answer", "fault", "fault-then-answer")
def a_deleted_conversation_stays_deleted(rig: Rig, ending: str) -> None:
    """However a turn ends whose conversation was deleted under it, neither that nor the prompt
    comes back.
    """
    deletions: list[int] = []

    def rule(request: Request) -> Reply:
        if len(rig.seen) != 2:
            return fine(request)
        deletions.append(rig.run("delete", "--history", rig.history, "main").returncode)
        return {"fault": error(401, "Bad key."), "fault-then-answer": error(500, "Oops.")}.get(
            ending, fine(request)
        )

    rig.serve(CHAT, rule)
    rig.commit("Hello.")
    done = rig.run("send", *rig.flags(), "These are private words.")
    expect(deletions == [0], f"the delete ended with {deletions}")
    expect(done.returncode in (1, 2), f"the turn ended with {done.returncode}")
    expect(not names(rig), "the conversation is back")
    expect(b"private words" not in stored_bytes(rig), "the prompt is in the file")


@trial()
def rewind_keeps_the_journal(rig: Rig) -> None:
    """Rewinding four turns to two leaves the journal and its tokens, a fork whole, and a way on
    from turn two.
    """
    rig.serve(CHAT, fine)
    for number in (1, 2, 3, 4):
        rig.commit(f"Prompt {number}.")
    rig.on_history("fork", "whole")
    before = rig.log()
    rig.on_history("rewind", "--turns", "2")
    after = rig.log()
    expect(prompts(rig) == ["Prompt 1.", "Prompt 2."], f"the conversation has {prompts(rig)}")
    times = [[attempt["time_ms"] for attempt in each["attempts"]] for each in (before, after)]
    totals = [
        sum(part["output"] or 0 for part in each["usage"].values()) for each in (before, after)
    ]
    expect(
        times[1][:4] == times[0] and totals[1] == totals[0], "the journal lost entries or tokens"
    )
    rig.commit("Prompt 5.")
    sent = [number for number in range(1, 6) if f"Prompt {number}." in rig.seen[-1].raw]
    expect(sent == [1, 2, 5], f"the next request has the prompts {sent}")
    expect(
        prompts(rig, "whole") == [f"Prompt {number}." for number in (1, 2, 3, 4)],
        "the fork changed",
    )


@trial()
def rename_moves_everything(rig: Rig) -> None:
    """A renamed conversation has its messages and journal under the new name alone, and cannot take
    another's.
    """
    rig.serve(CHAT, fine)
    rig.commit("First.")
    rig.commit("--conversation", "taken", "Another.")
    before = rig.log()
    rig.on_history("rename", "kjøkken")
    expect(names(rig) == ["kjøkken", "taken"], f"the conversations are {names(rig)}")
    after = rig.log("kjøkken")
    expect(
        all(before[part] == after[part] for part in ("messages", "attempts", "usage")),
        "its content changed",
    )
    done = rig.run("rename", "--history", rig.history, "--conversation", "kjøkken", "taken")
    expect(
        done.returncode in (1, 2) and prompts(rig, "taken") == ["Another."],
        "it took a name that was in use",
    )
    rig.commit("--conversation", "kjøkken", "Second.")
    rig.commit("Afresh.")
    expect(
        prompts(rig, "kjøkken") == ["First.", "Second."] and prompts(rig) == ["Afresh."],
        "the two names are mixed",
    )


@trial(*DIALECTS)
def deep_arguments_round_trip(rig: Rig, dialect: str) -> None:
    """Arguments nested as deep as a commit allows come back whole from importing their
    own export.
    """
    depths = (250, 253, 256)
    calls = [
        Call("c1", "dig", json.loads('{"deeper":' * depth + "1" + "}" * depth)) for depth in depths
    ]
    rig.serve(
        CHAT,
        lambda request: answer(CHAT, calls=[calls[depths.index(int(request.path.split("/")[1]))]]),
    )
    server, shape = rig.url, ["--dialect", dialect, "--model", "mock"]
    for depth in depths:
        rig.url = f"{server}/{depth}"
        if rig.send("--conversation", f"deep-{depth}", "Dig.")["outcome"] != "committed":
            expect(depth > depths[0], f"arguments {depth} deep do not commit")
            continue
        exported = rig.file(
            "export.json",
            rig.on_history("export", "--conversation", f"deep-{depth}", *shape, "Go on."),
        )
        rig.on_history("import", "--conversation", f"copy-{depth}", *shape, exported)
        again = rig.on_history("export", "--conversation", f"copy-{depth}", *shape)
        expect(
            again.count("deeper") == depth, f"of {depth} levels, {again.count('deeper')} came back"
        )
