"""Connections, and the waits between attempts."""

import socket
from dataclasses import replace
from urllib.parse import urlsplit

from support.dialects import CHAT
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.transport.http2 import Http2Server
from trials.kit.history import names
from trials.kit.hosts import client_host, expect_commits, play
from trials.kit.rules import fine
from trials.kit.wire import error
from trials.registry import trial


@trial("in-mid-answer", "between-turns")
def a_silent_connection_is_left(rig: Rig, when: str) -> None:
    """An HTTP/2 connection that goes silent costs one stall, and neither that turn nor the next
    uses it again.
    """
    server = Http2Server(
        rig, *(["start-then-silence"] if when == "in-mid-answer" else ["answer", "silence"])
    )
    turns = play(
        rig,
        client_host(rig, "plain", ca=server.certificate, rounds=3, stall_ms=2000, backoff_ms=10),
    )
    server.stop()
    expect_commits(turns, 3)
    faults = [turn["faults"] for turn in turns]
    expect(sum(map(len, faults)) <= 1, f"the three turns had the faults {faults}")


@trial("HTTP_1_1_REQUIRED", "REFUSED_STREAM")
def a_stream_that_was_not_begun_costs_no_wait(rig: Rig, code: str) -> None:
    """After a reset that promises that nothing was done, the turn commits with no backoff."""
    server = Http2Server(rig, *([code] * 50 if code == "HTTP_1_1_REQUIRED" else ["answer", code]))
    turns = play(rig, client_host(rig, "plain", ca=server.certificate, rounds=2, backoff_ms=50))
    server.stop()
    expect_commits(turns, 2)
    expect(
        not any(turn["wait_ms"] for turn in turns),
        f"the turns waited {[turn['wait_ms'] for turn in turns]} ms",
    )


@trial(alone=True)
def hanging_connects_do_not_queue(rig: Rig) -> None:
    """Where no TLS handshake is answered, 20 turns all end as `connect` within five times the
    connect timeout.
    """
    listener = rig.enter_context(socket.create_server(("127.0.0.1", 0), backlog=200))
    rig.url = f"https://127.0.0.1:{listener.getsockname()[1]}"
    turns = play(rig, client_host(rig, "plain", turns=20, connect_ms=1000, backoffs=0))
    expect([turn["faults"] for turn in turns] == [["connect"]] * 20, f"the turns ended as {turns}")
    expect(
        turns[-1]["ms"] < 5000,
        f"with a connect timeout of 1 s, the last turn ended after {turns[-1]['ms']} ms",
    )


@trial()
def a_child_inherits_no_connection(rig: Rig) -> None:
    """A program that the host runs during a turn, or at its commit, has no socket to the server."""
    rig.serve(CHAT, fine)
    *children, turn = play(rig, client_host(rig, "spawn"))
    expect_commits([turn], 1)
    expect(len(children) >= 2, "the host ran too few children")
    expect(
        not any(urlsplit(rig.url).port in child["peers"] for child in children),
        "a child has the connection",
    )


@trial("retry-after", "retry-after-ms")
def an_asked_wait_gets_jitter(rig: Rig, header: str) -> None:
    """Turns that are all asked to wait 1 s wait at least that, at most the backoff base more, and
    not all alike.
    """

    def rule(request: Request) -> Reply:
        if sum(earlier.raw == request.raw for earlier in rig.seen) > 1:
            return fine(request)
        wait = {header: "1000" if header.endswith("-ms") else "1"}
        return replace(error(429, "Slow down.", kind="rate_limit_error"), headers=wait)

    rig.serve(CHAT, rule)
    expect_commits(
        play(rig, client_host(rig, "plain", history=rig.history, turns=12, backoff_ms=500)), 12
    )
    waits = sorted(rig.log(name)["attempts"][0]["decision"]["wait_ms"] for name in names(rig))
    expect(
        waits[0] >= 1000 and waits[-1] <= 1500 and len(set(waits)) >= 6,
        f"the journal has the waits {waits}",
    )


@trial()
def ssl_cert_file_is_honoured(rig: Rig) -> None:
    """The command trusts a server whose certificate is in SSL_CERT_FILE, and does not
    without it.
    """
    server = Http2Server(rig)
    expect(
        (rig.send("Hello.").get("error") or {}).get("kind") == "certificate",
        "an unknown certificate is trusted",
    )
    rig.env["SSL_CERT_FILE"] = server.certificate
    rig.commit("Hello.")
