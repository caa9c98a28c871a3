"""The rows that read and write a history."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from . import traces
from .bench import (
    FIRST_RELEASE,
    ROOT,
    ROUNDS,
    SETTLE,
    Bench,
    build_of,
    fastest,
    on_commit,
    output,
    program,
    race,
    results,
    serve,
)
from .content import Author, dumps
from .report import Figure, duration, size
from .traces import DIALECTS, Trace

BUDGET_MS = 100
HISTORY_BYTES = 10**7
LONG_MESSAGE_BYTES = 50_000
LATER_MESSAGES = 2000
LATER_MESSAGE_BYTES = 600
LATER_TURNS = 20
SHORT_TURNS = 5
LARGE_STORE_TURNS = 50_000
POSTGRESQL_ROUND_MS = 700
TURNS_AT_ONCE = 500
SYNC_MS = 5


def usual_answer(bench: Bench) -> Path:
    """About 1 kB of text, from Anthropic."""
    return traces.turn(bench, "anthropic", deltas=40).path


def filled(bench: Bench, conversations: int, turns: int) -> Path:
    store = bench.new_path()
    output(program("fill", store, conversations, turns, usual_answer(bench)))
    return store


def imported(bench: Bench, body: str | bytes, settle: Path = SETTLE) -> Path:
    store = bench.new_path()
    output([settle, "import", "--history", store, "--model", "bench", bench.save(body)])
    return store


def exported(store: Path, dialect: str, settle: Path = SETTLE) -> bytes:
    return output([settle, "export", "--history", store, "--model", "bench", "--dialect", dialect])


def request(bench: Bench) -> Iterator[Figure]:
    history = Author(bench.seed).conversation(HISTORY_BYTES, LONG_MESSAGE_BYTES)
    source = imported(bench, dumps(history))
    for dialect in DIALECTS:
        store = imported(bench, exported(source, dialect))
        ours, theirs = race(
            program("request", BUDGET_MS, store, dialect), program("rows", BUDGET_MS, store)
        )
        yield Figure(
            f"{dialect}, {theirs['rows']:,} messages, {size(ours['bytes'])}",
            duration(ours["seconds"]),
            f"SQLite {duration(theirs['seconds'])}",
            ours["seconds"] / theirs["seconds"],
            most=3,
        )


def time_later_turn(bench: Bench, store: Path, trace: Trace, commit: str | None) -> float:
    """The median of the turns after the first, on a copy of the store."""
    turns = program("later", bench.save(store.read_bytes()), LATER_TURNS, trace.dialect, trace.path)
    _, *later = results(on_commit(commit, turns) if commit else turns)
    return median(turn["seconds"] for turn in later)


def later_turn(bench: Bench) -> Iterator[Figure]:
    """The release writes the stores, since both builds can read its format."""
    released = build_of(FIRST_RELEASE) / "cli" / "settle"
    length = LATER_MESSAGES * LATER_MESSAGE_BYTES
    history = Author(bench.seed).conversation(length, LATER_MESSAGE_BYTES)
    source = imported(bench, dumps(history), released)
    for dialect in DIALECTS:
        body = exported(source, dialect, released)
        store, trace = imported(bench, body, released), traces.turn(bench, dialect, deltas=40)
        rounds = [
            [time_later_turn(bench, store, trace, commit) for commit in (None, FIRST_RELEASE)]
            for _ in range(ROUNDS)
        ]
        ours, theirs = (min(times) for times in zip(*rounds, strict=True))
        yield Figure(
            f"{dialect}, {LATER_MESSAGES:,} messages, {size(len(body))}",
            duration(ours),
            f"0.1.0 {duration(theirs)}",
            ours / theirs,
            most=0.25,
        )


def measure_turns(bench: Bench, store: Path, count: int, measure: str) -> list[float]:
    command = program("turns", store, count, "anthropic", usual_answer(bench))
    return [result[measure] for result in results(command)]


def syncs(bench: Bench) -> Iterator[Figure]:
    counts = measure_turns(bench, filled(bench, 1, SHORT_TURNS), 500, "syncs")
    with_checkpoints = f"mean {mean(counts):.2f}, with SQLite's checkpoints"
    yield Figure("a turn's syncs, median", with_checkpoints, "", median(counts), 1, 1, unit="")


def shared_syncs(bench: Bench) -> Iterator[Figure]:
    with serve(usual_answer(bench)) as server:
        settings = [server.url, TURNS_AT_ONCE, 10, SYNC_MS]
        runs = [results(program("group", bench.new_path(), *settings))[0] for _ in range(ROUNDS)]
    best = fastest(*runs)
    rate, rate_alone = best["committed"] / best["seconds"], 1000 / SYNC_MS
    yield Figure(
        f"{TURNS_AT_ONCE} turns at once, syncs of {SYNC_MS} ms",
        f"{rate:,.0f} turns/s, {best['committed'] / best['syncs']:.0f} a sync",
        f"a sync each {rate_alone:.0f}",
        rate / rate_alone,
        least=20,
    )
    share = best["deltas_during_syncs"] / best["deltas"]
    on_loop = sum(run["syncs_on_loop"] for run in runs)
    work = "syncs on the loop's thread"
    yield Figure(work, f"{share:.0%} of deltas came during one", "", on_loop, 0, 0, unit="")


def compacted(bench: Bench, turns: int) -> Path:
    store = filled(bench, 1, turns)
    with serve(usual_answer(bench)) as server:
        model = ["--model", "bench", "--dialect", "anthropic", "--url", server.url]
        output([SETTLE, "compact", "--history", store, *model])
    return store


def compare_stores(bench: Bench, work: str, large: Path, empty: Path) -> Figure:
    rounds = [
        [median(measure_turns(bench, store, 100, "seconds")) for store in (large, empty)]
        for _ in range(2 * ROUNDS)
    ]
    ours, theirs = (min(times) for times in zip(*rounds, strict=True))
    return Figure(work, duration(ours), f"empty store {duration(theirs)}", ours / theirs, most=1.2)


def large_store(bench: Bench) -> Iterator[Figure]:
    yield compare_stores(
        bench,
        "a short conversation among 100,000 messages",
        filled(bench, LARGE_STORE_TURNS // SHORT_TURNS, SHORT_TURNS),
        filled(bench, 1, SHORT_TURNS),
    )
    yield compare_stores(
        bench,
        "a compacted conversation of 100,000 messages",
        compacted(bench, LARGE_STORE_TURNS),
        compacted(bench, SHORT_TURNS),
    )


def postgresql(bench: Bench) -> Iterator[Figure]:
    counts = {"1 worker": 1, "8 workers": 8}
    commits = program("commits", ROUNDS, POSTGRESQL_ROUND_MS, usual_answer(bench), *counts.values())
    rounds = results([ROOT / "scripts" / "with-postgres", *commits])
    for work, workers in counts.items():
        ours, plain, pipelined = (
            max(result[writer] for result in rounds if result["workers"] == workers)
            for writer in ("settle", "libpq", "pipelined")
        )
        rate = f"{ours:,.0f} commits/s"
        yield Figure(work, rate, f"libpq {plain:,.0f}", ours / plain, least=2 / 3)
        yield Figure(work, rate, f"pipelined libpq {pipelined:,.0f}", ours / pipelined)
