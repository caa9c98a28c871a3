"""Builds and drives the C programs in trials/programs."""

import json
import os
import select
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from support.dialects import Json
from support.rig import Rig
from support.verdicts import Failure, expect

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
COMPILER = ("cc", "-O1", "-D_GNU_SOURCE")


def build(rig: Rig, name: str) -> str:
    """Compiles one of the programs against the installed library."""
    program, prefix = str(rig.home / name), rig.settle.parents[1]
    paths = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    source = PROGRAMS / f"{name}.c"
    subprocess.run([*COMPILER, source, "-o", program, *paths, "-lsettle", "-pthread"], check=True)
    return program


def slow_syncs(rig: Rig, delay_ms: int) -> tuple[dict[str, str], Path]:
    """The environment for programs/slow_sync.c, and its log.

    Syncs are slow only while the log exists.
    """
    library, record = rig.home / "slow_sync.so", rig.home / "syncs"
    subprocess.run(
        [*COMPILER, "-shared", "-fPIC", str(PROGRAMS / "slow_sync.c"), "-o", str(library)],
        check=True,
    )
    return {
        "LD_PRELOAD": str(library),
        "SLOW_SYNC_LOG": str(record),
        "SLOW_SYNC_MS": str(delay_ms),
    }, record


class Host:
    """programs/store_host.c, with the rig's history open."""

    def __init__(self, rig: Rig, **env: str) -> None:
        program = [build(rig, "store_host"), rig.url, rig.history]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            program, 0, stdin=pipe, stdout=pipe, env=rig.env | env, process_group=0
        )
        assert self.process.stdin and self.process.stdout
        self.orders, self.replies = self.process.stdin, self.process.stdout
        rig.enter_context(self.process)
        rig.callback(self.kill)

    def tell(self, order: str) -> None:
        self.orders.write(f"{order}\n".encode())

    def hear(self) -> str:
        expect(select.select([self.replies], [], [], 45)[0], "the host hangs")
        reply: str = self.replies.readline().decode().strip()
        expect(reply and not reply.startswith("cannot"), f"the host {reply or 'crashed'}")
        return reply

    def ask(self, order: str) -> str:
        self.tell(order)
        return self.hear()

    def commit(self, prompt: str) -> None:
        expect(self.ask(f"turn {prompt}") == "stored", f"the host's turn '{prompt}' did not commit")

    def close(self) -> None:
        self.orders.close()
        self._outlast()

    def kill(self) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                # Its own group, so that a daemon goes too.
                os.killpg(self.process.pid, signal.SIGKILL)
            self._outlast()

    def _outlast(self) -> None:
        expect(
            select.select([self.replies], [], [], 45)[0] and not self.replies.read(),
            "the host does not end",
        )
        self.process.wait()


def client_host(rig: Rig, scene: str, **settings: object) -> list[str]:
    """The command line for a scene of programs/client_host.c."""
    program = build(rig, "client_host")
    return [program, scene, rig.url, *(f"{name}={value}" for name, value in settings.items())]


def play(rig: Rig, program: Sequence[str], seconds: float = 50) -> list[Json]:
    try:
        done = subprocess.run(
            program, env=rig.env, capture_output=True, text=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"the host is still running after {seconds} s") from None
    expect(done.returncode == 0, f"the host ended with {done.returncode}: {done.stderr.strip()}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def expect_commits(turns: Sequence[Json], count: int) -> None:
    failed = [turn["faults"] for turn in turns if not turn["is_committed"]]
    expect(
        len(turns) == count and not failed,
        f"{len(turns) - len(failed)} of {count} turns committed: {failed}",
    )
