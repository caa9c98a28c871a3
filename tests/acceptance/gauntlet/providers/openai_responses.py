"""OpenAI Responses, for an account that stores nothing: every request carries the whole
conversation.
"""

import json
from collections.abc import Mapping

from gauntlet.providers.base import (
    Frame,
    Item,
    Rejected,
    Rendering,
    Request,
    Stale,
    arguments,
    deltas,
    output_tokens,
    plain,
    require,
    sse,
)
from gauntlet.providers.openai import CREATED, OpenAI, read_call, read_text
from gauntlet.script import Answer, Block, Call, Text, Thinking
from support.dialects import Json

ID_PREFIXES = {
    "message": "msg",
    "reasoning": "rs",
    "function_call": "fc",
    "function_call_output": "fc",
}
INCOMPLETE = {"max_tokens": "max_output_tokens", "filter": "content_filter"}
LONGEST_ID = 64


class OpenAIResponses(OpenAI):
    endpoint = "/responses"
    overflow = (
        "Your input exceeds the context window of this model. "
        "Please adjust your input and try again."
    )
    high_limit = (
        "Invalid 'max_output_tokens': integer above maximum value. Expected a value <= {limit}, "
        "but got {tokens} instead."
    )

    def __init__(self) -> None:
        super().__init__()
        self.reasoning_of: dict[str, str] = {}  # item id -> id of the reasoning item that led to it

    def parse(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        self.admit(path, headers)
        for name in ("messages", "max_tokens", "max_completion_tokens"):
            require(name not in body, f"Unsupported parameter: '{name}'.")
        require(
            not body.get("previous_response_id"),
            "Previous response cannot be used due to Zero Data Retention.",
        )
        require(body.get("input"), "Missing required parameter: 'input'.")
        for n, tool in enumerate(body.get("tools", [])):
            require("name" in tool, f"Missing required parameter: 'tools[{n}].name'.")
        request = Request(
            body["model"], bool(body.get("stream")), body.get("max_output_tokens"), body
        )
        if body.get("instructions"):
            request.items.append(Item("system", body["instructions"]))
        items = (
            [{"role": "user", "content": body["input"]}]
            if isinstance(body["input"], str)
            else body["input"]
        )
        self._check_ids(items)
        request.prefix += map(
            plain, [*body.get("tools", []), {"instructions": body.get("instructions")}, *items]
        )

        seen: set[str] = set()
        unanswered: dict[str, str] = {}
        for n, item in enumerate(items):
            where = f"input[{n}]"
            match item.get("type", "message"):
                case "message":
                    request.items.append(_message(where, item))
                case "reasoning":
                    self._check_reasoning(where, item, items[n + 1 :], request.model)
                    request.signatures.append(item["encrypted_content"])
                case "function_call":
                    call_id = item["call_id"]
                    require(
                        0 < len(call_id) <= LONGEST_ID, f"Invalid '{where}.call_id': wrong length."
                    )
                    require(call_id not in seen, f"Duplicate item found with call_id {call_id}.")
                    seen.add(call_id)
                    unanswered[call_id] = read_call(where, item)
                    request.items.append(Item("call", unanswered[call_id]))
                case "function_call_output":
                    call_id = item["call_id"]
                    require(
                        call_id in unanswered,
                        f"No tool call found for function call output with call_id {call_id}.",
                    )
                    text = read_text(f"{where}.output", item["output"], "input_text")
                    request.items.append(Item("result", text, unanswered.pop(call_id)))
        require(not unanswered, f"No tool output found for function call {', '.join(unanswered)}.")
        return request

    def _check_ids(self, items: list[Json]) -> None:
        ids: set[str] = set()
        for n, item in enumerate(items):
            kind, name = item.get("type", "message"), item.get("id")
            if kind == "item_reference" or (
                kind == "reasoning" and not item.get("encrypted_content")
            ):
                raise Rejected(
                    f"Item with id '{name}' not found. "
                    "Items are not persisted when `store` is false.",
                    404,
                )
            require(kind in ID_PREFIXES, f"Invalid value: '{kind}' in 'input[{n}].type'.")
            if name is None:
                continue
            prefix, reasoning = ID_PREFIXES[kind], self.reasoning_of.get(name)
            require(
                name.startswith(prefix),
                f"Invalid 'input[{n}].id': Expected an ID that begins with '{prefix}'.",
            )
            require(name not in ids, f"Duplicate item found with id {name}.")
            require(
                reasoning is None or reasoning in ids,
                f"Item '{name}' of type '{kind}' was provided without its required 'reasoning' "
                f"item: '{reasoning}'.",
            )
            ids.add(name)

    def _check_reasoning(self, where: str, item: Json, rest: list[Json], model: str) -> None:
        require("summary" in item, f"Missing required parameter: '{where}.summary'.")
        require("status" not in item, f"Unknown parameter: '{where}.status'.")
        seal, summary = (
            self.seals.get(item["encrypted_content"]),
            "".join(part["text"] for part in item["summary"]),
        )
        if not seal or seal.model != model or summary not in ("", seal.text):
            raise Stale(f"The encrypted content for item {item.get('id')} could not be verified.")
        require(
            rest
            and (
                rest[0].get("type") in ("function_call", "reasoning")
                or rest[0].get("role") == "assistant"
            ),
            f"Item '{item.get('id')}' of type 'reasoning' was provided without its required "
            "following item.",
        )

    def render(self, answer: Answer, request: Request) -> Rendering:
        response: Json = {
            "id": self.mint("resp_"),
            "object": "response",
            "created_at": CREATED,
            "model": request.model,
        }
        response |= {
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "usage": None,
        }
        steps: list[tuple[Json, int | None]] = [
            ({"type": f"response.{state}", "response": response}, None)
            for state in ("created", "in_progress")
        ]
        status = "incomplete" if answer.stop in INCOMPLETE else "completed"
        output: list[Json] = []
        for n, block in enumerate(answer.blocks):
            start, changes, item = self._stream_item(block, request.model)
            if "status" in item and n == len(answer.blocks) - 1:
                item["status"] = status
            if output and output[-1]["type"] == "reasoning":
                self.reasoning_of[item["id"]] = output[-1]["id"]
            output.append(item)
            steps.append(
                ({"type": "response.output_item.added", "output_index": n, "item": start}, None)
            )
            for kind, fields in changes:
                step = {
                    "type": f"response.{kind}",
                    "item_id": item["id"],
                    "output_index": n,
                    **fields,
                }
                steps.append((step, n if "delta" in fields else None))
            steps.append(
                ({"type": "response.output_item.done", "output_index": n, "item": item}, None)
            )

        usage: Json = {
            "input_tokens": request.tokens,
            "output_tokens": output_tokens(answer, request),
        }
        usage["total_tokens"] = sum(usage.values())
        usage |= {
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        whole = response | {"status": status, "output": output, "usage": usage}
        if status == "incomplete":
            whole["incomplete_details"] = {"reason": INCOMPLETE[answer.stop]}
        frames = [Frame(_frame(step, number), block) for number, (step, block) in enumerate(steps)]
        frames.append(
            Frame(_frame({"type": f"response.{status}", "response": whole}, len(steps)), final=True)
        )
        return Rendering(frames, whole)

    def _stream_item(self, block: Block, model: str) -> tuple[Json, list[tuple[str, Json]], Json]:
        """An output item as its start, the frames inside it and its finished form."""
        item: Json
        part: Json
        at: Json
        changes: list[tuple[str, Json]]
        match block:
            case Text(text):
                part, at = (
                    {"type": "output_text", "text": text, "annotations": []},
                    {"content_index": 0},
                )
                item = {
                    "id": self.mint("msg_"),
                    "type": "message",
                    "role": "assistant",
                    "status": "completed",
                }
                changes = [
                    ("content_part.added", {**at, "part": part | {"text": ""}}),
                    *(
                        ("output_text.delta", {**at, "delta": delta, "logprobs": []})
                        for delta in deltas(text)
                    ),
                    ("output_text.done", {**at, "text": text, "logprobs": []}),
                    ("content_part.done", {**at, "part": part}),
                ]
                return (
                    item | {"status": "in_progress", "content": []},
                    changes,
                    item | {"content": [part]},
                )
            case Thinking(text):
                part, at = {"type": "summary_text", "text": text}, {"summary_index": 0}
                item = {
                    "id": self.mint("rs_"),
                    "type": "reasoning",
                    "encrypted_content": self.sign(model, text),
                }
                changes = [
                    ("reasoning_summary_part.added", {**at, "part": part | {"text": ""}}),
                    *(
                        ("reasoning_summary_text.delta", {**at, "delta": delta})
                        for delta in deltas(text)
                    ),
                    ("reasoning_summary_text.done", {**at, "text": text}),
                    ("reasoning_summary_part.done", {**at, "part": part}),
                ]
                # Incomplete.
                start = item | {"summary": [], "encrypted_content": item["encrypted_content"][:32]}
                return start, changes, item | {"summary": [part]}
            case Call(name):
                text = arguments(block)
                item = {
                    "id": self.mint("fc_"),
                    "type": "function_call",
                    "status": "completed",
                    "name": name,
                }
                item |= {"call_id": self.mint("call_"), "arguments": text}
                changes = [
                    ("function_call_arguments.delta", {"delta": delta}) for delta in deltas(text)
                ]
                changes.append(("function_call_arguments.done", {"name": name, "arguments": text}))
                return item | {"status": "in_progress", "arguments": ""}, changes, item
        raise ValueError(f"no Responses form for {block}")

    def error_frames(self, body: Json, sent: list[Frame]) -> bytes:
        detail = body["error"]
        frames = _frame({"type": "error", "error": detail}, len(sent))
        if sent:
            response = json.loads(sent[0].data.partition(b"data: ")[2])["response"]
            response |= {
                "status": "failed",
                "error": {"code": detail["code"], "message": detail["message"]},
            }
            frames += _frame({"type": "response.failed", "response": response}, len(sent) + 1)
        return frames


def _frame(payload: Json, number: int) -> bytes:
    return sse(payload | {"sequence_number": number}, named=True)


def _message(where: str, item: Json) -> Item:
    role = item["role"]
    require(
        role in ("system", "developer", "user", "assistant"),
        f"Invalid value: '{role}' in '{where}.role'.",
    )
    text = read_text(
        f"{where}.content", item["content"], "output_text" if role == "assistant" else "input_text"
    )
    require(
        text.strip() or (role == "assistant" and text), f"Invalid '{where}.content': empty string."
    )
    return Item("system" if role == "developer" else role, text)
