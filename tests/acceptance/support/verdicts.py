"""How a check fails, and how it reports."""

from collections.abc import Iterable


class Failure(Exception):
    """settle has not done what it should."""


def expect(condition: object, reason: str) -> None:
    if not condition:
        raise Failure(reason)


def report(verdicts: Iterable[tuple[str, str | None]]) -> int:
    """Takes names, each with why it failed or None. Prints the failures and the counts.

    Gives the exit status. A run that has checked nothing has not passed.
    """
    passed = failed = 0
    for name, reason in verdicts:
        if reason is None:
            passed += 1
        else:
            failed += 1
            print(f"FAIL {name}: {reason}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1
