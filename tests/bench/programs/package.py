"""Times the calls of the package for Python, one by one. package.mjs does the same for Node.

usage: package.py HISTORY SHORT_URL LONG_URL TEXT IMAGE TRACE BODY

The first server gives a short answer, and the second the call in TRACE.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

ROUNDS = 4

settle = import_module("settle")
location, short_url, long_url, *paths = sys.argv[1:]
text, image, trace, body = (Path(path).read_bytes() for path in paths)
best: dict[str, float] = {}


def timed(name: str, call: Callable[[], object]) -> None:
    start = time.process_time()
    call()
    seconds = time.process_time() - start
    best[name] = min(seconds, best.get(name, seconds))


def time_round(history: object, number: int) -> None:
    def open_chat(name: str, url: str) -> Any:
        server = {"model": "bench", "dialect": "anthropic", "base_url": url, "api_key": "unused"}
        return settle.Conversation(history, conversation=f"{name} {number}", **server)

    with open_chat("imported", short_url) as chat:
        timed("import_messages", lambda: chat.import_messages(body))
        timed("messages", chat.messages)
        timed("export", lambda: chat.export("Go on."))
        chat.send("Go on.")
        timed("send, on that conversation", lambda: chat.send("Go on."))
    with open_chat("image", short_url) as chat:
        timed("send, with an image", lambda: chat.send(["What is this?", image]))
    with open_chat("call", long_url) as chat:
        timed("stream, of a call", lambda: list(chat.stream("Write it.")))
        timed("add_result", lambda: chat.add_result("call_0", text.decode()))
    timed("judge", lambda: settle.judge(trace))


with settle.History(location) as shared:
    for round_number in range(ROUNDS):
        time_round(shared, round_number)
print(json.dumps(best))
