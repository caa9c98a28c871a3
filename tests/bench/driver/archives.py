"""The row that holds the reading of HAR files and cassettes to linear time and memory."""

import json
from collections.abc import Callable, Iterator

from . import traces
from .bench import SETTLE, Bench, program, race
from .report import Figure, duration, size

SIZES = (10**7, 10**8)
MOST_GROWTH = 12
URL = "https://service.example/v1/messages"


def har(body: str, count: int) -> str:
    request = {
        "method": "POST",
        "url": URL,
        "headers": [{"name": "x-api-key", "value": "key-0123"}],
    }
    entry = {"request": request, "response": {"status": 200, "content": {"text": body}}}
    return json.dumps({"log": {"entries": [entry] * count}}, indent=2, ensure_ascii=False)


def cassette(body: str, count: int) -> str:
    entry = (
        f"- request:\n    method: POST\n    uri: {URL}\n    headers:\n      x-api-key: [key-0123]\n"
        "  response:\n    status:\n      code: 200\n"
        f"    body:\n      string: {json.dumps(body, ensure_ascii=False)}\n"
    )
    return "interactions:\n" + entry * count


def archives(bench: Bench) -> Iterator[Figure]:
    body = traces.turn(bench, "anthropic", deltas=200).path.read_text()
    writers: dict[str, Callable[[str, int], str]] = {"HAR file": har, "cassette": cassette}
    for name, write in writers.items():
        entry_bytes = len(write(body, 1).encode())
        paths = [bench.save(write(body, length // entry_bytes)) for length in SIZES]
        small, large = race(*(program("command", SETTLE, "replay", "--json", p) for p in paths))
        for work, key, show in (
            (f"`settle replay` on a {name} of 100 MB", "seconds", duration),
            ("its memory", "peak_bytes", size),
        ):
            peer = f"10 MB {show(small[key])}"
            yield Figure(work, show(large[key]), peer, large[key] / small[key], most=MOST_GROWTH)
