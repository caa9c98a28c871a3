"""What the validator lets through."""

import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from support.dialects import CHAT, Json
from support.recordings import RECORDINGS
from support.rig import Rig
from support.verdicts import expect
from trials.kit import wire
from trials.kit.tools import STRING, closed
from trials.registry import trial


def commits(rig: Rig, cases: Sequence[tuple[Json, Any]]) -> list[bool]:
    """Whether each value commits as the answer under its schema, at a server that takes
    any schema.
    """
    rig.serve(
        CHAT,
        lambda request: wire.answer(CHAT, json.dumps(cases[int(request.body["model"][5:])][1])),
    )

    def judge(number: int) -> bool:
        where = [
            "--url",
            rig.url,
            "--dialect",
            CHAT,
            "--model",
            f"case-{number}",
            "--max-requests",
            "1",
        ]
        done = rig.run(
            "send",
            "--json",
            *where,
            "--schema",
            rig.file(f"{number}.json", cases[number][0]),
            "Answer.",
        )
        expect(
            done.returncode in (0, 1),
            f"exit {done.returncode}: {done.stderr.decode().strip()}; {cases[number]}",
        )
        fault = json.loads(done.stdout).get("error") or {}
        expect(
            done.returncode == 0 or fault["kind"] == "invalid_input", f"{fault} for {cases[number]}"
        )
        return done.returncode == 0

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(judge, range(len(cases))))


def expect_verdicts(rig: Rig, *rows: tuple[Json, Any, Any]) -> None:
    """Each row is a schema, a value that fits it, and one that does not."""
    cases = [(schema, value) for schema, *values in rows for value in values]
    wanted = [True, False] * len(rows)
    wrong = [
        case
        for case, got, fits in zip(cases, commits(rig, cases), wanted, strict=True)
        if got != fits
    ]
    expect(not wrong, f"{len(wrong)} wrong verdict(s): {wrong}")


@trial()
def draft_7_spellings(rig: Rig) -> None:
    """`definitions`, `items` as an array, `additionalItems` and `dependencies` are understood."""
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    expect_verdicts(
        rig,
        (
            draft | closed(a={"$ref": "#/definitions/name"}) | {"definitions": {"name": STRING}},
            {"a": "x"},
            {"a": 1},
        ),
        (
            draft | closed(a={"type": "array", "items": [STRING, {"type": "number"}]}),
            {"a": ["x", 1]},
            {"a": [1, "x"]},
        ),
        (
            draft | closed(a={"items": [STRING], "additionalItems": False}),
            {"a": ["x"]},
            {"a": ["x", "y"]},
        ),
        (draft | {"type": "object", "dependencies": {"a": ["b"]}}, {"a": 1, "b": 2}, {"a": 1}),
    )


@trial()
def what_cannot_be_judged_passes(rig: Rig) -> None:
    """A remote $ref, a format or a broken pattern rejects nothing, even under `not`, and hides no
    other breach.
    """
    unknown: list[Json] = [
        {"$ref": "urn:example:elsewhere"},
        {"format": "email"},
        {"pattern": "(unclosed"},
    ]
    unknown += [{"not": unknown[0]}, {"not": unknown[2]}, {"oneOf": [unknown[0], STRING]}]
    expect_verdicts(
        rig, *((closed(a=it, b=STRING), {"a": "x", "b": "y"}, {"a": "x", "b": 1}) for it in unknown)
    )


@trial()
def the_validators_work_is_bounded(rig: Rig) -> None:
    """Valid values commit under a reference to itself, 2^60 paths through a schema, and a pattern
    that backtracks.
    """
    forks: Json = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)} | {
        "d60": STRING
    }
    cases = [
        (closed(a={"$ref": "#/properties/a"}), {"a": "x"}),
        (closed(a={"$ref": "#/$defs/d0"}) | {"$defs": forks}, {"a": "x"}),
        (closed(a={"pattern": "^(a+)+b|!$"}), {"a": "a" * 80 + "!"}),
    ]
    verdicts = commits(rig, cases)
    expect(all(verdicts), f"committed: {verdicts}")


SUITE = RECORDINGS / "json-schema"
DRAFT = "https://json-schema.org/draft/2020-12/schema"


def beyond_the_validator(schema: Any, is_root: bool = True) -> Iterator[str]:
    """Each keyword in a schema of the suite that excuses it from rejecting invalid values."""
    members: Iterable[tuple[Any, Any]] = (
        schema.items()
        if isinstance(schema, dict)
        else enumerate(schema)
        if isinstance(schema, list)
        else ()
    )
    for name, value in members:
        if (
            name in ("$dynamicRef", "unevaluatedItems", "unevaluatedProperties")
            # Remote, or by $id.
            or (name == "$ref" and isinstance(value, str) and not value.startswith("#"))
            or (name == "$id" and not is_root)  # it moves the base of the references in it
            or (name == "$schema" and value != DRAFT)  # other vocabularies
            # Not every engine compiles it.
            or "\\p{" in (str(value) if name == "pattern" else str(name))
        ):
            yield str(name)
        yield from beyond_the_validator(value, is_root=False)


@trial(needs="json-schema")
def the_json_schema_test_suite(rig: Rig) -> None:
    """No valid instance of the official suite is rejected, and every invalid one is, where it can
    be judged.
    """
    cases, wanted = [], []
    for path in sorted(SUITE.glob("*.json")):
        for group in json.loads(path.read_text(encoding="utf-8")):
            schema = (
                group["schema"]
                if isinstance(group["schema"], dict)
                else {"allOf": [group["schema"]]}
            )
            for test in group["tests"]:
                if test["valid"] or not any(beyond_the_validator(schema)):
                    cases.append((schema, test["data"]))
                    wanted.append(
                        (
                            test["valid"],
                            f"{path.stem}: {group['description']}: {test['description']}",
                        )
                    )
    expect(len(cases) > 1000, f"only {len(cases)} cases in {SUITE}")
    wrong = [
        (got, name)
        for got, (is_valid, name) in zip(commits(rig, cases), wanted, strict=True)
        if got != is_valid
    ]
    names = [f"{'passed' if got else 'rejected'} {name}" for got, name in sorted(wrong)]
    expect(not wrong, f"{len(wrong)} of {len(cases)} verdicts are wrong: {names}")
