"""Measure settle beside its peers, and print the figures as Markdown.

It installs what is missing, and builds in build-bench/. It exits with 1 if a target is missed.
SETTLE_BENCH_SDKS may name a folder in which the packages of peers/package.json are installed.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import archives, checking, clouds, commands, network, python, reading, storing, typescript
from .bench import BUILD, ROOT, Bench, build, describe_machine
from .report import Figure, Timing, print_figures, print_timings

TARGETS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "long-turns": reading.long_turns,
    "recordings": reading.recordings,
    "sdks": reading.beside_sdks,
    "bedrock": clouds.bedrock,
    "corners": reading.corners,
    "scaling": reading.scaling,
    "schema": checking.schema,
    "request": storing.request,
    "later-turn": storing.later_turn,
    "syncs": storing.syncs,
    "shared-syncs": storing.shared_syncs,
    "large-store": storing.large_store,
    "paced": network.paced,
    "crowd": network.crowd,
    "python-long-turns": python.long_turns,
    "python-one-event": python.one_event_a_read,
    "python-paced": python.paced,
    "typescript-long-turns": typescript.long_turns,
    "typescript-one-event": typescript.one_event_a_read,
    "replay": commands.replay,
    "archives": archives.archives,
    "postgresql": storing.postgresql,
}
TIMINGS: dict[str, Callable[[Bench], Iterator[Timing]]] = {
    "commands": commands.commands,
    "calls": commands.calls,
    "python-calls": commands.python_calls,
    "typescript-calls": commands.typescript_calls,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        choices=[*TARGETS, *TIMINGS],
        metavar="ROW",
        help="measure only this; repeatable: %(choices)s",
    )
    parser.add_argument("--seed", type=int, default=1, help="of the generated inputs (1)")
    parser.add_argument(
        "--traces",
        type=Path,
        default=Path(os.environ.get("SETTLE_RECORDINGS") or ROOT.parent / "shared", "traces"),
        metavar="DIR",
        help="real recordings, as DIALECT/NAME.sse (traces/ in SETTLE_RECORDINGS or ../shared)",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    rows = arguments.only or [*TARGETS, *TIMINGS]
    build()
    print(f"{describe_machine()}; seed {arguments.seed}.")
    # In the build folder, since a temporary one may be in memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        bench = Bench(Path(scratch), arguments.seed, arguments.traces.resolve())
        all_hold = print_figures({row: TARGETS[row](bench) for row in rows if row in TARGETS})
        print_timings([TIMINGS[row](bench) for row in rows if row in TIMINGS])
    return int(not all_hold)


if __name__ == "__main__":
    sys.exit(main())
