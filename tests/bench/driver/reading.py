"""The rows that read a response from memory."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from . import traces
from .bench import (
    FIRST_RELEASE,
    SETTLE,
    Bench,
    Command,
    Result,
    on_commit,
    program,
    race,
    race_lines,
    results,
    sdk,
    succeeds,
)
from .content import CJK, Author, Block, dumps
from .framing import GEMINI_COLON
from .report import Figure, duration, size, speed
from .traces import CALL_DELTA, DIALECTS, Trace

BUDGET_MS = 100
RECORDING_BUDGET_MS = 5
LONG_RECORDING_EVENTS = 200


def read(trace: Trace, *options: object, reader: str = "read") -> Command:
    return program(reader, *options, BUDGET_MS, trace.dialect, trace.path)


def check_content(trace: Trace, result: Result) -> None:
    if result["content_bytes"] != trace.content_bytes:
        sys.exit(f"{result['content_bytes']} bytes were read, of {trace.content_bytes}")


def rate(trace: Trace, result: Result) -> float:
    check_content(trace, result)
    return trace.size() / result["seconds"]


def long_turns(bench: Bench) -> Iterator[Figure]:
    ratios = []
    for name, trace in traces.long_turns(bench).items():
        raced = race(read(trace), read(trace, reader="simdjson"))
        ours, theirs = (rate(trace, result) for result in raced)
        ratios.append(ours / theirs)
        yield Figure(name, speed(ours), f"simdjson {speed(theirs)}", ratios[-1], least=2)
    yield Figure("geometric mean", "", "", geometric_mean(ratios), least=3)


def find_recordings(bench: Bench, dialect: str) -> list[Path]:
    """Those that hold a valid answer, since a fault ends the reading early."""
    paths = sorted((bench.recordings / dialect).glob("*.sse"))
    if not paths:
        print(f"No recordings in {bench.recordings / dialect}: skipped", file=sys.stderr)
    return [path for path in paths if succeeds([SETTLE, "replay", "--dialect", dialect, path])]


def compare(
    work: str, peer: str, pairs: list[tuple[Result, Result]], least: float | None
) -> Iterator[Figure]:
    if not pairs:
        return
    ours = geometric_mean(result["seconds"] for result, _ in pairs)
    theirs = geometric_mean(result["seconds"] for _, result in pairs)
    work = f"{work}, geometric mean of {len(pairs)}"
    yield Figure(work, duration(ours), f"{peer} {duration(theirs)}", theirs / ours, least=least)


@dataclass
class Timed:
    """One recording, as each reader took it."""

    path: Path
    ours: Result
    released: Result
    simdjson: Result

    def is_long(self) -> bool:
        return self.path.read_bytes().count(b"\ndata:") >= LONG_RECORDING_EVENTS


def time_recording(dialect: str, path: Path) -> Timed | None:
    """Each has a process of its own, since what malloc keeps depends on what came before."""
    ours = program("read", RECORDING_BUDGET_MS, dialect, path)
    released = on_commit(FIRST_RELEASE, ours)
    if not succeeds(released):
        return None
    return Timed(path, *race(ours, released, program("simdjson", *ours[1:])))


def recordings(bench: Bench) -> Iterator[Figure]:
    timed = [
        recording
        for dialect in DIALECTS
        for path in find_recordings(bench, dialect)
        if (recording := time_recording(dialect, path))
    ]
    long = [recording for recording in timed if recording.is_long()]
    short = [recording for recording in timed if not recording.is_long()]
    searches = [recording for recording in timed if "websearch" in recording.path.name]
    for work, group, over_release, over_simdjson in [
        (f"{LONG_RECORDING_EVENTS} events or more", long, 1.7, 2),
        ("shorter", short, 2, None),
        ("with a web search", searches, None, None),
    ]:
        yield from compare(work, "0.1.0", [(one.ours, one.released) for one in group], over_release)
        yield from compare(
            work, "simdjson", [(one.ours, one.simdjson) for one in group], over_simdjson
        )


def beside_sdks(bench: Bench) -> Iterator[Figure]:
    for dialect in DIALECTS:
        if paths := find_recordings(bench, dialect):
            (ours,) = race_lines(program("read", RECORDING_BUDGET_MS, dialect, *paths))
            official = results(sdk(dialect, "read", 6 * RECORDING_BUDGET_MS, *paths))
            pairs = [pair for pair in zip(ours, official, strict=True) if "threw" not in pair[1]]
            yield from compare(dialect, "SDK", pairs, least=10)


def corner(work: str, plain: Trace, trace: Trace, *options: object) -> Figure:
    ours, theirs = map(rate, [trace, plain], race(read(trace, *options), read(plain)))
    work = f"{trace.dialect}, {work}"
    return Figure(work, speed(ours), f"plain {speed(theirs)}", ours / theirs, least=0.5)


def corners(bench: Bench) -> Iterator[Figure]:
    for dialect in DIALECTS:
        plain = traces.turn(bench, dialect)
        cjk = traces.turn(bench, dialect, words=CJK)
        yield corner("one event a read", plain, plain, "-r", 0)
        yield corner("thinking", plain, traces.turn(bench, dialect, "thinking"))
        if dialect in CALL_DELTA:
            yield corner("two calls interleaved", plain, traces.two_calls(bench, dialect))
        yield corner("all CJK", plain, cjk)
        yield corner("all `\\u` escapes", plain, traces.escaped(bench, cjk))


def tool_input(author: Author, length: int) -> list[Block]:
    return [author.block("call", length, delta_length=100)]


def one_event(author: Author, length: int) -> list[Block]:
    return [Block("text", [author.text(length)])]


def many_calls(author: Author, length: int) -> list[Block]:
    inputs = (author.arguments(1000) for _ in range(length // 1000))
    return [Block("call", [dumps(arguments, GEMINI_COLON)]) for arguments in inputs]


def long_text(author: Author, length: int) -> list[Block]:
    return [author.block("text", length, delta_length=1000)]


# What grows, how to write it, the options of bench-read, and the dialects that have it.
GROWTHS: list[tuple[str, Callable[[Author, int], list[Block]], list[str], list[str]]] = [
    ("10 MB tool input with previews", tool_input, ["-p"], list(CALL_DELTA)),
    ("10 MB event in 256-byte reads", one_event, ["-r256"], DIALECTS),
    ("10,000 blocks", many_calls, [], DIALECTS),
    ("10 MB of text in 1-byte reads", long_text, ["-r1"], DIALECTS),
]


def worst_growth(
    work: str, raced: dict[str, list[Result]], measure: str, show: Callable[[float], str]
) -> Figure:
    ratios = {name: large[measure] / small[measure] for name, (small, large) in raced.items()}
    worst = max(ratios, key=lambda name: ratios[name])
    small, large = (show(result[measure]) for result in raced[worst])
    return Figure(f"{work} (worst: {worst})", large, f"a tenth {small}", ratios[worst], most=12)


def scaling(bench: Bench) -> Iterator[Figure]:
    for work, write, options, dialects in GROWTHS:
        answers = [write(Author(bench.seed), length) for length in (10**6, 10**7)]
        raced = {}
        for dialect in dialects:
            pair = [traces.save(bench, dialect, blocks) for blocks in answers]
            raced[dialect] = race(*(read(trace, "-c", *options) for trace in pair))
            for trace, result in zip(pair, raced[dialect], strict=True):
                check_content(trace, result)
                trace.path.unlink()
        yield worst_growth(f"{work}, time", raced, "seconds", duration)
        yield worst_growth(f"{work}, memory", raced, "peak_bytes", size)
