"""The rows that set settle's package for Node beside the official TypeScript SDKs."""

import shutil
from collections.abc import Iterator
from functools import cache

from . import clouds, traces
from .bench import ROOT, Bench, install, prepare, race, sdk, serve
from .report import Figure, duration
from .traces import DIALECTS, Trace


@cache
def build_package() -> None:
    if not shutil.which("npm"):
        install("nodejs", "npm")
    prepare("npm", "--prefix", ROOT, "ci", "--ignore-scripts")
    prepare("npm", "--prefix", ROOT, "run", "build")


def texts(bench: Bench) -> list[Trace]:
    build_package()
    converse = clouds.long_turn(bench, "bedrock", "text")
    return [*(traces.turn(bench, dialect) for dialect in DIALECTS), converse]


def compare(bench: Bench, trace: Trace, mode: str, source: object, most: float) -> Figure:
    peer = "converse" if trace.dialect == "bedrock" else trace.dialect
    ours, theirs = (
        result["seconds"] / trace.deltas
        for result in race(
            sdk(f"settle:{trace.dialect}:{bench.new_path()}", mode, source), sdk(peer, mode, source)
        )
    )
    work = f"{trace.dialect}, CPU a delta"
    return Figure(work, duration(ours), f"SDK {duration(theirs)}", ours / theirs, most=most)


def long_turns(bench: Bench) -> Iterator[Figure]:
    for trace in texts(bench):
        with serve(trace.path) as server:
            yield compare(bench, trace, "long", server.url, most=0.33)


def one_event_a_read(bench: Bench) -> Iterator[Figure]:
    for trace in texts(bench):
        yield compare(bench, trace, "frames", trace.path, most=1)
