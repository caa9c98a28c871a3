"""The server that both builds talk to."""

import json

from support.dialects import ANTHROPIC, Json
from support.rig import Reply, Request, Rig

MODELS = {
    "anthropic": "claude-test",
    "openai-chat": "chat-test",
    "openai-responses": "gpt-5-test",
    "gemini": "gemini-test",
}


class Mock:
    """Gives its replies in order, and then short answers, as many as a summary in parts takes.

    One server lasts for the whole check, because an answer's origin includes the port.
    """

    def __init__(self, rig: Rig) -> None:
        self.replies: list[Reply] = []
        rig.serve(ANTHROPIC, self._reply)
        self.url = rig.url

    def _reply(self, _: Request) -> Reply:
        return self.replies.pop(0) if self.replies else says("Fine.")

    def flags(self, dialect: str) -> tuple[str, ...]:
        return ("--url", self.url, "--dialect", dialect, "--model", MODELS[dialect])


def streamed(body: bytes) -> Reply:
    return Reply(body, headers={"request-id": "req_1"})


def whole(body: Json, status: int = 200) -> Reply:
    headers = {"request-id": "req_1", "content-type": "application/json"}
    return Reply(json.dumps(body).encode(), status, headers)


def content_of_calls(*ids: str) -> list[Json]:
    thinking = {"type": "thinking", "thinking": "Hm, så.", "signature": "c2lnbmVk"}
    uses = ({"type": "tool_use", "id": each, "name": "tide", "input": {"at": 6}} for each in ids)
    return [thinking, *uses]


def answer(stop: str, *content: Json) -> Reply:
    message = {"type": "message", "role": "assistant", "model": "claude-test", "content": content}
    usage = {"input_tokens": 120, "cache_read_input_tokens": 30, "output_tokens": 7}
    return whole(message | {"stop_reason": stop, "usage": usage})


def says(text: str, stop: str = "end_turn") -> Reply:
    return answer(stop, {"type": "text", "text": text})


def calls(*ids: str) -> Reply:
    return answer("tool_use", *content_of_calls(*ids))


def error(status: int, message: str) -> Reply:
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return whole(body, status)
