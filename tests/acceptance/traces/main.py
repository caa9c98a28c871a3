"""Replays each trace, and holds the result against its .want.json.

A trace passes when it gives that result as saved and in tiny reads. A stream that commits must also
give it with its dialect left to detect and as people save captures, and be discarded when it is cut
before its terminal signal.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from support.command import program
from support.dialects import Json
from support.recordings import find_or_skip
from support.rig import Rig, complaint_of
from support.verdicts import Failure, Verdict, expect, report, verdict_of
from traces.forms import binary_forms, cuts, saved_forms
from traces.judge import differences

CASES = Path(__file__).resolve().parents[1] / "cases"


def replay(rig: Rig, data: bytes, flags: Sequence[str]) -> Json:
    done = rig.run("replay", "--json", *flags, rig.file("trace", data))
    (rig.home / "trace").unlink()  # writing over a file would make the system sync it
    expect(done.returncode in (0, 1), complaint_of(done))
    got: Json = json.loads(done.stdout.decode())
    json.dumps(got, ensure_ascii=False, allow_nan=False).encode()  # raises on a lone surrogate
    is_committed = got["outcome"] == "committed"
    expect(is_committed == (done.returncode == 0), f"exit {done.returncode} with {got['outcome']}")
    return got


def runs_of(trace: Path, want: Json) -> Iterator[tuple[str, bytes, Sequence[str]]]:
    """The name, the bytes and the flags of each way to replay it."""
    body, dialect = trace.read_bytes(), ("--dialect", want["dialect"])
    yield "as saved", body, dialect
    yield "1-byte reads", body, (*dialect, "--chunk", "1")
    if want["outcome"] == "committed" and trace.suffix == ".sse":
        forms = [*saved_forms(body), *(("cut", body[:at]) for at in cuts(body, trace.name))]
    elif "terminal_at" in want:
        forms = [*binary_forms(body, want["terminal_at"], trace.name)]
    else:
        return
    yield "dialect detected", body, ("--chunk", "61")
    yield from ((name, data, dialect) for name, data in forms)


def wanted_of_cut(data: bytes) -> Json:
    has_effects = b'"mcp_' in data  # a call that the server made may not be made again
    return {"outcome": "discarded"} | ({} if has_effects else {"decision": "backoff"})


def check(rig: Rig, trace: Path) -> None:
    want: Json = json.loads(trace.with_suffix(".want.json").read_bytes())
    for name, data, flags in runs_of(trace, want):
        try:
            got = replay(rig, data, flags)
            for difference in differences(got, wanted_of_cut(data) if name == "cut" else want):
                raise Failure(difference)
        except Failure as failure:
            raise Failure(f"{name}, {len(data)} bytes: {failure}") from None


def usual_folders() -> list[Path]:
    recorded = (find_or_skip(name, f"the recordings in {name}/") for name in ("traces", "bedrock"))
    return [CASES, *filter(None, recorded)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settle", type=program, metavar="SETTLE")
    parser.add_argument(
        "folders", nargs="*", type=Path, metavar="FOLDER", help="(cases/, and the recordings)"
    )
    options = parser.parse_args()
    paths = (path for folder in options.folders or usual_folders() for path in folder.rglob("*"))
    traces = sorted(path for path in paths if path.suffix in (".sse", ".http"))

    def judge(trace: Path) -> Verdict:
        with closing(Rig(options.settle)) as rig:
            rig.timeout = 20
            return verdict_of(str(trace), lambda: check(rig, trace))

    with ThreadPoolExecutor(4) as pool:
        return report(pool.map(judge, traces))
