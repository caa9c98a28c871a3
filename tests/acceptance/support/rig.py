"""A scratch folder, a server on loopback, and the command."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support.command import environment
from support.dialects import Json
from support.server import Response, serve
from support.verdicts import expect

Run = subprocess.CompletedProcess[bytes]


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]  # names in small letters
    raw: str
    body: Json


@dataclass(frozen=True)
class Reply:
    body: bytes | Iterable[bytes]  # pieces are sent as they come
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


Rule = Callable[[Request], Reply]


def complaint_of(done: Run) -> str:
    return f"exit {done.returncode}: {done.stderr.decode(errors='replace').strip()}"


def turn_of(done: Run) -> Json:
    """The turn's JSON, whether it committed or not."""
    expect(done.returncode in (0, 1), complaint_of(done))
    turn: Json = json.loads(done.stdout.splitlines()[-1])
    return turn


def committed(turn: Json) -> Json:
    reason = f"gave up after {len(turn['attempts'])} request(s): {turn.get('error')}"
    expect(turn["outcome"] == "committed", reason)
    return turn


def faults_of(turn: Json) -> list[str]:
    return [attempt["error"]["kind"] for attempt in turn["attempts"] if attempt.get("error")]


class Rig(ExitStack):
    """One check's world. `serve` starts its server; `seen` has every request that reached it."""

    def __init__(self, settle: Path) -> None:
        super().__init__()
        self.settle = settle
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.history = str(self.home / "history")
        self.env = environment(self.home)
        self.timeout = 60  # seconds for one command
        self.seen: list[Request] = []
        self.url = self.dialect = self.model = ""

    def serve(self, dialect: str, rule: Rule, model: str = "mock") -> None:
        def respond(path: str, headers: Mapping[str, str], raw: bytes) -> Response:
            request = Request(path, headers, raw.decode(), json.loads(raw.decode()))
            self.seen.append(request)
            reply = rule(request)
            content_type = "text/event-stream" if reply.status == 200 else "application/json"
            chunks = [reply.body] if isinstance(reply.body, bytes) else reply.body
            return Response(reply.status, content_type, chunks, reply.headers)

        self.url, self.dialect, self.model = self.enter_context(serve(respond)), dialect, model

    def file(self, name: str, content: bytes | str | Json | list[Any]) -> str:
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        (self.home / name).write_bytes(content)
        return str(self.home / name)

    def run(self, *arguments: str, stdin: bytes = b"", **env: str) -> Run:
        return subprocess.run(
            [self.settle, *arguments],
            input=stdin,
            env=self.env | env,
            cwd=self.home,
            capture_output=True,
            timeout=self.timeout,
            check=False,
        )

    def output(self, verb: str, *arguments: str, stdin: bytes = b"") -> str:
        """That of a command which has to succeed."""
        done = self.run(verb, *arguments, stdin=stdin)
        expect(done.returncode == 0, f"{verb}: {complaint_of(done)}")
        return done.stdout.decode()

    def on_history(self, verb: str, *arguments: str) -> str:
        return self.output(verb, "--history", self.history, *arguments)

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        """A command that runs beside the check, for half a minute at most."""
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [self.settle, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            env=self.env,
        )
        self.enter_context(process)
        self.callback(process.kill)
        watchdog = threading.Timer(30, process.kill)
        watchdog.start()
        self.callback(watchdog.cancel)
        return process

    def flags(self, model: str = "") -> list[str]:
        """Those that point a live command at the server and the history."""
        where = ["--url", self.url, "--dialect", self.dialect, "--model", model or self.model]
        return [*where, "--history", self.history, "--backoff-base", "0.01"]

    def send(
        self, *arguments: str, model: str = "", verb: str = "send", stdin: bytes = b""
    ) -> Json:
        return turn_of(self.run(verb, "--json", *self.flags(model), *arguments, stdin=stdin))

    def commit(self, *arguments: str, model: str = "") -> Json:
        return committed(self.send(*arguments, model=model))

    def load(self, conversation: Json | list[Any], dialect: str = "") -> None:
        path = self.file("import.json", conversation)
        self.on_history("import", "--json", "--dialect", dialect or self.dialect, path)

    def log(self, conversation: str = "main") -> Json:
        log: Json = json.loads(self.on_history("log", "--json", "--conversation", conversation))
        return log
