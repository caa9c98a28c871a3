"""Runs the client under test for one turn."""

import json
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gauntlet.providers import PROVIDERS
from gauntlet.script import Turn
from support.command import environment


@dataclass(frozen=True)
class Exit:
    status: int | None  # None: it ran out of time
    stdout: bytes
    stderr: bytes


class Client:
    """One conversation: its history file lives in `home` from turn to turn."""

    def __init__(self, command: Sequence[str], home: Path, timeout: float) -> None:
        self.command = command
        self.home = home
        self.timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None

    def send(self, turn: Turn, url: str, dialect: str, call_ids: Sequence[str]) -> Exit:
        provider = PROVIDERS[dialect]
        (self.home / "tools.json").write_text(json.dumps(turn.tools))
        argv = [
            *self.command,
            "send",
            "--json",
            "--url",
            url + provider.base_path,
            "--dialect",
            dialect,
        ]
        argv += [
            "--model",
            provider.model,
            *(["--fallback-model", provider.fallback] if turn.fallback else []),
        ]
        argv += ["--history", str(self.home / "history"), "--tools", str(self.home / "tools.json")]
        argv += ["--backoff-base", f"{turn.backoff:g}", *turn.options]
        for position, text in (turn.results or {}).items():
            argv += ["--tool-result", f"{call_ids[position]}={text}"]
        if turn.prompt is not None:
            argv.append(turn.prompt)

        out, err = self.home / "stdout", self.home / "stderr"
        with out.open("wb") as stdout, err.open("wb") as stderr:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=environment(self.home),
                process_group=0,
            )
        try:
            status = self._process.wait(self.timeout)
        except subprocess.TimeoutExpired:
            self.interrupt(signal.SIGKILL)
            self._process.wait()
            status = None
        return Exit(status, out.read_bytes(), err.read_bytes())

    def interrupt(self, number: int) -> None:
        """Signals the client's own process group, so that a wrapper script passes it on."""
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)
