"""The loop does not wait for the disk."""

import json
import subprocess

from support.dialects import CHAT
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.kit.history import names
from trials.kit.hosts import client_host, expect_commits, play, slow_syncs
from trials.kit.rules import beside_a_steady_turn, fine, together
from trials.registry import trial


@trial(alone=True)
def turns_share_syncs(rig: Rig) -> None:
    """With syncs of 50 ms, 300 turns that are answered together on one client all commit in at most
    60 syncs.
    """
    env, syncs = slow_syncs(rig, 50)

    def rule(request: Request) -> Reply:
        syncs.touch()
        return fine(request)

    rig.serve(CHAT, together(300, rule))
    rig.env |= env
    expect_commits(play(rig, client_host(rig, "plain", history=rig.history, turns=300)), 300)
    count = syncs.read_text().split().count("sync")
    expect(len(names(rig)) == 300, "not every conversation is in the history")
    expect(1 <= count <= 60, f"300 commits took {count} syncs")


@trial(alone=True)
def deltas_arrive_during_a_sync(rig: Rig) -> None:
    """While one turn's commit spends 1 s in a sync, another turn's deltas go on, and the first is
    not yet done.
    """
    env, syncs = slow_syncs(rig, 1000)
    record = rig.home / "record"  # the host's output; under its second name, the syncs' log too

    def is_over(seconds: float) -> bool:
        if "synced" in record.read_text():
            syncs.unlink(missing_ok=True)
            return True
        if not syncs.exists():
            syncs.hardlink_to(record)
        return False

    rig.serve(CHAT, beside_a_steady_turn(is_over))
    program = client_host(rig, "show-deltas", history=rig.history, turns=2)
    with record.open("ab") as output:
        subprocess.run(program, env=rig.env | env, stdout=output, check=True, timeout=50)
    lines = record.read_text().splitlines()
    expect_commits([json.loads(line) for line in lines if line.startswith("{")], 2)
    first_end = [line.startswith("{") for line in lines].index(True)
    expect("synced" in lines[:first_end], "a commit was reported before any sync had ended")
    count = lines[lines.index("sync") : lines.index("synced")].count("delta")
    expect(count >= 5, f"of about 50 deltas that were sent during the sync, {count} arrived in it")
