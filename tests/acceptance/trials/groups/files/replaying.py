"""What `replay` and `serve` must read."""

import gzip
import json
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from support.dialects import DIALECTS, Json
from support.rig import Rig
from support.verdicts import Failure, expect
from trials.groups.files.exchanges import (
    MODELS,
    SECRET,
    SESSION,
    TELEMETRY,
    TEXTS,
    THROTTLED,
    Entry,
    events,
    json_lines,
    stream,
    streamed,
    whole,
)
from trials.groups.files.recorders import RECORDERS, curl_verbose, prefixed, record
from trials.kit.history import stored_bytes
from trials.registry import trial


def verdict(turn: Json) -> str:
    """The text of a turn that committed, or else `<its fault>`."""
    return str(turn["text"]) if turn["outcome"] == "committed" else f"<{turn['error']['kind']}>"


def replays_as(
    rig: Rig, path: str, wanted: Sequence[str], *flags: str, stdin: bytes = b""
) -> list[Json]:
    done = rig.run("replay", "--json", *flags, path, stdin=stdin)
    expect(SECRET.encode() not in done.stdout + done.stderr, "a request's key is in the output")
    turns: list[Json] = [json.loads(line) for line in done.stdout.splitlines()]
    got = [*map(verdict, turns)]
    expect(
        got == list(wanted),
        f"read {got}, not {list(wanted)} {done.stderr.decode(errors='replace')}",
    )
    worst = int(any(turn["outcome"] != "committed" for turn in turns))
    expect(done.returncode == worst, f"exit {done.returncode}, not {worst}")
    return turns


def expect_no_key_stored(rig: Rig) -> None:
    expect(SECRET.encode() not in stored_bytes(rig), "a request's key is in the history")


def served(rig: Rig, path: str, count: int) -> list[str]:
    """What a client gets from `serve` for each of its requests: a verdict, or a status other than
    200.
    """
    server = rig.start("serve", path)
    assert server.stdout and server.stderr
    address = re.fullmatch(rb"http://127\.0\.0\.1:(\d+)\s*", server.stdout.readline())
    if not address:
        raise Failure(
            f"serve did not start: {server.stderr.read().decode(errors='replace').strip()}"
        )
    got: list[str] = []
    for _ in range(count):
        with closing(HTTPConnection("127.0.0.1", int(address[1]), timeout=10)) as client:
            try:
                client.request("POST", "/", b"{}", {"accept-encoding": "gzip"})
                response = client.getresponse()
                body = response.read()
                body = (
                    gzip.decompress(body)
                    if response.getheader("content-encoding") == "gzip"
                    else body
                )
            except (HTTPException, EOFError) as problem:
                raise Failure(
                    f"a client cannot read response {len(got) + 1}: {problem!r}"
                ) from None
        expect(SECRET not in f"{response.headers}{body!r}", "a request's key was served")
        if response.status == 200:
            expect(
                body.startswith((b"event:", b"data:", b"{")), f"served as an answer: {body[:40]!r}"
            )
            lines = rig.run("replay", "--json", "-", stdin=body).stdout.splitlines()
            got += [verdict(json.loads(line)) for line in lines]
        else:
            got.append(f"{response.status} {response.getheader('retry-after', '')}".strip())
    return got


@trial(*DIALECTS)
def responses_in_a_row(rig: Rig, dialect: str) -> None:
    """Two streams in one file are two lines and exit 0; a cut one after them is a third line and
    exit 1.
    """
    both = stream(dialect, TEXTS[0]) + stream(dialect, TEXTS[1])
    replays_as(rig, rig.file("good.sse", both), TEXTS[:2])
    replays_as(
        rig,
        rig.file("cut.sse", both + stream(dialect, TEXTS[2], is_cut=True)),
        [*TEXTS[:2], "<cut>"],
    )


@trial("counted", "chunked")
def responses_with_headers(rig: Rig, framing: str) -> None:
    """Each response with its own headers gets a line, and a failure in the middle makes the exit
    status 1.
    """
    entries = (streamed("anthropic", TEXTS[0]), THROTTLED, streamed("anthropic", TEXTS[1]))
    path = rig.file("all.http", b"".join(entry.http(framing == "counted") for entry in entries))
    replays_as(rig, path, [TEXTS[0], "<rate_limit>", TEXTS[1]])


