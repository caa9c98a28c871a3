"""Answers that stop partway."""

from typing import Any

from support.dialects import ANTHROPIC, CHAT, RESPONSES, Json
from trials.kit import wire
from trials.kit.wire import SIGNATURE

THOUGHT, SO_FAR, HALF_INPUT = "Let me weigh it.", "The first half", '{"path": "a.'


def unfinished(dialect: str, point: str) -> bytes:
    """The start of an answer of thinking, text and a call, which stops in the one that `point`
    names.
    """
    frames: list[list[Json]]
    if dialect == ANTHROPIC:

        def block(index: int, first: Json, *deltas: Json) -> list[Json]:
            return [
                *([{"type": "content_block_stop", "index": index - 1}] if index else []),
                {"type": "content_block_start", "index": index, "content_block": first},
                *(
                    {"type": "content_block_delta", "index": index, "delta": delta}
                    for delta in deltas
                ),
            ]

        message = {
            "id": "msg_cut",
            "type": "message",
            "role": "assistant",
            "content": [],
            "usage": {"input_tokens": 9},
        }
        deltas = [
            {"type": "thinking_delta", "thinking": THOUGHT},
            {"type": "signature_delta", "signature": SIGNATURE},
        ]
        call: Json = {"type": "tool_use", "id": "call_cut", "name": "screenshot", "input": {}}
        frames = [
            [
                {"type": "message_start", "message": message},
                *block(0, {"type": "thinking", "thinking": ""}, *deltas),
            ],
            block(1, {"type": "text", "text": ""}, {"type": "text_delta", "text": SO_FAR}),
            block(2, call, {"type": "input_json_delta", "partial_json": HALF_INPUT}),
        ]
    elif dialect == CHAT:
        function = {"name": "screenshot", "arguments": HALF_INPUT}
        call = {
            "tool_calls": [{"index": 0, "id": "call_cut", "type": "function", "function": function}]
        }
        frames = [
            [{"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta}]}]
            for delta in ({"reasoning_content": THOUGHT}, {"content": SO_FAR}, call)
        ]
    elif dialect == RESPONSES:

        def event(name: str, index: int, **members: Any) -> Json:
            return {"type": f"response.{name}", "output_index": index, **members}

        reasoning: Json = {"type": "reasoning", "id": "rs_0", "summary": []}
        thought = reasoning | {
            "summary": [{"type": "summary_text", "text": THOUGHT}],
            "encrypted_content": SIGNATURE,
        }
        said: Json = {"type": "message", "id": "msg_cut", "role": "assistant", "content": []}
        call = {
            "type": "function_call",
            "id": "fc_0",
            "call_id": "call_cut",
            "name": "screenshot",
            "arguments": "",
        }
        frames = [
            [
                {
                    "type": "response.created",
                    "response": {"id": "resp_0", "status": "in_progress", "output": []},
                },
                event("output_item.added", 0, item=reasoning),
                event(
                    "reasoning_summary_text.delta",
                    0,
                    item_id="rs_0",
                    summary_index=0,
                    delta=THOUGHT,
                ),
            ],
            [
                event("output_item.done", 0, item=thought),
                event("output_item.added", 1, item=said),
                event("output_text.delta", 1, item_id="msg_cut", content_index=0, delta=SO_FAR),
            ],
            [
                event(
                    "output_item.done",
                    1,
                    item=said | {"content": [{"type": "output_text", "text": SO_FAR}]},
                ),
                event("output_item.added", 2, item=call),
                event("function_call_arguments.delta", 2, item_id="fc_0", delta=HALF_INPUT),
            ],
        ]
    else:
        call = {"functionCall": {"name": "screenshot", "args": {}}, "thoughtSignature": SIGNATURE}
        parts: list[Json] = [{"text": THOUGHT, "thought": True}, {"text": SO_FAR}, call]
        frames = [
            [{"candidates": [{"content": {"role": "model", "parts": [part]}}]}] for part in parts
        ]
    return b"".join(
        wire.sse(*stage) for stage in frames[: ("thinking", "text", "call").index(point) + 1]
    )
