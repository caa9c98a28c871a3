"""What OpenAI's two dialects share: authentication, errors and tool arguments."""

import json
from collections.abc import Mapping
from typing import ClassVar

from gauntlet.providers.base import Provider, Rejected, call_text, require
from gauntlet.script import Error
from support.command import KEY
from support.dialects import Json

CREATED = 1_760_000_000
ERRORS = {
    "rate_limit": (
        429,
        "tokens",
        "rate_limit_exceeded",
        "Rate limit reached on tokens per min (TPM): Limit 30000.",
    ),
    "overloaded": (
        503,
        "service_unavailable_error",
        "server_is_overloaded",
        "Our servers are currently overloaded.",
    ),
    "server": (
        500,
        "server_error",
        "server_error",
        "The server had an error while processing your request.",
    ),
    "auth": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
    "billing": (
        429,
        "insufficient_quota",
        "insufficient_quota",
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    "bad_request": (
        400,
        "invalid_request_error",
        None,
        "Invalid 'temperature': decimal above maximum value.",
    ),
    "overflow": (400, "invalid_request_error", "context_length_exceeded", ""),
    "high_limit": (400, "invalid_request_error", "invalid_value", ""),
}


class OpenAI(Provider):
    base_path = "/v1"
    not_json = "We could not parse the JSON body of your request."
    endpoint: ClassVar[str]
    overflow: ClassVar[str]
    high_limit: ClassVar[str]

    def admit(self, path: str, headers: Mapping[str, str]) -> None:
        require(path == self.base_path + self.endpoint, f"Invalid URL (POST {path})", 404)
        require(
            headers.get("authorization") == f"Bearer {KEY}", "You didn't provide an API key.", 401
        )

    def error(self, error: Error, tokens: int, limit: int) -> tuple[int, Json]:
        status, kind, code, message = ERRORS[error.kind]
        if error.kind == "overflow":
            message = self.overflow.format(tokens=tokens, limit=limit)
        elif error.kind == "high_limit":
            message = self.high_limit.format(tokens=tokens, limit=limit)
        detail = {"message": error.message or message, "type": kind, "param": None, "code": code}
        return error.status or status, {"error": detail}


def read_call(where: str, function: Json) -> str:
    try:
        value = json.loads(function["arguments"])
    except ValueError:
        raise Rejected(f"Invalid '{where}.arguments': not valid JSON.") from None
    require(isinstance(value, dict), f"Invalid '{where}.arguments': not a JSON object.")
    require(function["name"], f"Invalid '{where}.name': empty string.")
    return call_text(function["name"], value)


def read_text(where: str, content: str | list[Json], kind: str) -> str:
    if isinstance(content, str):
        return content
    require(content, f"Invalid '{where}': empty array. Expected an array with minimum length 1.")
    for part in content:
        require(
            part["type"] == kind,
            f"Invalid value: '{part['type']}' in '{where}'. Supported values are: '{kind}'.",
        )
    return "".join(part["text"] for part in content)
