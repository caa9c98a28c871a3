"""What a host's callbacks may do."""

from support.dialects import CHAT
from support.rig import Rig
from support.verdicts import expect
from trials.groups.transport.http2 import Http2Server
from trials.kit.hosts import client_host, expect_commits, play
from trials.kit.rules import beside_a_steady_turn, fine, together
from trials.registry import trial


@trial()
def freeing_a_client_returns(rig: Rig) -> None:
    """settle_client_free() returns although each `done` callback starts another turn."""
    rig.serve(CHAT, fine)
    play(rig, client_host(rig, "restart", turns=3), seconds=30)


@trial("http-1.1", "http-2")
def an_event_callback_may_free_other_turns(rig: Rig, protocol: str) -> None:
    """Where the first of three turns to show text frees the others, it commits, and the host does
    not crash.
    """
    if protocol == "http-2":
        trust = {"ca": Http2Server(rig).certificate}
    else:
        rig.serve(CHAT, together(3, fine))
        trust = {}
    program = client_host(rig, "free-others", turns=3, rounds=5, **trust)
    # Spoil what is freed.
    rig.env |= {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    expect_commits(play(rig, program), 5)


@trial("done", "event", alone=True)
def a_slow_callback_is_no_stall(rig: Rig, callback: str) -> None:
    """A callback that blocks for twice the stall timeout gives no fault to turns whose servers kept
    sending.
    """
    # A loop that judges too early is now and then saved by the order of its events.
    for _ in range(3):
        rig.serve(CHAT, beside_a_steady_turn(lambda seconds: seconds > 2.5))
        turns = play(
            rig,
            client_host(
                rig, f"block-in-{callback}", turns=2, stall_ms=1000, block_s=2, backoff_ms=10
            ),
        )
        expect_commits(turns, 2)
        faults = [turn["faults"] for turn in turns]
        expect(not any(faults), f"the turns had the faults {faults}")
