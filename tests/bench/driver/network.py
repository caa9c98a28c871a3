"""The rows that run many turns at once, against `settle serve` on loopback."""

import sys
from collections.abc import Iterator

from . import traces
from .bench import Bench, program, results, sdk, serve
from .report import Figure, duration
from .traces import DIALECTS

PACED_STREAMS = 200
CROWD_STREAMS = 2000
KIB = 1024


def paced(bench: Bench) -> Iterator[Figure]:
    for dialect in DIALECTS:
        trace = traces.turn(bench, dialect, deltas=150)
        with serve(trace.path, pace_ms=20) as server:
            (our_run,) = results(program("streams", "cpu", server.url, dialect, PACED_STREAMS))
            (their_run,) = results(sdk(dialect, "streams", server.url, PACED_STREAMS))
        if our_run["committed"] != PACED_STREAMS:
            sys.exit(f"only {our_run['committed']} of the paced turns committed")
        ours, theirs = (
            run["seconds"] / (PACED_STREAMS * trace.deltas) for run in (our_run, their_run)
        )
        work = f"{dialect}, CPU a delta on {PACED_STREAMS} streams"
        yield Figure(work, duration(ours), f"SDK {duration(theirs)}", ours / theirs, most=0.2)


def crowd(bench: Bench) -> Iterator[Figure]:
    fewest = float(CROWD_STREAMS)
    for dialect in DIALECTS:
        trace = traces.turn(bench, dialect, deltas=30)
        with serve(trace.path, pace_ms=100) as server:
            (run,) = results(program("streams", "memory", server.url, dialect, CROWD_STREAMS))
        fewest = min(fewest, run["most_open"], run["committed"])
        own, curl = (run[name] / CROWD_STREAMS / KIB for name in ("own_bytes", "curl_bytes"))
        work = f"{dialect}, memory a stream beyond its content"
        yield Figure(work, "", f"libcurl {curl:.0f} KiB more", own, most=16, unit=" KiB")
    work = "streams open at once, and committed"
    yield Figure(work, "", "", fewest, CROWD_STREAMS, CROWD_STREAMS, unit="")
