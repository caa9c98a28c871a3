"""The requests and responses that the files hold."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from http import HTTPStatus

from support.dialects import Json
from trials.kit import wire
from trials.kit.wire import body_of

SECRET = "dummy-key-in-a-recording"
TEXTS = (
    'It\'s 4 °C in Tromsø: "wet".\nTake a coat ☔.',
    "Second # answer, with a \\ in it.",
    "Third 🌧",
    "Fourth",
)
PATHS = {
    "anthropic": "/v1/messages?beta=true",
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "gemini": "/v1beta/models/mock:streamGenerateContent?alt=sse",
}


def events(dialect: str, text: str) -> list[Json]:
    """An answer with an id of its own. Without its last event it is cut."""
    name = f"{zlib.crc32(text.encode()):08x}"
    body = body_of(wire.answer(dialect, text))
    lines = body.decode().replace('_1"', f'_{name}"').splitlines()
    found: list[Json] = [
        json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: {")
    ]
    if dialect == "gemini":
        candidate = found[0]["candidates"][0]
        found.insert(0, {"candidates": [{"content": candidate["content"]}]})
        candidate["content"] = {"role": "model", "parts": [{"text": ""}]}
    own = {"openai-chat": {"id": f"chatcmpl-{name}"}, "gemini": {"responseId": name}}.get(
        dialect, {}
    )
    return [event | own for event in found]


def stream(dialect: str, text: str, is_cut: bool = False) -> bytes:
    body = ""
    for event in events(dialect, text)[: -1 if is_cut else None]:
        body += f"event: {event['type']}\n" if "type" in event else ""
        body += f"data: {json.dumps(event, ensure_ascii=False)}\n\n"
    return body.encode() + (b"data: [DONE]\n\n" if dialect == "openai-chat" and not is_cut else b"")


def json_lines(values: Sequence[Json]) -> bytes:
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values).encode()


@dataclass(frozen=True)
class Entry:
    """One recorded exchange."""

    path: str
    body: bytes
    status: int = 200
    method: str = "POST"
    more: dict[str, str] = field(default_factory=dict)
    sent: str = '{"model": "mock", "messages": [{"role": "user", "content": "Is it raining?"}]}'

    @property
    def url(self) -> str:
        return f"https://service.example{self.path}"

    @property
    def phrase(self) -> str:
        return HTTPStatus(self.status).phrase

    def headers(self, encoding: str = "") -> dict[str, str]:
        kind = (
            "text/event-stream"
            if self.body.startswith((b"data:", b"event:"))
            else "application/json"
        )
        return (
            {"Content-Type": kind}
            | ({"Content-Encoding": encoding} if encoding else {})
            | self.more
        )

    def http(self, is_counted: bool = True) -> bytes:
        """As `curl -i` saves it: chunks are joined, though the headers still name them."""
        size = (
            {"Content-Length": str(len(self.body))}
            if is_counted
            else {"Transfer-Encoding": "chunked"}
        )
        lines = [f"{name}: {value}" for name, value in (self.headers() | size).items()]
        return (
            "\r\n".join([f"HTTP/1.1 {self.status} {self.phrase}", *lines, "", ""]).encode()
            + self.body
        )


def streamed(dialect: str, text: str, is_cut: bool = False) -> Entry:
    return Entry(PATHS[dialect], stream(dialect, text, is_cut))


def whole(text: str) -> Entry:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    body = {"id": "chatcmpl-2", "object": "chat.completion", "model": "mock", "choices": [choice]}
    return Entry(PATHS["openai-chat"], json.dumps(body, ensure_ascii=False).encode())


THROTTLED = Entry(
    PATHS["anthropic"],
    b'{"type": "error", "error": {"type": "rate_limit_error", "message": "Slow down."}}',
    status=429,
    more={"Retry-After": "7"},
)
MODELS = Entry(
    "/v1/models",
    b'{"object": "list", "data": [{"id": "mock", "object": "model"}]}',
    method="GET",
    sent="",
)
TELEMETRY = Entry(
    "/telemetry", b'{"error": {"message": "No such project."}}', status=500, sent='{"events": []}'
)
SESSION = (
    MODELS,
    streamed("anthropic", TEXTS[0]),
    TELEMETRY,
    whole(TEXTS[1]),
    streamed("openai-responses", TEXTS[2]),
    streamed("gemini", TEXTS[3]),
)
SENT_HEADERS = {
    "X-Api-Key": SECRET,
    "Authorization": f"Bearer {SECRET}",
    "Cookie": f"session={SECRET}",
}
