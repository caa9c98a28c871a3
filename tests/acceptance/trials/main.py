"""Runs trials against an installed settle."""

import argparse
import importlib
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain

from support.command import program
from support.recordings import find_or_skip
from support.rig import Rig
from support.verdicts import Verdict, report, verdict_of
from trials import groups
from trials.registry import TRIALS, Trial

GROUPS = [module.name for module in pkgutil.iter_modules(groups.__path__)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settle", type=program, metavar="SETTLE", help="PREFIX/bin/settle")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)} (all)")
    parser.add_argument(
        "--only", default="", metavar="SUBSTRING", help="run those whose name holds this"
    )
    parser.add_argument("--jobs", type=int, default=3, metavar="N")
    options = parser.parse_intermixed_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)}")
    return options


def choose(names: list[str], substring: str) -> list[Trial]:
    for module in pkgutil.walk_packages(groups.__path__, f"{groups.__name__}."):
        importlib.import_module(module.name)
    return [
        trial
        for trial in TRIALS
        if trial.name.partition("/")[0] in names and substring in trial.name
    ]


def main() -> int:
    options = parse_arguments()
    chosen = choose(options.groups or GROUPS, options.only)
    trials = [each for each in chosen if not each.needs or find_or_skip(each.needs, each.name)]
    if chosen and not trials:
        return 0

    def play(trial: Trial) -> Verdict:
        with closing(Rig(options.settle)) as rig:
            return verdict_of(trial.name, lambda: trial.play(rig))

    with ThreadPoolExecutor(options.jobs) as pool:
        together = pool.map(play, (trial for trial in trials if not trial.is_alone))
        return report(chain(together, (play(trial) for trial in trials if trial.is_alone)))
