"""Building the programs, and running them."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
ROOT = HERE.parents[1]
BUILD = ROOT / "build-bench"
SETTLE = BUILD / "cli" / "settle"

# No key, proxy or base URL of the user's reaches what is measured.
ENVIRONMENT = {"PATH": os.environ["PATH"]}
ROUNDS = 3
FIRST_RELEASE = "5251d2d"  # 0.1.0

Command = list[object]
Result = dict[str, float]


def prepare(*command: object) -> None:
    """Run a step of the set-up, and show its output only if it fails."""
    words = [str(word) for word in command]
    step = subprocess.run(
        words, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if step.returncode != 0:
        sys.exit(f"{step.stdout}{words[0]} failed")


def install(*packages: str) -> None:
    if Path("/etc/debian_version").exists():
        prepare(ROOT / "scripts" / "install-packages", *packages)


def build() -> None:
    print("Building in build-bench/", file=sys.stderr)
    if not (BUILD / "build.ninja").exists():
        prepare(ROOT / "scripts" / "setup")
        install("g++", "libcriterion-dev", "libsimdjson-dev", "postgresql")
        prepare("meson", "setup", "-Dtests=enabled", "-Dpostgresql=enabled", BUILD, ROOT)
    prepare("ninja", "-C", BUILD, "bench")


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores"


def program(name: str, *arguments: object) -> Command:
    return [BUILD / "tests" / "bench" / f"bench-{name}", *arguments]


@cache
def build_of(commit: str) -> Path:
    """The folder of a release build of another commit."""
    folder = BUILD / "commits" / commit
    if not (folder / "build" / "build.ninja").exists():
        folder.mkdir(parents=True, exist_ok=True)
        prepare("git", "-C", ROOT, "archive", "--output", folder / "sources.tar", commit)
        prepare("tar", "-C", folder, "-xf", folder / "sources.tar")
        prepare("meson", "setup", "-Dtests=disabled", folder / "build", folder)
    prepare("ninja", "-C", folder / "build")
    return folder / "build"


def on_commit(commit: str, command: Command) -> Command:
    """The command with that commit's library, so it may call only what that one has."""
    return ["env", f"LD_PRELOAD={build_of(commit)}/lib/libsettle.so.0", *command]


def node_peer(script: str, *arguments: object) -> Command:
    """The command of a peer on Node.js, whose packages are installed when first needed."""
    folder = Path(os.environ.get("SETTLE_BENCH_SDKS", BUILD / "sdks")).resolve()
    if not shutil.which("npm"):
        install("nodejs", "npm")
    packages = json.loads((HERE / "peers" / "package.json").read_text())["dependencies"]
    if not all((folder / "node_modules" / name).exists() for name in packages):
        folder.mkdir(exist_ok=True)
        shutil.copy(HERE / "peers" / "package.json", folder)
        prepare("npm", "install", "--ignore-scripts", "--prefix", folder)
    return ["node", HERE / "peers" / script, folder, *arguments]


def sdk(*arguments: object) -> Command:
    return node_peer("sdks.mjs", *arguments)


def run(command: Command) -> subprocess.CompletedProcess[bytes]:
    words = [str(word) for word in command]
    return subprocess.run(
        words, check=False, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True
    )


def succeeds(command: Command) -> bool:
    return run(command).returncode == 0


def output(command: Command) -> bytes:
    process = run(command)
    if process.returncode != 0:
        sys.exit(f"{process.stderr.decode()}this failed: {' '.join(process.args)[:500]}")
    return process.stdout


def results(command: Command) -> list[Result]:
    return [json.loads(line) for line in output(command).splitlines()]


def fastest(*candidates: Result) -> Result:
    return min(candidates, key=lambda result: result["seconds"])


def race_lines(*commands: Command) -> list[list[Result]]:
    """Run the commands by turns, and keep the fastest of each line of each."""
    rounds = [[results(command) for command in commands] for _ in range(ROUNDS)]
    return [list(map(fastest, *runs)) for runs in zip(*rounds, strict=True)]


def race(*commands: Command) -> list[Result]:
    """The same, for commands that print one line."""
    return [only for (only,) in race_lines(*commands)]


@dataclass
class Server:
    url: str
    pid: int


@contextmanager
def serve(trace: Path, pace_ms: int = 0) -> Iterator[Server]:
    command = [str(SETTLE), "serve", "--repeat", "--pace", str(pace_ms), str(trace)]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip() if process.stdout else ""
            if not url:
                sys.exit("settle serve did not start")
            yield Server(url, process.pid)
        finally:
            process.terminate()


@dataclass
class Bench:
    """What every row is given."""

    scratch: Path
    seed: int
    recordings: Path
    files_made: int = 0

    def new_path(self) -> Path:
        self.files_made += 1
        return self.scratch / str(self.files_made)

    def save(self, contents: str | bytes) -> Path:
        path = self.new_path()
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path