@trial("continue", "redirect")
def interim_status_is_no_response(rig: Rig, kind: str) -> None:
    """A 100 or a redirect before the real status line leaves one response."""
    moved = (
        b"HTTP/1.1 307 Temporary Redirect\r\nLocation: /v2/messages\r\nContent-Length: 18\r\n\r\n"
    )
    # `curl -iL` omits a redirect's body.
    start = b"HTTP/1.1 100 Continue\r\n\r\n" if kind == "continue" else moved
    replays_as(
        rig, rig.file("one.http", start + streamed("anthropic", TEXTS[0]).http(False)), TEXTS[:1]
    )


@trial()
def words_in_an_answer_start_no_response(rig: Rig) -> None:
    """An answer that quotes a status line and a first event is still one response."""
    text = (
        "Like so:\nHTTP/1.1 200 OK\r\n\r\nevent: message_start\ndata: "
        '{"type":"message_start"}\n\ndata: [DONE]\n\n'
    )
    replays_as(rig, rig.file("one.http", streamed("anthropic", text).http(False)), [text])


@trial(
    *RECORDERS, "har-base64", "vcrpy-binary", "vcrpy-gzip", "ruby-binary", "ruby-base64", "go-gzip"
)
def recording(rig: Rig, variant: str) -> None:
    """Each model call of a HAR file or a cassette gets a line, in order, and other entries get
    none.
    """
    replays_as(rig, record(rig, variant, SESSION), TEXTS)


@trial(*RECORDERS)
def recorded_failures(rig: Rig, recorder: str) -> None:
    """Recorded failures keep their status and wait and enter the journal; no request's key is shown
    or stored.
    """
    path = record(
        rig, recorder, [THROTTLED, streamed("anthropic", TEXTS[0], is_cut=True), whole(TEXTS[1])]
    )
    turns = replays_as(
        rig,
        path,
        ["<rate_limit>", "<cut>", TEXTS[1]],
        "--history",
        rig.history,
        "--prompt",
        "Well?",
    )
    expect(
        turns[0]["error"]["status"] == 429 and turns[0]["decision"]["wait_ms"] >= 7000,
        f"the headers are lost: {turns[0]}",
    )
    faults = [attempt["error"]["kind"] for attempt in rig.log()["attempts"] if attempt.get("error")]
    expect(faults == ["rate_limit", "cut"], f"the journal has {faults}")
    expect_no_key_stored(rig)
    plain = rig.run("replay", path)
    expect(
        SECRET.encode() not in plain.stdout + plain.stderr, "a request's key is in the plain output"
    )


@trial("har", "vcrpy")
def broken_recording_shows_no_key(rig: Rig, recorder: str) -> None:
    """A recording that ends in a request's headers is no success and nothing to retry, and its key
    goes nowhere.
    """
    name, write = RECORDERS[recorder]
    content = write([whole(TEXTS[0])], "")
    path = rig.file(name, content[: content.index(SECRET.encode()) + len(SECRET)])
    done = rig.run("replay", "--json", "--history", rig.history, "--prompt", "Well?", path)
    expect(SECRET.encode() not in done.stdout + done.stderr, "a request's key is in the output")
    expect_no_key_stored(rig)
    judged = {
        (turn["error"]["kind"], turn["decision"]["kind"])
        for turn in map(json.loads, done.stdout.splitlines())
    }
    expect(
        done.returncode == 1 and judged == {("wrong_format", "fail")},
        f"exit {done.returncode}, {judged}",
    )


WRAPPERS: dict[str, Callable[[Entry], bytes]] = {
    "gzip": lambda entry: gzip.compress(entry.body),
    "indented": lambda entry: prefixed(b"    ", entry.body),
    "quoted": lambda entry: prefixed(b"> ", entry.body),
    "curl-v": curl_verbose,
}


