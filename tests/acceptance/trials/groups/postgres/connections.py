"""A server that is silent, full or shared through a pooler."""

import re
import subprocess
import threading

from support.dialects import CHAT
from support.rig import Reply, Request, Rig, complaint_of
from support.verdicts import expect
from trials.groups.postgres.database import Database, Relay
from trials.kit.history import names
from trials.kit.hosts import Host, client_host, play
from trials.kit.rules import fine, together
from trials.registry import trial


@trial()
def a_silent_server_ends_the_command(rig: Rig) -> None:
    """If the database goes silent before the commit, `send --history-timeout 2` ends within 20 s,
    and not with 0.
    """
    relay = Relay(rig, Database(rig))

    def rule(request: Request) -> Reply:
        relay.is_silent = True
        return fine(request)

    rig.serve(CHAT, rule)
    program = [str(rig.settle), "send", *rig.flags(), "--history-timeout", "2", "Hello."]
    done = subprocess.run(
        ["timeout", "-s", "KILL", "20", *program],
        input=b"",
        env=rig.env,
        capture_output=True,
        check=False,
    )
    expect(rig.seen, f"no request was sent: {complaint_of(done)}")
    expect(
        done.returncode not in (-9, 137),
        "with a timeout of 2 s, the command is still running after 20 s",
    )
    expect(done.returncode in (1, 2), f"the command ended with {done.returncode}")


@trial("kept-open", "dropped")
def a_silent_server_ends_many_turns(rig: Rig, connection: str) -> None:
    """With a timeout of 2 s, 16 turns on one client whose database goes silent all end within 25 s,
    uncommitted.
    """
    relay = Relay(rig, Database(rig))

    def rule(request: Request) -> Reply:
        with relay.lock:
            if not relay.is_silent and connection == "dropped":
                relay.drop()
            relay.is_silent = True
        return fine(request)

    rig.serve(CHAT, together(16, rule))
    turns = play(
        rig, client_host(rig, "plain", history=rig.history, history_ms=2000, turns=16), seconds=25
    )
    expect(len(rig.seen) == 16, f"{len(rig.seen)} requests were sent")
    expect([turn["is_committed"] for turn in turns] == [False] * 16, f"the turns ended as {turns}")


@trial()
def too_many_connections_is_waited_out(rig: Rig) -> None:
    """A command that is rejected for "too many connections" at open goes on when there is room, 3 s
    later.
    """
    database = Database(rig)
    rig.load(
        [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Fine."}],
        "anthropic",
    )
    database.execute(f"ALTER ROLE {database.name} CONNECTION LIMIT 0")
    relief = threading.Timer(
        3, database.execute, [f"ALTER ROLE {database.name} CONNECTION LIMIT -1"]
    )
    relief.start()
    rig.callback(relief.join)
    expect(names(rig) == ["main"], "the conversation is not listed")


@trial()
def no_setting_outlasts_a_transaction(rig: Rig) -> None:
    """Between settle's transactions, whoever gets its database session from a pooler finds no
    setting changed.
    """
    relay = Relay(rig, Database(rig))
    rig.serve(CHAT, fine)
    host = Host(rig)
    host.commit("First.")
    host.commit("Second.")
    replies = relay.borrow("SELECT '<<' || name || '>>' FROM pg_settings WHERE source = 'session'")
    expect(all(b"SELECT " in reply for reply in replies), f"the session cannot be used: {replies}")
    changed = [name.decode() for reply in replies for name in re.findall(rb"<<(\w+)>>", reply)]
    expect(not changed, f"the session is left with {changed}")
