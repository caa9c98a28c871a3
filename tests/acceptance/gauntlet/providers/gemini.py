"""Gemini generateContent, with the thought signatures of Gemini 3."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from gauntlet.providers.base import (
    Frame,
    Item,
    Provider,
    Rendering,
    Request,
    Stale,
    call_text,
    deltas,
    output_tokens,
    require,
    sse,
)
from gauntlet.script import Answer, Call, Error, Text, Thinking
from support.command import KEY
from support.dialects import Json

ERRORS = {
    "rate_limit": (
        429,
        "RESOURCE_EXHAUSTED",
        # The real words.
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    "overloaded": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    "server": (500, "INTERNAL", "An internal error has occurred. Please retry."),
    "auth": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    "billing": (
        400,
        "FAILED_PRECONDITION",
        "Gemini API free tier is not available in your country. "
        "Please enable billing on your project.",
    ),
    "bad_request": (400, "INVALID_ARGUMENT", "Request contains an invalid argument."),
    "overflow": (
        400,
        "INVALID_ARGUMENT",
        "The input token count ({tokens}) exceeds the maximum number of tokens allowed ({limit}).",
    ),
    "high_limit": (
        400,
        "INVALID_ARGUMENT",
        "Unable to submit request because it has a maxOutputTokens value of {tokens} but the "
        "supported range is "
        "from 1 (inclusive) to {beyond} (exclusive). Update the value and try again.",
    ),
}
STOPS = {"max_tokens": "MAX_TOKENS", "filter": "SAFETY"}
STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    504: "DEADLINE_EXCEEDED",
}
RPC = "type.googleapis.com/google.rpc."
PART_FIELDS = {"text", "thought", "thoughtSignature", "functionCall", "functionResponse"}
# Google documents these for calls that another model made.
STAND_INS = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
UNEQUAL = (
    "Please ensure that the number of function response parts is equal to the number of function "
    "call parts "
    "of the function call turn."
)


class Gemini(Provider):
    model = "gemini-3-mock-large"  # clients tell from the name that signatures are required
    fallback = "gemini-3-mock-small"
    not_json = "Invalid JSON payload received."

    def parse(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        route = re.fullmatch(
            r"/v1(?:beta)?/models/([^:/]+):(streamGenerateContent|generateContent)(?:\?(.*))?", path
        )
        require(route, "Requested entity was not found.", 404)
        assert route
        query, stream, body = (
            parse_qs(route[3] or ""),
            route[2] == "streamGenerateContent",
            _camel(body),
        )
        require(
            KEY in (headers.get("x-goog-api-key"), *query.get("key", [])),
            "Method doesn't allow unregistered callers.",
            403,
        )
        require(not stream or query.get("alt") == ["sse"], "This server streams only with alt=sse.")
        for name in ("stream", "messages", "maxTokens", "system"):
            require(
                name not in body,
                f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.',
            )
        require(
            body.get("contents"), "* GenerateContentRequest.contents: contents is not specified"
        )
        request = Request(
            route[1], stream, _camel(body.get("generationConfig", {})).get("maxOutputTokens"), body
        )
        request.items += [
            Item("system", part["text"])
            for part in body.get("systemInstruction", {}).get("parts", [])
        ]

        turns = _turns(body["contents"])
        request.prefix += [*body.get("tools", []), body.get("systemInstruction", {})]
        request.prefix += [{"role": role} | part for role, parts in turns for part in parts]
        prompts = [
            n
            for n, (role, parts) in enumerate(turns)
            if role == "user" and not _all(parts, "functionResponse")
        ]
        calls: list[Json] = []
        for n, (role, parts) in enumerate(turns):
            results = _pair(calls, _all(parts, "functionResponse"))
            calls = _all(parts, "functionCall")
            require(
                not calls or (role == "model" and n > 0),
                "Please ensure that function call turn comes immediately after a user turn "
                "or after a function response turn.",
            )
            if calls and n > max(prompts, default=0):  # only the current turn needs its signatures
                require(
                    next(part for part in parts if "functionCall" in part).get("thoughtSignature"),
                    "Function call is missing a thought_signature in functionCall parts. "
                    "This is required for tools "
                    f"to work correctly. Additional data, function call `{calls[0]['name']}`, "
                    f"position {n + 1}.",
                )
            request.items += results
            for part in parts:
                self._read_part(role, part, request)
        require(not calls, UNEQUAL)
        require(turns[-1][0] == "user", "Requests ending with a model turn are not supported.")
        return request

    def _read_part(self, role: str, part: Json, request: Request) -> None:
        call = _call_text(part["functionCall"]) if "functionCall" in part else ""
        signature = part.get("thoughtSignature")
        if signature and signature not in STAND_INS:
            seal = self.seals.get(signature)
            if not seal or seal.model != request.model or seal.text not in ("", call):
                raise Stale("Corrupted thought signature.")
            request.signatures.append(signature)
        if call:
            request.items.append(Item("call", call))
        elif part.get("text") and not part.get("thought"):
            request.items.append(Item("user" if role == "user" else "assistant", part["text"]))

    def render(self, answer: Answer, request: Request) -> Rendering:
        head = {"modelVersion": request.model, "responseId": self.mint("")}

        def chunk(parts: list[Json], **end: str) -> Json:
            content = {"parts": parts, "role": "model"} if parts else {"role": "model"}
            usage = {
                "promptTokenCount": request.tokens,
                "candidatesTokenCount": output_tokens(answer, request),
                "totalTokenCount": request.tokens + output_tokens(answer, request),
            }
            return {
                "candidates": [{"content": content, "index": 0, **end}],
                "usageMetadata": usage,
                **head,
            }

        parts: list[tuple[Json, int]] = []
        signed = False
        for n, block in enumerate(answer.blocks):
            match block:
                case Text(text):
                    parts += [({"text": delta}, n) for delta in deltas(text)]
                case Thinking(text):
                    parts += [({"text": delta, "thought": True}, n) for delta in deltas(text)]
                case Call(name, value, garbled=None):
                    call = {"name": name, "args": value}
                    seal = (
                        {}
                        if signed
                        else {"thoughtSignature": self.sign(request.model, _call_text(call))}
                    )
                    parts.append(({"functionCall": call, **seal}, n))
                    signed = True
        last: list[Json] = [{"text": ""}] if parts else []
        if (
            answer.text
            and not signed
            and any(isinstance(block, Thinking) for block in answer.blocks)
        ):
            last[0]["thoughtSignature"] = self.sign(request.model, "")
        malformed = any(call.garbled for call in answer.calls)
        stop = STOPS.get(answer.stop, "MALFORMED_FUNCTION_CALL" if malformed else "STOP")
        frames = [Frame(sse(chunk([part]), newline=b"\r\n"), n) for part, n in parts]
        frames.append(Frame(sse(chunk(last, finishReason=stop), newline=b"\r\n"), final=True))
        plain = len(answer.blocks) == 1 and answer.text
        whole = [{"text": answer.text}] if plain else [part for part, _ in parts] + last
        return Rendering(frames, chunk(whole, finishReason=stop))

    def error(self, error: Error, tokens: int, limit: int) -> tuple[int, Json]:
        usual, name, message = ERRORS[error.kind]
        status = error.status or usual
        detail: Json = {
            "code": usual if status == 200 else status,
            "message": error.message
            or message.format(tokens=tokens, limit=limit, beyond=limit + 1),
            "status": STATUSES.get(status, name),
        }
        details: list[Json] = []
        if error.kind == "auth":
            details.append(
                {"@type": RPC + "ErrorInfo", "reason": "KEY_INVALID", "domain": "googleapis.com"}
            )
        if error.kind == "rate_limit" and error.wait:
            violation = {"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}
            details.append({"@type": RPC + "QuotaFailure", "violations": [violation]})
        if error.wait:
            details.append({"@type": RPC + "RetryInfo", "retryDelay": f"{error.wait:g}s"})
        return status, {"error": detail | ({"details": details} if details else {})}

    def error_frames(self, body: Json, sent: list[Frame]) -> bytes:
        bare = body["error"]["code"] == 500  # both forms occur
        return json.dumps(body, indent=2).encode() + b"\n" if bare else sse(body, newline=b"\r\n")

    def wait_headers(self, seconds: float) -> dict[str, str]:
        return {}  # the body has RetryInfo


def _camel(fields: Json) -> Json:
    """The API takes either spelling of a field name."""
    return {
        re.sub(r"_(\w)", lambda found: found[1].upper(), name): value
        for name, value in fields.items()
    }


def _all(parts: list[Json], field: str) -> list[Json]:
    return [part[field] for part in parts if field in part]


def _turns(contents: list[Json]) -> list[tuple[str, list[Json]]]:
    """Neighbouring model contents are one turn: the official SDK records one per chunk."""
    turns: list[tuple[str, list[Json]]] = []
    for n, content in enumerate(contents):
        role, parts = (
            content.get("role", "user"),
            [_camel(part) for part in content.get("parts", [])],
        )
        require(role in ("user", "model"), "Please use a valid role: user, model.")
        require(
            parts,
            f"* GenerateContentRequest.contents[{n}].parts: contents.parts must not be empty.",
        )
        for part in parts:
            unknown = min(set(part) - PART_FIELDS, default="")
            require(
                not unknown,
                f"Invalid JSON payload received. Unknown name \"{unknown}\" at 'contents[{n}]'.",
            )
            require(
                len(set(part) & {"text", "functionCall", "functionResponse"}) == 1
                or set(part) == {"thoughtSignature"},
                f"* contents[{n}].parts: "
                "required oneof field 'data' must have one initialized field",
            )
        if role == "model" and turns and turns[-1][0] == role:
            turns[-1][1].extend(parts)
        else:
            turns.append((role, parts))
    for _, parts in turns:
        blank = all("text" in part and not part["text"].strip() for part in parts)
        require(not blank, "Unable to submit request because it must have a text parameter.")
    return turns


def _call_text(call: Json) -> str:
    value = call.get("args", {})
    require(
        isinstance(value, dict), "Invalid value at 'function_call.args' (google.protobuf.Struct)"
    )
    return call_text(call["name"], value)


def _pair(calls: list[Json], responses: list[Json]) -> list[Item]:
    """A response answers the call with its id, or else the first open call of its name."""
    require(
        calls or not responses,
        "Please ensure that function response turn comes immediately after a function call turn.",
    )
    require(len(calls) == len(responses), UNEQUAL)
    ids = [call["id"] for call in calls if call.get("id")]
    require(len(ids) == len(set(ids)), "Function call ids must be unique.")
    results, waiting = [], list(calls)
    for response in responses:
        require(
            isinstance(response["response"], dict),
            "Invalid value at 'function_response.response' (google.protobuf.Struct)",
        )
        named = [call for call in waiting if call["name"] == response["name"]]
        require(
            named,
            "* GenerateContentRequest.contents: "
            f"function_response.name '{response['name']}' matches no call.",
        )
        call = next((call for call in named if call.get("id") == response.get("id")), named[0])
        waiting.remove(call)
        results.append(Item("result", _strings(response["response"]), _call_text(call)))
    return results


def _strings(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(_strings, value)) if isinstance(value, list) else str(value)
