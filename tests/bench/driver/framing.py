"""Blocks as the event streams of each dialect, padded as the providers pad them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, zip_longest
from typing import Literal

from .content import Author, Block, Object, dumps

Step = tuple[Literal["start", "delta", "stop"], int, Block, str]
PING_EVERY = 500
GEMINI_COLON = ": "


@dataclass
class Answer:
    author: Author
    blocks: list[Block]
    is_interleaved: bool = False

    def steps(self) -> Iterator[Step]:
        runs = [
            [
                ("start", index, block, ""),
                *(("delta", index, block, delta) for delta in block.deltas),
                ("stop", index, block, ""),
            ]
            for index, block in enumerate(self.blocks)
        ]
        for run in zip_longest(*runs) if self.is_interleaved else runs:
            yield from filter(None, run)

    def has_calls(self) -> bool:
        return any(block.kind == "call" for block in self.blocks)

    def padding(self) -> str:
        return self.author.token(self.author.random.randint(0, 15))


def anthropic(answer: Answer) -> Iterator[str]:
    def event(kind: str, **fields: object) -> str:
        body = dumps(dict(type=kind, **fields))
        return f"event: {kind}\ndata: {body[:-1]}{' ' * len(answer.padding())}}}\n\n"

    message: Object = {
        "id": "msg_" + answer.author.token(24),
        "type": "message",
        "role": "assistant",
        "model": "bench",
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {"input_tokens": 12, "output_tokens": 1},
    }
    yield event("message_start", message=message)
    for number, (step, index, block, text) in enumerate(answer.steps()):
        kind = block.kind
        if step == "start":
            call = {"type": "tool_use", "id": f"call_{index}", "name": "write_file", "input": {}}
            start = call if kind == "call" else {"type": kind, kind: ""}
            yield event("content_block_start", index=index, content_block=start)
        elif step == "delta":
            name, member = ("input_json", "partial_json") if kind == "call" else (kind, kind)
            delta = {"type": f"{name}_delta", member: text}
            yield event("content_block_delta", index=index, delta=delta)
        else:
            if kind == "thinking":
                delta = {"type": "signature_delta", "signature": answer.author.token(400)}
                yield event("content_block_delta", index=index, delta=delta)
            yield event("content_block_stop", index=index)
        if number % PING_EVERY == 1:
            yield 'event: ping\ndata: {"type": "ping"}\n\n'
    stop = {"stop_reason": "tool_use" if answer.has_calls() else "end_turn", "stop_sequence": None}
    yield event("message_delta", delta=stop, usage={"output_tokens": 100})
    yield event("message_stop")


def openai_chat(answer: Answer) -> Iterator[str]:
    head: Object = {
        "id": "chatcmpl-" + answer.author.token(29),
        "object": "chat.completion.chunk",
        "created": 1790000000,
        "model": "bench",
        "service_tier": "default",
        "system_fingerprint": "fp_" + answer.author.token(10),
    }

    def event(delta: Object, finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
        chunk = head | {"choices": [choice], "usage": None, "obfuscation": answer.padding()}
        return f"data: {dumps(chunk)}\n\n"

    yield event({"role": "assistant", "content": ""})
    for step, index, block, text in answer.steps():
        if step == "start" and block.kind == "call":
            function = {"name": "write_file", "arguments": ""}
            call = {"index": index, "id": f"call_{index}", "type": "function", "function": function}
            yield event({"tool_calls": [call]})
        elif step == "delta" and block.kind == "call":
            yield event({"tool_calls": [{"index": index, "function": {"arguments": text}}]})
        elif step == "delta":
            yield event({"content" if block.kind == "text" else "reasoning_content": text})
    yield event({}, "tool_calls" if answer.has_calls() else "stop")
    yield "data: [DONE]\n\n"


# The type of a block's item, and the names of its deltas, its part and that part's index.
RESPONSES_NAMES = {
    "text": ("message", "output_text", "content_part", "content_index"),
    "thinking": ("reasoning", "reasoning_summary_text", "reasoning_summary_part", "summary_index"),
    "call": ("function_call", "function_call_arguments", "", ""),
}


def responses_part(block: Block, text: str) -> Object:
    if block.kind == "thinking":
        return {"type": "summary_text", "text": text}
    return {"type": "output_text", "annotations": [], "logprobs": [], "text": text}


def responses_item(item_id: str, index: int, block: Block, text: str) -> Object:
    status = "completed" if text else "in_progress"
    item: Object = {"id": item_id, "type": RESPONSES_NAMES[block.kind][0], "status": status}
    parts = [responses_part(block, text)] if text else []
    if block.kind == "call":
        return item | {"arguments": text, "call_id": f"call_{index}", "name": "write_file"}
    if block.kind == "thinking":
        return item | {"summary": parts}
    return item | {"content": parts, "role": "assistant"}


def openai_responses(answer: Answer) -> Iterator[str]:
    sequence = count()

    def event(name: str, where: Object, **fields: object) -> str:
        body = {"type": f"response.{name}", "sequence_number": next(sequence), **where, **fields}
        return f"event: response.{name}\ndata: {dumps(body)}\n\n"

    response: Object = {
        "id": "resp_" + answer.author.token(50),
        "object": "response",
        "created_at": 1790000000,
        "model": "bench",
    }
    ids = ["it_" + answer.author.token(50) for _ in answer.blocks]
    items = [
        responses_item(ids[index], index, block, block.whole())
        for index, block in enumerate(answer.blocks)
    ]
    yield event("created", {}, response=response | {"status": "in_progress", "output": []})
    for step, index, block, text in answer.steps():
        _, deltas, part, part_index = RESPONSES_NAMES[block.kind]
        at_item: Object = {"output_index": index}
        at_part: Object = {"item_id": ids[index], **at_item, **({part_index: 0} if part else {})}
        if step == "start":
            item = responses_item(ids[index], index, block, "")
            yield event("output_item.added", at_item, item=item)
            if part:
                yield event(f"{part}.added", at_part, part=responses_part(block, ""))
        elif step == "delta":
            yield event(f"{deltas}.delta", at_part, delta=text, obfuscation=answer.padding())
        else:
            whole = block.whole()
            yield event(f"{deltas}.done", at_part | {"text" if part else "arguments": whole})
            if part:
                yield event(f"{part}.done", at_part, part=responses_part(block, whole))
            yield event("output_item.done", at_item, item=items[index])
    yield event("completed", {}, response=response | {"status": "completed", "output": items})


def gemini_parts(block: Block) -> list[Object]:
    if block.kind == "call":
        return [{"functionCall": {"name": "write_file", "args": json.loads(block.whole())}}]
    mark = {"thought": True} if block.kind == "thinking" else {}
    return [{"text": text, **mark} for text in block.deltas]


def gemini(answer: Answer) -> Iterator[str]:
    identity = {"modelVersion": "bench", "responseId": answer.author.token(23)}
    parts = [part for block in answer.blocks for part in gemini_parts(block)]
    for number, part in enumerate(parts, 1):
        candidate = {"content": {"parts": [part], "role": "model"}, "index": 0}
        if number == len(parts):
            candidate["finishReason"] = "STOP"
        usage = {
            "promptTokenCount": 12,
            "candidatesTokenCount": 20 * number,
            "totalTokenCount": 12 + 20 * number,
        }
        body = {"candidates": [candidate], "usageMetadata": usage, **identity}
        yield f"data: {dumps(body, GEMINI_COLON)}\r\n\r\n"


FRAMERS = {
    "anthropic": anthropic,
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "gemini": gemini,
}


def frame(dialect: str, answer: Answer) -> str:
    return "".join(FRAMERS[dialect](answer))
