"""Runs `settle send` against a real llama.cpp server, in the three dialects that it speaks."""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from real_server.checks import CHECKS
from real_server.model import Model
from real_server.server import PATIENCE_SECONDS, serve
from support.command import program
from support.dialects import ANTHROPIC, CHAT, RESPONSES
from support.rig import Rig
from support.verdicts import Verdict, report, verdict_of

BASES = {ANTHROPIC: "", CHAT: "/v1", RESPONSES: "/v1"}


def converse(settle: Path, model: Model, dialect: str, url: str) -> Iterator[Verdict]:
    with closing(Rig(settle)) as rig:
        rig.url, rig.dialect, rig.model = url + BASES[dialect], dialect, "m"
        rig.timeout = PATIENCE_SECONDS
        for check, but in CHECKS[model]:
            if dialect != but:
                yield verdict_of(f"{check.__name__}/{dialect}", partial(check, rig))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settle", type=program, metavar="SETTLE")
    parser.add_argument("server", type=program, metavar="LLAMA_SERVER")
    options = parser.parse_args()

    def verdicts_of(model: Model) -> list[Verdict]:
        with serve(options.server, model) as url:
            return [*chain(*(converse(options.settle, model, dialect, url) for dialect in BASES))]

    with ThreadPoolExecutor(2) as pool:
        return report(chain.from_iterable(pool.map(verdicts_of, CHECKS)))