@trial(*WRAPPERS)
def wrapped_trace(rig: Rig, wrapper: str) -> None:
    """A trace that is compressed, pasted or logged by curl is judged as the trace itself, whole or
    cut.
    """
    name = "trace.gz" if wrapper == "gzip" else "trace.txt"
    for dialect in ("anthropic", "openai-chat"):
        replays_as(rig, rig.file(name, WRAPPERS[wrapper](streamed(dialect, TEXTS[0]))), TEXTS[:1])
        replays_as(
            rig,
            rig.file(name, WRAPPERS[wrapper](streamed(dialect, TEXTS[0], is_cut=True))),
            ["<cut>"],
        )


@trial(*DIALECTS, "ping")
def sdk_events(rig: Rig, variant: str) -> None:
    """JSON Lines of events are a stream, even if a ping is first; without the last event
    it is cut.
    """
    lines = (
        [{"type": "ping"}, *events("anthropic", TEXTS[0])]
        if variant == "ping"
        else events(variant, TEXTS[0])
    )
    replays_as(rig, rig.file("events.jsonl", json_lines(lines)), TEXTS[:1])
    replays_as(rig, rig.file("events.jsonl", json_lines(lines[:-1])), ["<cut>"])


def trace_ascii(body: bytes) -> bytes:
    rows = [
        b"%04x: %b\n" % (at, re.sub(rb"[^ -~]", b".", body[at : at + 64]))
        for at in range(0, len(body), 64)
    ]
    start = (
        b"== Info: Connected to service.example (192.0.2.1) port 443 (#0)\n=> Send header, "
        b"28 bytes (0x1c)\n"
    )
    start += (
        b"0000: POST /v1/messages HTTP/1.1\n<= Recv header, 17 bytes (0x11)\n0000: "
        b"HTTP/1.1 200 OK\n"
    )
    return start + b"<= Recv data, %d bytes (0x%x)\n" % (len(body), len(body)) + b"".join(rows)


UNREADABLE = {  # the content, and a pattern that any naming of the cause fits
    "trace-ascii": (trace_ascii(stream("anthropic", "Hello")), "trace|curl"),
    "utf-16": (stream("anthropic", "Hello").decode().encode("utf-16"), "utf.?16"),
    "json-object": (b'{"name": "shop", "version": "1.0.0", "scripts": {"test": "true"}}\n', "json"),
    "json-array": (b'[{"city": "Oslo", "rain": 4}, {"city": "Bergen", "rain": 31}]\n', "json"),
    "prose": (
        b"Dear all,\n\nthe server was overloaded again, and we hit a rate limit at noon.\n",
        r"\w",
    ),
}


@trial(*UNREADABLE)
def unreadable_file(rig: Rig, kind: str) -> None:
    """What holds no response that settle can read is `wrong_format` and `fail`, with its cause."""
    content, cause = UNREADABLE[kind]
    [turn] = replays_as(rig, rig.file("saved", content), ["<wrong_format>"])
    expect(turn["decision"]["kind"] == "fail", f"the decision is {turn['decision']['kind']}")
    expect(
        re.search(cause, turn["error"]["message"], re.I), f"no cause in: {turn['error']['message']}"
    )


@trial()
def bare_error_is_still_the_servers(rig: Rig) -> None:
    """A provider's error body, saved without its headers, is that error and not arbitrary JSON."""
    replays_as(rig, rig.file("error.json", THROTTLED.body), ["<rate_limit>"])


@trial("har", "vcrpy-gzip", "ruby", "go", "headers")
def serve_recording(rig: Rig, variant: str) -> None:
    """`serve` gives a file's model responses in order, each with its status, and then 410."""
    calls = [THROTTLED, streamed("anthropic", TEXTS[0]), whole(TEXTS[1])]
    if variant == "headers":
        path = rig.file("all.http", b"".join(entry.http() for entry in calls))
    else:
        path = record(rig, variant, [MODELS, *calls, TELEMETRY])
    got = served(rig, path, 4)
    expect(got == ["429 7", *TEXTS[:2], "410"], f"served {got}")


@trial("gzip", "quoted", "curl-v")
def serve_wrapped_trace(rig: Rig, wrapper: str) -> None:
    """`serve` gives the stream that a file wraps, and not the file."""
    name = "trace.gz" if wrapper == "gzip" else "trace.txt"
    got = served(rig, rig.file(name, WRAPPERS[wrapper](streamed("anthropic", TEXTS[0]))), 2)
    expect(got == [TEXTS[0], "410"], f"served {got}")
