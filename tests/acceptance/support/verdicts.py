"""How a check fails, and how it reports."""

from collections.abc import Callable, Iterable

Verdict = tuple[str, str | None]  # a name, and why it failed if it did


class Failure(Exception):
    """settle has not done what it should."""


def expect(condition: object, reason: str) -> None:
    if not condition:
        raise Failure(reason)


def verdict_of(name: str, check: Callable[[], object]) -> Verdict:
    try:
        check()
    except Failure as failure:
        return name, f"{failure!s:.800}"
    except Exception as problem:  # unexpected output must fail its own check, not the run
        return name, f"{type(problem).__name__}: {problem!s:.800}"
    return name, None


def report(verdicts: Iterable[Verdict]) -> int:
    """Prints the failures and the counts, and gives the exit status. An empty run fails."""
    passed = failed = 0
    for name, reason in verdicts:
        if reason is None:
            passed += 1
        else:
            failed += 1
            print(f"FAIL {name}: {reason}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1
