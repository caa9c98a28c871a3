"""What a raw request holds, in any dialect."""

import json
from collections.abc import Iterator
from typing import Any

from support.dialects import Json
from support.rig import Request

# Given as the wording, so that a request for a summary is known in either form.
SUMMARISE = "ZZ-sum-it-up"


def holds(request: Request, text: str) -> bool:
    return text in request.raw.replace("\\/", "/")


def is_summary(request: Request) -> bool:
    return SUMMARISE in request.raw


def tokens(request: Request) -> int:
    return len(request.raw) // 4


def model_of(request: Request) -> str:
    return str(request.body.get("model") or request.path.rpartition("/")[2].partition(":")[0])


def messages(request: Request) -> list[Json]:
    return next(
        list(request.body[name])
        for name in ("messages", "input", "contents")
        if name in request.body
    )


def walk(value: Any) -> Iterator[Any]:
    yield value
    for child in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from walk(child)


def longest_string(request: Request) -> int:
    return max(len(value) for value in walk(request.body) if isinstance(value, str))


def calls_in(request: Request) -> list[Any]:
    """The input of each call, in any dialect."""
    nodes = (node for node in walk(messages(request)) if isinstance(node, dict))
    calls = (
        node for node in nodes if "name" in node and node.keys() & {"input", "args", "arguments"}
    )
    return [
        json.loads(call["arguments"])
        if "arguments" in call
        else call.get("input", call.get("args"))
        for call in calls
        if call.get("type") != "server_tool_use"
    ]


def count_results(request: Request) -> int:
    nodes = (node for node in walk(messages(request)) if isinstance(node, dict))
    kinds = ("tool_result", "function_call_output")
    return sum(
        node.get("role") == "tool" or node.get("type") in kinds or "functionResponse" in node
        for node in nodes
    )


def index_of(request: Request, text: str) -> int:
    return next(
        index for index, message in enumerate(messages(request)) if text in json.dumps(message)
    )


def limit_of(request: Request) -> int:
    body = request.body | request.body.get("generationConfig", {})
    names = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
    return next((int(body[name]) for name in names if name in body), 0)
