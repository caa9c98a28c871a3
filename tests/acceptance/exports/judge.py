"""Has one of the gauntlet's providers judge a request."""

import json

from exports.carried import lists_of_parts, signatures_in
from exports.conversation import NEXT_PROMPT, PROMPT, result_of
from gauntlet.providers.base import Provider, Rejected, Seal
from gauntlet.providers.gemini import PART_FIELDS
from support.command import KEY
from support.dialects import Json
from support.verdicts import Failure

PATHS = {
    "anthropic": "/v1/messages",
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "gemini": "/v1beta/models/m:streamGenerateContent?alt=sse",
}
HEADERS = {"authorization": f"Bearer {KEY}", "x-goog-api-key": KEY, "anthropic-version": "1"}
JUDGED_TYPES = {
    "anthropic": {"text", "thinking", "tool_use", "tool_result"},
    "openai-chat": {"text"},
    "openai-responses": {"message", "reasoning", "function_call", "function_call_output"},
}
STAND_IN = "[unjudged]"
STAND_INS: dict[str, Json] = {
    "anthropic": {"type": "text", "text": STAND_IN},
    "openai-chat": {"type": "text", "text": STAND_IN},
    "openai-responses": {"role": "assistant", "content": STAND_IN},
    "gemini": {"text": STAND_IN},
}


def judge(provider: Provider, dialect: str, body: Json, answer: Json) -> None:
    """The provider accepts the request, and reads the whole conversation in it."""
    try:
        items = provider.read(PATHS[dialect], HEADERS, json.dumps(body).encode()).items
    except Rejected as reason:
        raise Failure(f"rejected: {reason}") from None

    def texts_of(kind: str) -> list[str]:
        return [item.text for item in items if item.kind == kind]

    if "".join(texts_of("user")) != PROMPT + NEXT_PROMPT:
        raise Failure(f"the prompts are {texts_of('user')}")
    text = "".join(texts_of("assistant")).replace(STAND_IN, "")
    if "".join(answer["text"].split()) not in "".join(text.split()):
        raise Failure("the answer's text is missing")
    calls = answer["tool_calls"]
    inputs = [json.loads(call.partition("(")[2].removesuffix(")")) for call in texts_of("call")]
    if inputs != [call["input"] for call in calls]:
        raise Failure(f"the calls are {texts_of('call')}")
    if texts_of("result") != [result_of(number) for number in range(len(calls))]:
        raise Failure(f"the results are {texts_of('result')}")


def is_beyond_judging(dialect: str, part: Json, is_compatible: bool) -> bool:
    """Hosted tools, media and opaque blocks, and the reasoning of a compatible server."""
    if dialect == "gemini":
        return not set(part) <= PART_FIELDS
    kind = part.get("type", "message")
    return kind not in JUDGED_TYPES[dialect] or (is_compatible and kind == "reasoning")


def prepare_for_judging(provider: Provider, dialect: str, body: Json, is_compatible: bool) -> None:
    """Has the provider trust real signatures, and replaces what it does not know with text."""
    provider.checks_prefixes = False
    for parts in lists_of_parts(body):
        for at, part in enumerate(parts):
            if is_beyond_judging(dialect, part, is_compatible):
                parts[at] = STAND_INS[dialect]
            elif is_compatible and dialect == "openai-responses":
                part.pop("id", None)
            summary = "".join(each["text"] for each in part.get("summary", []))
            for signature in signatures_in(part):
                seal = Seal(body.get("model", "m"), summary)
                provider.seals[signature] = seal
