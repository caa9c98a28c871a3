"""Small responses in each dialect."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from support.dialects import Json
from support.rig import Reply

SIGNATURE = "c2lnbmVkIHJlYXNvbmluZw=="


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    input: Json


def sse(*frames: Json) -> bytes:
    names = (f"event: {frame['type']}\n" if "type" in frame else "" for frame in frames)
    return "".join(
        f"{name}data: {json.dumps(frame)}\n\n" for name, frame in zip(names, frames, strict=True)
    ).encode()


def error(
    status: int, message: str, code: str | None = None, kind: str = "invalid_request_error"
) -> Reply:
    return Reply(
        json.dumps(
            {"type": "error", "error": {"type": kind, "message": message, "code": code}}
        ).encode(),
        status,
    )


def anthropic(
    blocks: Sequence[Json], stop: str = "end_turn", tokens: tuple[int, int] = (9, 5)
) -> Reply:
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "content": [],
        "usage": {"input_tokens": tokens[0]},
    }
    frames: list[Json] = [{"type": "message_start", "message": message}]
    for index, block in enumerate(blocks):
        frames.append({"type": "content_block_start", "index": index, "content_block": block})
        frames.append({"type": "content_block_stop", "index": index})
    frames.append(
        {
            "type": "message_delta",
            "delta": {"stop_reason": stop},
            "usage": {"output_tokens": tokens[1]},
        }
    )
    return Reply(sse(*frames, {"type": "message_stop"}))


def chat(deltas: Sequence[Json], stop: str = "stop", tokens: tuple[int, int] = (9, 5)) -> Reply:
    choices: list[Json] = [
        *({"delta": delta} for delta in deltas),
        {"delta": {}, "finish_reason": stop},
    ]
    frames: list[Json] = [
        {"object": "chat.completion.chunk", "choices": [{"index": 0} | choice]}
        for choice in choices
    ]
    frames[-1]["usage"] = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Reply(sse(*frames) + b"data: [DONE]\n\n")


def responses(
    items: Sequence[Json], is_cut: bool = False, tokens: tuple[int, int] = (9, 5)
) -> Reply:
    status = "incomplete" if is_cut else "completed"
    last = {
        "id": "resp_1",
        "status": status,
        "output": items,
        "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }
    if is_cut:
        last["incomplete_details"] = {"reason": "max_output_tokens"}
    done = [
        {"type": "response.output_item.done", "output_index": n, "item": item}
        for n, item in enumerate(items)
    ]
    first = {
        "type": "response.created",
        "response": {"id": "resp_1", "status": "in_progress", "output": []},
    }
    return Reply(sse(first, *done, {"type": f"response.{status}", "response": last}))


def gemini(parts: Sequence[Json], stop: str = "STOP", tokens: tuple[int, int] = (9, 5)) -> Reply:
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": stop}
    usage = {"promptTokenCount": tokens[0], "candidatesTokenCount": tokens[1]}
    return Reply(sse({"candidates": [candidate], "usageMetadata": usage}))


def answer(
    dialect: str,
    text: str = "",
    calls: Sequence[Call] = (),
    thinking: str = "",
    is_cut: bool = False,
    tokens: tuple[int, int] = (9, 5),
) -> Reply:
    """The same answer in any dialect.

    `tokens` is input and output; `is_cut` ends it at a limit of that output.
    """
    parts: list[Json] = []
    if dialect == "anthropic":
        parts += (
            [{"type": "thinking", "thinking": thinking, "signature": SIGNATURE}] if thinking else []
        )
        parts += [{"type": "text", "text": text}] if text else []
        parts += [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}
            for call in calls
        ]
        return anthropic(
            parts, "max_tokens" if is_cut else "tool_use" if calls else "end_turn", tokens
        )
    if dialect == "openai-chat":
        parts += [{"reasoning_content": thinking}] if thinking else []
        parts += [{"content": text}]
        for index, call in enumerate(calls):
            function = {"name": call.name, "arguments": json.dumps(call.input)}
            parts.append(
                {
                    "tool_calls": [
                        {"index": index, "id": call.id, "type": "function", "function": function}
                    ]
                }
            )
        return chat(parts, "length" if is_cut else "tool_calls" if calls else "stop", tokens)
    if dialect == "openai-responses":
        summary = [{"type": "summary_text", "text": thinking}]
        content = [{"type": "output_text", "text": text, "annotations": []}]
        parts += (
            [
                {
                    "type": "reasoning",
                    "id": "rs_1",
                    "summary": summary,
                    "encrypted_content": SIGNATURE,
                }
            ]
            if thinking
            else []
        )
        parts += (
            [{"type": "message", "id": "msg_1", "role": "assistant", "content": content}]
            if text
            else []
        )
        for call in calls:
            item = {
                "type": "function_call",
                "id": f"fc_{call.id}",
                "call_id": call.id,
                "name": call.name,
            }
            parts.append(item | {"arguments": json.dumps(call.input), "status": "completed"})
        return responses(parts, is_cut, tokens)
    parts += [{"text": text}] if text else []
    parts += [
        {"functionCall": {"id": call.id, "name": call.name, "args": call.input}} for call in calls
    ]
    if thinking and parts:
        parts[-len(calls) if calls else 0]["thoughtSignature"] = SIGNATURE
    parts[:0] = [{"text": thinking, "thought": True}] if thinking else []
    return gemini(parts, "MAX_TOKENS" if is_cut else "STOP", tokens)


OVERLOADED = error(529, "Overloaded", kind="overloaded_error")


def body_of(reply: Reply) -> bytes:
    return reply.body if isinstance(reply.body, bytes) else b"".join(reply.body)
