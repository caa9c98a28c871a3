"""Conversations as people save them."""

import base64
import json
from collections.abc import Sequence

from support.dialects import Json
from trials.kit import wire
from trials.kit.media import png

CLAUDE = "claude-sonnet-4-5"


IMAGES = [base64.b64encode(png(width)).decode() for width in (8, 9)]
TWO_READS = [
    "user: Read a and b.",
    "assistant: Reading.",
    "call read a",
    "call read b",
    "a gave AAA",
    "b gave BBB",
]
TWO_READS += ["assistant: Done."]


def user(*content: Json | str) -> Json:
    return {
        "role": "user",
        "content": [{"type": "text", "text": c} if isinstance(c, str) else c for c in content],
    }


def assistant(*content: Json | str) -> Json:
    return user(*content) | {"role": "assistant"}


def thinking(signature: str = wire.SIGNATURE) -> Json:
    return {"type": "thinking", "thinking": "Let me see.", "signature": signature}


def call(path: str) -> Json:
    return {"type": "tool_use", "id": f"toolu_{path}", "name": "read", "input": {"path": path}}


def result(path: str, *content: Json | str) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": f"toolu_{path}",
        "content": user(*content)["content"],
    }


def image(data: str, media_type: str = "image/png") -> Json:
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def chat_call(path: str) -> Json:
    function = {"name": "read", "arguments": json.dumps({"path": path})}
    return {
        "role": "assistant",
        "tool_calls": [{"id": f"call_{path}", "type": "function", "function": function}],
    }


def gemini(role: str, part: Json) -> Json:
    return {"role": role, "parts": [part]}


SPLIT: dict[str, list[Json]] = {  # TWO_READS, with a message for each block
    "anthropic": [
        *(user("Read a"), user("and b.")),
        *(assistant(thinking()), assistant("Reading."), assistant(call("a")), assistant(call("b"))),
        *(user(result("a", "AAA")), user(result("b", "BBB")), assistant("Done.")),
    ],
    "openai-chat": [
        *({"role": "user", "content": "Read a"}, {"role": "user", "content": "and b."}),
        *({"role": "assistant", "content": "Reading."}, chat_call("a"), chat_call("b")),
        *(
            {"role": "tool", "tool_call_id": f"call_{path}", "content": path.upper() * 3}
            for path in "ab"
        ),
        {"role": "assistant", "content": "Done."},
    ],
    "gemini": [
        *(gemini("user", {"text": "Read a"}), gemini("user", {"text": "and b."})),
        gemini("model", {"text": "Reading."}),
        *(
            gemini("model", {"functionCall": {"name": "read", "args": {"path": path}}})
            for path in "ab"
        ),
        *(
            gemini("user", {"functionResponse": {"name": "read", "response": {"output": t}}})
            for t in ("AAA", "BBB")
        ),
        gemini("model", {"text": "Done."}),
    ],
}


def session_lines(messages: Sequence[Json], thread: str = "main") -> list[Json]:
    """Claude Code's lines: one for each block, where those of one answer share its id."""
    lines: list[Json] = []
    for number, message in enumerate(messages):
        members: Json = {}
        if message["role"] == "assistant":
            asked = sum(earlier["role"] == "user" for earlier in messages[:number])
            members = {
                "id": f"msg_{thread}{asked}",
                "type": "message",
                "model": CLAUDE,
                "stop_reason": None,
            }
            members |= {"usage": {"input_tokens": 3, "output_tokens": 2}}
        line: Json = {
            "parentUuid": lines[-1]["uuid"] if lines else None,
            "isSidechain": thread != "main",
        }
        line |= {
            "userType": "external",
            "cwd": "/project",
            "sessionId": "session-1",
            "version": "2.1.0",
        }
        line |= {
            "type": message["role"],
            "message": message | members,
            "uuid": f"{thread}-{number}",
        }
        lines.append(line | {"timestamp": f"2027-01-02T10:00:{number:02}.000Z"})
    return lines
