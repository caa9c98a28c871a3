"""Plays fault scenarios against a client command."""

import argparse
import shutil
import signal
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gauntlet.client import Client
from gauntlet.judge import Judge, describe
from gauntlet.providers import PROVIDERS
from gauntlet.scenarios import SCENARIOS
from gauntlet.script import Scenario
from gauntlet.stage import Stage
from support.dialects import DIALECTS
from support.server import Response, serve
from support.verdicts import Failure, Verdict, report


def play(scenario: Scenario, first_dialect: str, options: argparse.Namespace) -> list[str]:
    """Nothing if the client passes; else the reason, followed by the requests seen."""
    providers = {dialect: provider() for dialect, provider in PROVIDERS.items()}
    judge = Judge()
    log: list[str] = []
    stage: Stage

    def respond(path: str, headers: Mapping[str, str], raw: bytes) -> Response:
        return stage.respond(path, headers, raw)  # each turn has a new stage

    with tempfile.TemporaryDirectory() as home, serve(respond) as url:
        client = Client(options.command, Path(home), options.timeout)
        for number, turn in enumerate(scenario.turns, 1):
            dialect = DIALECTS[(DIALECTS.index(first_dialect) + turn.hop) % len(DIALECTS)]
            provider = providers[dialect]
            stage = Stage(turn, provider, client.interrupt)
            ended = client.send(turn, url, dialect, judge.call_ids)
            for n, exchange in enumerate(stage.exchanges, 1):
                log.append(
                    f"turn {number} request {n}, {len(exchange.raw)} bytes, "
                    f"got {describe(exchange)}"
                )
                log.append("  " + excerpt(exchange.raw))
            try:
                judge.check(turn, provider, stage.exchanges, ended)
            except Failure as failure:
                where = f"turn {number} ({dialect})" if turn.hop else f"turn {number}"
                return [
                    f"{where}: {failure}",
                    *log,
                    f"stdout: {excerpt(ended.stdout)}",
                    f"stderr: {excerpt(ended.stderr)}",
                ]
    return []


def excerpt(data: bytes, size: int = 1500) -> str:
    text = " ".join(data.decode(errors="replace").split())
    return text if len(text) <= 2 * size else f"{text[:size]} [...] {text[-size:]}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", metavar="SUBSTRING", help="play those whose NAME/DIALECT holds this"
    )
    parser.add_argument("--dialect", choices=DIALECTS)
    parser.add_argument("--jobs", type=int, default=12, metavar="N")
    parser.add_argument(
        "--timeout", type=float, default=20, metavar="SECONDS", help="for one turn (default 20)"
    )
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="show a failed scenario's requests"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="COMMAND...")
    options = parser.parse_args()
    if options.command[:1] == ["--"]:
        del options.command[0]
    if not options.command or not shutil.which(options.command[0]):
        parser.error("COMMAND must name a program")
    return options


def main() -> int:
    options = parse_arguments()
    # Clients would inherit an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    games = [
        (scenario, dialect)
        for scenario in SCENARIOS
        for dialect in scenario.dialects
        if options.only in f"{scenario.name}/{dialect}" and options.dialect in (None, dialect)
    ]

    def verdict(scenario: Scenario, dialect: str) -> Verdict:
        lines = play(scenario, dialect, options)
        shown = lines if options.verbose else lines[:1]
        return f"{scenario.name}/{dialect}", "\n    ".join(shown) or None

    with ThreadPoolExecutor(options.jobs) as pool:
        return report(pool.map(lambda game: verdict(*game), games))
