"""The rows that set settle's package for Python beside the official Python SDKs."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from . import traces
from .bench import BUILD, ENVIRONMENT, HERE, ROOT, Bench, Command, prepare, race, serve
from .report import Figure, duration
from .traces import DIALECTS, LONG_TURN_DELTAS, Trace

PREFIX = BUILD / "python"
PACKAGES = ["python=3.12", "pip", "meson-python", "anthropic", "openai", "google-genai"]
FLAVORS = ["sync", "async"]
PACED_DELTAS = 1000
GEMINI_DELTAS = 1000  # Its SDK's time for each grows with their number.


@cache
def build_package() -> None:
    if not (PREFIX / "bin" / "pip").exists():
        prepare("micromamba", "create", "--yes", "--prefix", PREFIX, "-c", "conda-forge", *PACKAGES)
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--force-reinstall"]
    path = f"PATH={PREFIX / 'bin'}:{ENVIRONMENT['PATH']}"
    prepare("env", path, "pip", "install", *offline, f"-Cbuild-dir={BUILD / 'wheel'}", ROOT)


def compare(bench: Bench, trace: Trace, flavor: str, source: Command, most: float | None) -> Figure:
    build_package()
    peer = [PREFIX / "bin" / "python", HERE / "peers" / "sdks.py"]
    operands = [flavor, trace.dialect, bench.new_path(), *source]
    results = race([*peer, "settle", *operands], [*peer, "sdk", *operands])
    ours, theirs = (result["seconds"] / trace.deltas for result in results)
    work = f"{trace.dialect}, {flavor}, CPU a delta"
    return Figure(work, duration(ours), f"SDK {duration(theirs)}", ours / theirs, most=most)


def long_turn(bench: Bench, dialect: str) -> Trace:
    deltas = GEMINI_DELTAS if dialect == "gemini" else LONG_TURN_DELTAS
    return traces.turn(bench, dialect, deltas=deltas)


def long_turns(bench: Bench) -> Iterator[Figure]:
    for dialect, flavor in product(DIALECTS, FLAVORS):
        trace = long_turn(bench, dialect)
        with serve(trace.path) as server:
            yield compare(bench, trace, flavor, ["served", server.url], most=0.1)


def one_event_a_read(bench: Bench) -> Iterator[Figure]:
    for dialect, flavor in product(DIALECTS, FLAVORS):
        trace = long_turn(bench, dialect)
        yield compare(bench, trace, flavor, ["frames", trace.path], most=0.5)


def paced(bench: Bench) -> Iterator[Figure]:
    """One event a read from a socket, where httpx and the system take most of settle's time."""
    for dialect, flavor in product(DIALECTS, FLAVORS):
        trace = traces.turn(bench, dialect, deltas=PACED_DELTAS)
        with serve(trace.path, pace_ms=1) as server:
            yield compare(bench, trace, flavor, ["served", server.url], most=None)
