"""`settle send --json`, as far as a fault gauntlet needs it, on this package.

usage: gauntlet.py sync|async send OPTION... [PROMPT]
"""

import argparse
import asyncio
import dataclasses
import json
import sys
from pathlib import Path

import settle

parser = argparse.ArgumentParser()
parser.add_argument("flavor", choices=["sync", "async"])
parser.add_argument("command", choices=["send"])
parser.add_argument("prompt", nargs="?")
parser.add_argument("--json", action="store_true")
parser.add_argument("--url", dest="base_url")
parser.add_argument("--fallback-model", dest="fallbacks", action="append")
parser.add_argument("--tools", type=lambda path: json.loads(Path(path).read_text()))
parser.add_argument("--tool-result", action="append", default=[])
for name in ("dialect", "model", "history", "system"):
    parser.add_argument(f"--{name}")
for name in ("backoff-base", "stall-timeout", "max-tokens"):
    parser.add_argument(f"--{name}", type=json.loads)

options = vars(parser.parse_intermixed_args())
flavor, _, _, prompt, results = map(
    options.pop, ["flavor", "command", "json", "prompt", "tool_result"]
)


def send():
    with settle.Conversation(**options) as chat:
        for result in results:
            chat.add_result(*result.split("=", 1))
        return chat.send(prompt)


async def send_async():
    async with settle.AsyncConversation(**options) as chat:
        for result in results:
            await chat.add_result(*result.split("=", 1))
        return await chat.send(prompt)


try:
    print(json.dumps(dataclasses.asdict(send() if flavor == "sync" else asyncio.run(send_async()))))
except settle.SettleError as error:
    outcome = {"outcome": "discarded", "stop": error.fault and error.fault.stop, "tool_calls": []}
    print(json.dumps(outcome | {"error": {"message": str(error)}}))
    sys.exit(1)
