"""OpenAI Chat Completions.

Thinking is streamed unsigned, as compatible servers do, in `reasoning_content`.
"""

from collections.abc import Mapping

from gauntlet.providers.base import (
    Frame,
    Item,
    Rendering,
    Request,
    arguments,
    deltas,
    output_tokens,
    plain,
    require,
    sse,
)
from gauntlet.providers.openai import CREATED, OpenAI, read_call, read_text
from gauntlet.script import Answer, Call, Text, Thinking
from support.dialects import Json

STOPS = {
    "end": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "filter": "content_filter",
}
LONGEST_ID = 40


class OpenAIChat(OpenAI):
    endpoint = "/chat/completions"
    signs = False
    overflow = (
        "This model's maximum context length is {limit} tokens. However, "
        "your messages resulted in {tokens} tokens. "
        "Please reduce the length of the messages."
    )
    high_limit = (
        "max_tokens is too large: {tokens}. This model supports at most {limit} completion tokens, "
        "whereas you provided {tokens}."
    )

    def wait_headers(self, seconds: float) -> dict[str, str]:
        return {"retry-after-ms": f"{seconds * 1000:.0f}"}

    def parse(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        self.admit(path, headers)
        require(
            body["messages"],
            "Invalid 'messages': empty array. Expected an array with minimum length 1.",
        )
        require(
            body.get("stream") or not body.get("stream_options"),
            "The 'stream_options' parameter is only allowed when 'stream' is enabled.",
        )
        for n, tool in enumerate(body.get("tools", [])):
            require(
                "name" in tool.get("function", {}),
                f"Missing required parameter: 'tools[{n}].function'.",
            )
        limit = body.get("max_completion_tokens") or body.get("max_tokens")
        request = Request(body["model"], bool(body.get("stream")), limit, body)
        request.prefix += map(plain, [*body.get("tools", []), *body["messages"]])

        seen: set[str] = set()
        unanswered: dict[str, str] = {}
        for n, message in enumerate(body["messages"]):
            where, role = f"messages[{n}]", message["role"]
            require(
                role in ("system", "developer", "user", "assistant", "tool"),
                f"Invalid value: '{role}'.",
            )
            text = read_text(f"{where}.content", message.get("content") or "", "text")
            if role == "tool":
                require(
                    message["tool_call_id"] in unanswered,
                    "Invalid parameter: "
                    "messages with role 'tool' must be a response to a preceeding message "
                    "with 'tool_calls'.",
                )
                request.items.append(Item("result", text, unanswered.pop(message["tool_call_id"])))
                continue
            require(not unanswered, _no_result(unanswered))
            calls = message.get("tool_calls")
            require(
                calls != [],
                f"Invalid '{where}.tool_calls': empty array. "
                "Expected an array with minimum length 1.",
            )
            require(
                text.strip() or calls,
                f"Invalid value for '{where}.content': expected a non-empty string.",
            )
            request.items.append(Item("system" if role == "developer" else role, text))
            for at, call in enumerate(calls or []):
                place = f"{where}.tool_calls[{at}]"
                require(
                    call.get("type") == "function", f"Missing required parameter: '{place}.type'."
                )
                require(
                    0 < len(call["id"]) <= LONGEST_ID,
                    f"Invalid '{place}.id': expected 1 to {LONGEST_ID} characters.",
                )
                require(
                    call["id"] not in seen, f"Invalid '{place}.id': duplicate value '{call['id']}'."
                )
                seen.add(call["id"])
                unanswered[call["id"]] = read_call(f"{place}.function", call["function"])
                request.items.append(Item("call", unanswered[call["id"]]))
        require(not unanswered, _no_result(unanswered))
        return request

    def render(self, answer: Answer, request: Request) -> Rendering:
        head = {"id": self.mint("chatcmpl-"), "created": CREATED, "model": request.model}
        chunk = head | {"object": "chat.completion.chunk"}

        def frame(delta: Json, block: int | None = None, stop: str | None = None) -> Frame:
            choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": stop}
            return Frame(sse(chunk | {"choices": [choice]}), block, final=stop is not None)

        frames = [frame({"role": "assistant", "content": "", "refusal": None})]
        calls: list[Json] = []
        for n, block in enumerate(answer.blocks):
            match block:
                case Text(text):
                    frames += [frame({"content": part}, n) for part in deltas(text)]
                case Thinking(text):
                    frames += [frame({"reasoning_content": part}, n) for part in deltas(text)]
                case Call(name):
                    call = {"id": self.mint("call_"), "type": "function"}
                    changes: list[Json] = [call | {"function": {"name": name, "arguments": ""}}]
                    changes += [
                        {"function": {"arguments": part}} for part in deltas(arguments(block))
                    ]
                    frames += [
                        frame({"tool_calls": [{"index": len(calls)} | change]}, n)
                        for change in changes
                    ]
                    calls.append(call | {"function": {"name": name, "arguments": arguments(block)}})
        usage = {
            "prompt_tokens": request.tokens,
            "completion_tokens": output_tokens(answer, request),
        }
        usage["total_tokens"] = sum(usage.values())
        frames.append(frame({}, stop=STOPS[answer.stop]))
        if (request.body.get("stream_options") or {}).get("include_usage"):
            frames.append(Frame(sse(chunk | {"choices": [], "usage": usage})))
        frames.append(Frame(b"data: [DONE]\n\n"))

        message: Json = {"role": "assistant", "content": answer.text or None}
        if calls:
            message["tool_calls"] = calls
        choice = {"index": 0, "message": message, "finish_reason": STOPS[answer.stop]}
        return Rendering(
            frames, head | {"object": "chat.completion", "choices": [choice], "usage": usage}
        )


def _no_result(unanswered: dict[str, str]) -> str:
    return (
        "An assistant message with 'tool_calls' must be followed by tool messages responding to "
        "each 'tool_call_id'. "
        f"The following tool_call_ids did not have response messages: {', '.join(unanswered)}"
    )
