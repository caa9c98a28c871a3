"""Checks that stores written by a release read the same today, and go on.

The release writes an SQLite file, and a store on the server of scripts/with-postgres. All that it
prints of them, today's build must print too: before its first write, and after that has migrated
the store. Its JSON may have more members, and its requests differ as export_as_released() says.
"""

import argparse
import os
from contextlib import closing
from functools import partial
from pathlib import Path

from support.command import program
from support.rig import Rig
from support.verdicts import Failure, report, verdict_of
from upgrade.mock import Mock, says
from upgrade.reading import NEW_CONVERSATION, check_readings, readings
from upgrade.store import Store
from upgrade.writing import (
    check_written,
    write_dialects,
    write_images,
    write_recoveries,
    write_tool_loops,
)


def check_going_on(store: Store, name: str) -> None:
    before = store.log(name)["messages"]
    store.send(name, [says("Still here.")], "Are you there?")
    after = store.log(name)["messages"]
    if after[: len(before)] != before or after[-1]["blocks"][0]["text"] != "Still here.":
        raise Failure(f"{name} does not go on from where it was")


def check_store(old: Store, today: Store, seeds: Path) -> None:
    write_tool_loops(old)
    write_recoveries(old)
    write_images(old)
    write_dialects(old, seeds)
    check_written(old)
    names, released = old.names(), readings(old)

    check_readings(today, released, "before the first write")
    check_readings(old, released, "after today's build has read it", is_today=False)
    today.send(NEW_CONVERSATION, [], "Hello.")
    old.run("list", status=2)  # The release rejects a later format, so the store has migrated.
    check_readings(today, released, "after the first write")
    for name in names:
        check_going_on(today, name)
    print(f"{len(names)} conversations give the same {len(released)} outputs, and go on")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=program, metavar="RELEASED_SETTLE")
    parser.add_argument("today", type=program, metavar="SETTLE")
    parser.add_argument("sources", type=Path, metavar="RELEASED_SOURCES")
    options = parser.parse_args()
    if "SETTLE_TEST_POSTGRESQL" not in os.environ:
        parser.error("run this under scripts/with-postgres")
    with closing(Rig(options.released)) as released, closing(Rig(options.today)) as today:
        mock, seeds = Mock(released), options.sources / "fuzz" / "seeds"

        def check(location: str) -> None:
            check_store(Store(released, location, mock), Store(today, location, mock), seeds)

        locations = {"SQLite": released.history, "PostgreSQL": os.environ["SETTLE_TEST_POSTGRESQL"]}
        verdicts = [verdict_of(kind, partial(check, at)) for kind, at in locations.items()]
    return report(verdicts)
