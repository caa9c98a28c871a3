"""Holds what `settle replay` printed against what is wanted."""

import json
from collections.abc import Iterator
from typing import Any

from support.dialects import Json


def holds(got: Any, want: Any) -> bool:
    """Whether `got` has all of `want`; a null member may be left out."""
    if isinstance(want, dict):
        return isinstance(got, dict) and all(
            holds(got.get(key), value) for key, value in want.items()
        )
    if isinstance(want, list):
        return isinstance(got, list) and len(got) == len(want) and all(map(holds, got, want))
    return bool(got == want) and isinstance(got, bool) == isinstance(want, bool)


def differences(got: Json, want: Json) -> Iterator[str]:
    committed = got["outcome"] == "committed"
    for key in ("outcome", "stop", *(("dialect", "text", "thinking") if committed else ())):
        if key in want and got.get(key) != want[key]:
            yield f"{key} is {got.get(key)!r:.70}, not {want[key]!r:.70}"
    calls = got.get("tool_calls", [])
    if not committed:
        decision = got.get("decision", {})
        if calls:
            yield "a discarded turn shows tool calls"
        if "decision" in want and decision.get("kind") != want["decision"]:
            yield f"decision is {decision.get('kind')}, not {want['decision']}"
        if (
            "wait_ms" in want
            and not want["wait_ms"] <= decision.get("wait_ms", -1) <= want["wait_ms"] + 1000
        ):
            yield f"wait_ms is {decision.get('wait_ms')}, the server asked for {want['wait_ms']}"
        return
    wanted = want.get("tool_calls", calls)
    if not holds(calls, wanted) or [call["input"] for call in calls] != [
        call["input"] for call in wanted
    ]:
        yield f"tool_calls are {calls!r:.120}"
    if len({call["id"] for call in calls if call.get("id")}) != len(calls):
        yield "tool calls lack distinct ids"
    message = json.dumps(got["message"])
    choices = [want[key] for key in ("signatures", "signatures_at_item_done") if want.get(key)]
    if choices and not any(
        all(json.dumps(signature) in message for signature in choice) for choice in choices
    ):
        yield "a signature is missing from the message"
    if "content" in want:
        blocks = [block for block in want["content"] if block["type"] != "text" or block["text"]]
        if not holds(got["message"].get("content"), blocks):
            yield "message.content differs from the official SDK's"
