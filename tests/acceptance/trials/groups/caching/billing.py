"""A cache that bills as Anthropic does."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from support.dialects import Json
from support.rig import Request
from support.verdicts import expect
from trials.kit.strict.view import listed

READ, WRITE = 0.1, {"5m": 1.25, "1h": 2.0}
MOST_MARKS, LOOK_BACK, LEAST_TOKENS = 4, 20, 1024
SETTINGS = (
    "tool_choice",
    "thinking",
    "output_config",
    "reasoning",
    "reasoning_effort",
    "response_format",
)
SUMMARISE = "Sum it all up now, marker 7391."


def unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: unmarked(inner) for name, inner in value.items() if name != "cache_control"}
    return [unmarked(inner) for inner in value] if isinstance(value, list) else value


def lifetimes(value: Any) -> Iterator[str]:
    """That of each mark in a value."""
    if isinstance(value, dict) and (mark := value.get("cache_control")):
        expect(
            mark["type"] == "ephemeral" and mark.get("ttl", "5m") in WRITE,
            f"cache_control: invalid value {mark}",
        )
        yield mark.get("ttl", "5m")
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from lifetimes(inner)


def blocks_of(body: Json) -> Iterator[Json]:
    """In the order in which they are cached.

    A string is one block of text, as it is to the server.
    """
    yield from body.get("tools", [])
    yield from listed(body.get("system"))
    settings = {
        name: body[name]
        for name in SETTINGS
        if body.get(name) not in (None, "auto", {"type": "auto"})
    }
    for message in body["messages"]:
        blocks = [
            dict(block)
            for block in (*listed(message.get("content")), *message.get("tool_calls", []))
        ]
        if "cache_control" in message:  # OpenRouter takes it for the last block's
            blocks[-1]["cache_control"] = message["cache_control"]
        for block in blocks:
            if block.get("type") == "tool_result":
                block["content"] = listed(block.get("content"))
            yield block | {
                "role": message["role"],
                "settings": None if message["role"] == "system" else settings,
            }


@dataclass(frozen=True)
class Bill:
    size: int
    read: int
    written: int
    cost: float
    marks: tuple[str, ...]  # the lifetime of each
    is_summary: bool


class Cache:
    """Writes an entry at each mark, and reads the longest entry that lies within the look-back of
    one.
    """

    def __init__(self) -> None:
        self.entries: set[bytes] = set()
        self.bills: list[Bill] = []

    def charge(self, request: Request) -> Bill:
        blocks = list(blocks_of(request.body))
        marks = [
            (place, lifetime) for place, block in enumerate(blocks) for lifetime in lifetimes(block)
        ]
        for lifetime in lifetimes({"cache_control": request.body.get("cache_control")}):
            marks += [] if (len(blocks) - 1, lifetime) in marks else [(len(blocks) - 1, lifetime)]
        order = tuple(lifetime for _, lifetime in marks)
        expect(
            len(marks) <= MOST_MARKS,
            f"{len(marks)} blocks have cache_control, but at most {MOST_MARKS} may",
        )
        expect(list(order) == sorted(order), "a cache_control of 1h must not come after one of 5m")
        expect(
            len(dict(marks)) == len(set(marks)),
            "the last block's cache_control has another ttl than the request's",
        )
        expect(
            all(blocks[place].get("type") != "thinking" for place, _ in marks),
            "cache_control on thinking",
        )

        bare = [unmarked(block) for block in blocks]
        texts = [json.dumps(block, sort_keys=True).encode() for block in bare]
        keys = list(
            accumulate(texts, lambda key, text: hashlib.sha256(key + text).digest(), initial=b"")
        )[1:]
        # In tokens.
        ends = list(accumulate(len(json.dumps(block | {"settings": None})) // 4 for block in bare))
        reached = {
            near for place, _ in marks for near in range(max(place - LOOK_BACK + 1, 0), place + 1)
        }
        read = paid_to = max(
            (ends[place] for place in reached if keys[place] in self.entries), default=0
        )
        cost = READ * read
        for place, lifetime in marks:
            if ends[place] >= LEAST_TOKENS:
                self.entries.add(keys[place])
                cost += WRITE[lifetime] * max(ends[place] - paid_to, 0)
                paid_to = max(paid_to, ends[place])
        cost += ends[-1] - paid_to
        self.bills.append(
            Bill(ends[-1], read, paid_to - read, cost, order, SUMMARISE in request.raw)
        )
        return self.bills[-1]

    def expect_near_ideal(self, lifetime: str = "5m") -> None:
        """The ideal writes each token once, and reads it ever after."""
        sizes = [bill.size for bill in self.bills]
        ideal = WRITE[lifetime] * sizes[-1] + READ * sum(sizes[:-1])
        ratio = sum(bill.cost for bill in self.bills) / ideal
        expect(ratio <= 1.1, f"{len(sizes)} requests cost {ratio:.2f} times the ideal")
