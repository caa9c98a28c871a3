"""Anthropic Messages, with signatures that are bound to the prefix, as on the newest models."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from gauntlet.providers.base import (
    Frame,
    Item,
    Provider,
    Rendering,
    Request,
    Stale,
    arguments,
    call_text,
    deltas,
    output_tokens,
    plain,
    require,
    sse,
)
from gauntlet.script import Answer, Block, Call, Error, Search, Text, Thinking
from support.command import KEY
from support.dialects import Json, as_blocks

ERRORS = {
    "rate_limit": (
        429,
        "This request would exceed your organization's rate limit of 30,000 input tokens "
        "per minute.",
    ),
    "overloaded": (529, "Overloaded"),
    "server": (500, "Internal server error"),
    "auth": (401, "invalid x-api-key"),
    "billing": (
        400,
        "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing.",
    ),
    "bad_request": (400, "temperature: range: 0..1"),
    "overflow": (400, "prompt is too long: {tokens} tokens > {limit} maximum"),
    "high_limit": (
        400,
        "max_tokens: {tokens} > {limit}, "
        "which is the maximum allowed number of output tokens for this model",
    ),
}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
STOPS = {
    "end": "end_turn",
    "tool_use": "tool_use",
    "max_tokens": "max_tokens",
    "pause": "pause_turn",
    "filter": "refusal",
}
FIELDS = {
    "text": {"text", "citations"},
    "thinking": {"thinking", "signature"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "server_tool_use": {"id", "name", "input", "caller"},
    "web_search_tool_result": {"tool_use_id", "content", "caller"},
}


class Anthropic(Provider):
    keep_alive = sse({"type": "ping"}, named=True)
    not_json = "The request body is not valid JSON"

    def parse(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        require(path.partition("?")[0] == "/v1/messages", "Not Found", 404)
        known = headers.get("x-api-key") == KEY or headers.get("authorization") == f"Bearer {KEY}"
        require(known, "x-api-key header is required", 401)
        require(headers.get("anthropic-version"), "anthropic-version: header is required")
        require(
            isinstance(body.get("max_tokens"), int) and body["max_tokens"] > 0,
            "max_tokens: Field required",
        )
        require(body["messages"], "messages: at least one message is required")
        for n, tool in enumerate(body.get("tools", [])):
            require(
                "name" in tool and "input_schema" in tool,
                f"tools.{n}.custom.input_schema: Field required",
            )
        request = Request(body["model"], bool(body.get("stream")), body["max_tokens"], body)
        system = as_blocks(body.get("system", []))
        request.items += [Item("system", block["text"]) for block in system]
        request.prefix += map(plain, [*body.get("tools", []), *system])

        seen: set[str] = set()
        unanswered: dict[str, str] = {}
        for n, role, blocks in _merged(body["messages"]):
            for at, block in enumerate(blocks):
                where = f"messages.{n}.content.{at}"
                _check_shape(where, role, block)
                if block["type"] == "thinking" and self.checks_prefixes:
                    self._check_signature(where, block, request)
                request.prefix.append(_placed(role, block))
                if block["type"] == "tool_result":
                    request.items.append(_result(where, block, unanswered))
                    continue
                require(role == "assistant" or not unanswered, _no_result(n - 1, unanswered))
                if block["type"] == "text":
                    request.items.append(Item(role, block["text"]))
                elif block["type"] == "thinking":
                    request.signatures.append(block["signature"])
                elif block["type"] == "tool_use":
                    require(block["id"] not in seen, f"{where}: `tool_use` ids must be unique")
                    seen.add(block["id"])
                    unanswered[block["id"]] = call_text(block["name"], block["input"])
                    request.items.append(Item("call", unanswered[block["id"]]))
                elif block["type"] == "server_tool_use":
                    paused = block is as_blocks(body["messages"][-1]["content"])[-1]
                    require(
                        paused or any(other.get("tool_use_id") == block["id"] for other in blocks),
                        f"{where}: `web_search` tool use was found without a "
                        "`web_search_tool_result` block",
                    )
                    request.items.append(Item("search", block["input"]["query"]))
            require(role == "assistant" or not unanswered, _no_result(n - 1, unanswered))
        require(not unanswered, _no_result(n, unanswered))
        require(
            role == "user" or blocks[-1]["type"] == "server_tool_use",
            "This model does not support assistant message prefill. "
            "The conversation must end with a user message.",
        )
        return request

    def _check_signature(self, where: str, block: Json, request: Request) -> None:
        invalid = f"{where}: Invalid `signature` in `thinking` block"
        seal = self.seals.get(block["signature"])
        if not seal or (seal.model, seal.text) != (request.model, block["thinking"]):
            raise Stale(invalid)
        if not _is_bound(seal.before, request.prefix):
            raise Stale(f"{invalid}. The block is bound to a different conversation.")

    def render(self, answer: Answer, request: Request) -> Rendering:
        usage = {"input_tokens": request.tokens, "output_tokens": 1}
        message: Json = {
            "id": self.mint("msg_"),
            "type": "message",
            "role": "assistant",
            "model": request.model,
        }
        message |= {"content": [], "stop_reason": None, "stop_sequence": None, "usage": usage}
        frames = [Frame(_frame("message_start", message=message)), Frame(self.keep_alive)]
        wire: list[tuple[int, Json, list[Json], Json]] = []
        resumed = as_blocks(request.body["messages"][-1]["content"])[-1]
        if resumed["type"] == "server_tool_use":
            result = {"type": "web_search_tool_result", "tool_use_id": resumed["id"], "content": []}
            wire.append((-1, result, [], result))
        for n, block in enumerate(answer.blocks):
            before = request.prefix + [_placed("assistant", whole) for *_, whole in wire]
            wire.append((n, *self._stream_block(block, request.model, before)))
        for index, (n, start, changes, _) in enumerate(wire):
            frames.append(Frame(_frame("content_block_start", index=index, content_block=start)))
            frames += [
                Frame(_frame("content_block_delta", index=index, delta=delta), n)
                for delta in changes
            ]
            # A cut-off call is never closed.
            if not (answer.stop == "max_tokens" and start["type"] == "tool_use"):
                frames.append(Frame(_frame("content_block_stop", index=index)))
        stop = {"stop_reason": STOPS[answer.stop], "stop_sequence": None}
        total = {"output_tokens": output_tokens(answer, request)}
        frames.append(Frame(_frame("message_delta", delta=stop, usage=total), final=True))
        frames.append(Frame(_frame("message_stop")))
        return Rendering(frames, message | stop | {"content": [whole for *_, whole in wire]})

    def _stream_block(
        self, block: Block, model: str, before: list[Json]
    ) -> tuple[Json, list[Json], Json]:
        """A block as its start, its deltas and its finished form."""
        whole: Json
        match block:
            case Text(text):
                whole = {"type": "text", "text": text}
                return (
                    whole | {"text": ""},
                    [{"type": "text_delta", "text": part} for part in deltas(text)],
                    whole,
                )
            case Thinking(text):
                whole = {
                    "type": "thinking",
                    "thinking": text,
                    "signature": self.sign(model, text, before),
                }
                changes = [{"type": "thinking_delta", "thinking": part} for part in deltas(text)]
                changes.append({"type": "signature_delta", "signature": whole["signature"]})
                return whole | {"thinking": "", "signature": ""}, changes, whole
            case Call():
                whole = {
                    "type": "tool_use",
                    "id": self.mint("toolu_"),
                    "name": block.name,
                }
                return whole | {"input": {}}, _input_deltas(block), whole | {"input": block.input}
            case Search(query):
                call = Call("web_search", {"query": query})
                whole = {"type": "server_tool_use", "id": self.mint("srvtoolu_"), "name": call.name}
                return whole | {"input": {}}, _input_deltas(call), whole | {"input": call.input}

    def error(self, error: Error, tokens: int, limit: int) -> tuple[int, Json]:
        usual, message = ERRORS[error.kind]
        status = error.status or usual
        detail = {
            "type": ERROR_TYPES.get(usual if status == 200 else status, "api_error"),
            "message": error.message or message.format(tokens=tokens, limit=limit),
        }
        return status, {"type": "error", "error": detail, "request_id": "req_mock"}

    def error_frames(self, body: Json, sent: list[Frame]) -> bytes:
        return sse(body, named=True)


def _frame(kind: str, **fields: Any) -> bytes:
    return sse({"type": kind, **fields}, named=True)


def _input_deltas(call: Call) -> list[Json]:
    parts = deltas(arguments(call)) if call.input or call.garbled else []
    return [{"type": "input_json_delta", "partial_json": part} for part in ["", *parts]]


def _placed(role: str, block: Json) -> Json:
    return {"role": role} | plain(block)


def _is_bound(signed: Sequence[Json], sent: Sequence[Json]) -> bool:
    """Whether the prefix is the one that was signed, but for blank text and the oldest of its
    thinking.
    """

    def split(prefix: Sequence[Json]) -> tuple[list[Json], list[Json]]:
        kept = [block for block in prefix if block.get("type") != "text" or block["text"].strip()]
        return [block for block in kept if "signature" not in block], [
            block for block in kept if "signature" in block
        ]

    (content, thinking), (sent_content, sent_thinking) = split(signed), split(sent)
    return content == sent_content and any(
        thinking[n:] == sent_thinking for n in range(len(thinking) + 1)
    )


def _merged(messages: list[Json]) -> list[tuple[int, Any, list[Json]]]:
    """The API joins neighbouring messages of one role."""
    merged: list[tuple[int, Any, list[Json]]] = []
    for n, message in enumerate(messages):
        role = message["role"]
        require(role in ("user", "assistant"), f'messages: Unexpected role "{role}".')
        require(
            set(message) == {"role", "content"}, f"messages.{n}: Extra inputs are not permitted"
        )
        require(
            message["content"],
            f"messages.{n}: all messages must have non-empty content except for the optional final "
            "assistant message",
        )
        if not merged or merged[-1][1] != role:
            merged.append((n, role, []))
        merged[-1][2].extend(as_blocks(message["content"]))
    for n, _, blocks in merged:
        last = blocks[-1]["type"]
        require(
            last != "thinking",
            f"messages.{n}: The final block in an assistant message cannot be `thinking`.",
        )
    return merged


def _check_shape(where: str, role: str, block: Json) -> None:
    kind = block["type"]
    require(
        kind in FIELDS,
        f"{where}: Input tag '{kind}' found using 'type' does not match any of the expected tags",
    )
    extra = set(block) - FIELDS[kind] - {"type", "cache_control"}
    require(not extra, f"{where}.{kind}.{min(extra, default='')}: Extra inputs are not permitted")
    misplaced = kind != "text" and (kind == "tool_result") != (role == "user")
    require(not misplaced, f"{where}: `{kind}` blocks cannot be in `{role}` messages")
    if kind == "text":
        require(block["text"], "messages: text content blocks must be non-empty")
        require(
            block["text"].strip(), "messages: text content blocks must contain non-whitespace text"
        )
    elif kind == "thinking":
        require("signature" in block, f"{where}.thinking.signature: Field required")
    elif kind == "tool_use":
        pattern = "^[a-zA-Z0-9_-]+$"
        require(
            re.match(pattern, block["id"]),
            f"{where}.tool_use.id: String should match pattern '{pattern}'",
        )
        require(
            isinstance(block["input"], dict), f"{where}.tool_use.input: Input should be an object"
        )


def _result(where: str, block: Json, unanswered: dict[str, str]) -> Item:
    require(
        block["tool_use_id"] in unanswered,
        f"{where}: unexpected `tool_use_id` found in `tool_result` blocks: {block['tool_use_id']}. "
        "Each `tool_result` block must have a corresponding `tool_use` block in the previous "
        "message.",
    )
    text = "".join(part["text"] for part in as_blocks(block.get("content", "")))
    require(
        text or not block.get("is_error"),
        f"{where}.tool_result: content cannot be empty if `is_error` is true",
    )
    return Item("result", text, unanswered.pop(block["tool_use_id"]))


def _no_result(n: int, unanswered: dict[str, str]) -> str:
    return (
        f"messages.{n}: `tool_use` ids were found without `tool_result` blocks immediately after: "
        f"{', '.join(unanswered)}. "
        "Each `tool_use` block must have a corresponding `tool_result` block "
        "in the next message."
    )
