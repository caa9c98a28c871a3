"""Plain SQL can read the store."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import Any

from support.dialects import CHAT
from support.rig import Rig
from support.verdicts import Failure, expect
from trials.kit.wire import answer, error
from trials.registry import trial


def every_row(rig: Rig) -> list[tuple[Any, ...]]:
    """The rows of all tables and views, whose names are free.

    Text comes as str, up to a NUL, as LIKE sees it.
    """
    try:
        with closing(sqlite3.connect(rig.history)) as db:
            db.text_factory = lambda text: text.partition(b"\0")[0].decode(errors="replace")
            sources = db.execute(
                "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
            ).fetchall()
            return [row for (source,) in sources for row in db.execute(f'SELECT * FROM "{source}"')]
    except sqlite3.Error as problem:
        raise Failure(f"plain SQL fails: {problem}") from problem


@trial("name", "tokens-by-model", "faults", "messages")
def plain_sql_finds(rig: Rig, subject: str) -> None:
    """Some table or view has it as text and numbers, so that `WHERE name = 'main'` and the like
    find it.
    """
    replies = [
        error(429, "Slow down.", kind="rate_limit_error"),
        answer(CHAT, "It is raining.", tokens=(1234, 567)),
    ]
    rig.serve(CHAT, lambda request: replies[len(rig.seen) > 1], model="weather-model")
    rig.commit("How is Oslo?")
    is_wanted: dict[str, Callable[[tuple[Any, ...]], bool]] = {
        "name": lambda row: "main" in row,
        "tokens-by-model": lambda row: all(value in row for value in ("weather-model", 1234, 567)),
        "faults": lambda row: "rate_limit" in row,
        "messages": lambda row: any(
            isinstance(value, str) and "It is raining." in value for value in row
        ),
    }
    expect(any(map(is_wanted[subject], every_row(rig))), "no row of any table or view has it")
