"""What a request must carry back to the model that wrote an answer."""

import json
from collections.abc import Iterator
from itertools import takewhile
from math import inf
from typing import Any

from gauntlet.providers.openai_chat import LONGEST_ID
from support.dialects import Json
from support.verdicts import Failure

SIGNATURES = ("signature", "encrypted_content", "thoughtSignature")


def objects_in(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from objects_in(member)


def signatures_in(value: Any) -> list[str]:
    return [each[name] for each in objects_in(value) for name in SIGNATURES if each.get(name)]


def lists_of_parts(body: Json) -> list[list[Json]]:
    messages = body.get("messages") or body.get("contents") or []
    lists = [body.get("input"), *(each.get("content") or each.get("parts") for each in messages)]
    return [parts for parts in lists if isinstance(parts, list)]


def check_carried(body: Json, answer: Json, want: Json) -> None:
    """The request has the trace's signatures and call ids."""
    # Responses rejects reasoning that no item follows.
    items = reversed(answer["message"].get("output", []))
    trailing = signatures_in(list(takewhile(lambda item: item["type"] == "reasoning", items)))
    sent = json.dumps([body, trailing])
    choices = [want.get("signatures", []), *filter(None, [want.get("signatures_at_item_done")])]
    if not any(all(json.dumps(each) in sent for each in choice) for choice in choices):
        raise Failure("a signature is missing")
    # A replayed trace names no server, so an id that is too long for OpenAI has to be replaced.
    longest = LONGEST_ID if want["dialect"] == "openai-chat" else inf
    for call in want.get("tool_calls", []):
        if 0 < len(call.get("id", "")) <= longest and json.dumps(call["id"]) not in sent:
            raise Failure(f"the call id {call['id']} has changed")


def check_like(body: Json, accepted: list[Json]) -> None:
    """The request has what an accepted one had, in its order. Unsigned reasoning is optional."""
    if len(signatures_in(body)) < len(signatures_in(accepted)):
        raise Failure("the accepted request had more signatures")
    ours = (part.get("type") for parts in lists_of_parts(body) for part in parts)
    for parts in lists_of_parts({"input" if "input" in body else "messages": accepted}):
        for part in parts:
            is_needed = "type" in part and (part["type"] != "reasoning" or signatures_in(part))
            if is_needed and part["type"] not in ours:  # each search goes on from the last
                raise Failure(f"the accepted request had a further {part['type']}")
