"""Broken streams, errors and guardrails."""

from collections.abc import Callable

from support.dialects import Json
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.clouds.frames import answer, aws_error, exception, pieces, streamed
from trials.groups.clouds.mock import Cloud
from trials.groups.clouds.samples import (
    CLAUDE,
    MARKER,
    NOVA,
    OSLO,
    SUMMARY,
    TOOLS,
    at_bedrock,
    load_tool_loops,
    stored,
)
from trials.kit.rules import in_turn
from trials.registry import trial


def flipped(piece: bytes, at: int) -> bytes:
    return piece[:at] + bytes([piece[at] ^ 1]) + piece[at + 1 :]


STREAM_ERROR = "The model's stream broke."
# Both APIs have their stop in the last two frames.
BREAKS: dict[str, Callable[[list[bytes]], list[bytes]]] = {
    "cut-in-a-frame": lambda frames: [*frames[:-2], frames[-2][:-9]],
    "cut-between-frames": lambda frames: frames[:-2],
    # In the padding.
    "bad-crc": lambda frames: [frames[0], flipped(frames[1], len(frames[1]) - 7), *frames[2:]],
    "exception": lambda frames: [
        *frames[:-2],
        exception("modelStreamError", STREAM_ERROR),
        *frames[-2:],
    ],
}


@trial(*at_bedrock(*BREAKS))
def broken_stream(rig: Rig, variant: str) -> None:
    """A stream that breaks after text and a whole call is discarded and asked for again, and
    nothing of it stays.
    """
    api, fault = variant.split("/")
    broken = streamed(api, BREAKS[fault](pieces(api, "Provisional words.", [OSLO])))
    cloud = Cloud(rig, api, in_turn(broken, answer(api, "No rain.")))
    turn = cloud.commit("--tools", rig.file("tools.json", TOOLS), "Rain?")
    expect(
        (turn["text"], turn["tool_calls"]) == ("No rain.", []),
        f"committed {turn['text']!r} {turn['tool_calls']}",
    )
    expect(
        len(cloud.got) == 2 and cloud.got[0] == cloud.got[1],
        "the same request was not sent once more",
    )
    expect(
        "Provisional" not in stored(rig) and OSLO.id not in stored(rig),
        "the broken answer is in the history",
    )
    error = turn["attempts"][0]["error"]
    expect(
        fault != "exception" or STREAM_ERROR in error["message"],
        f"the server's words were lost: {error}",
    )
    expect(not fault.startswith("cut") or error["kind"] == "cut", f"the fault is {error['kind']}")


@trial(*at_bedrock("status", "frame"))
def throttling(rig: Rig, variant: str) -> None:
    """`Too many tokens, please wait` is a rate limit and no overflow: the same request is sent
    again.
    """
    api, form = variant.split("/")
    words = "Too many tokens, please wait before trying again."
    rejections = {
        "status": aws_error(429, "Throttling", words),
        "frame": streamed(api, [exception("throttling", words)]),
    }
    load_tool_loops(rig, 4)
    cloud = Cloud(rig, api, in_turn(rejections[form], answer(api, "No rain.")))
    error = cloud.commit("Rain?")["attempts"][0]["error"]
    expect(error["kind"] == "rate_limit" and words in error["message"], f"the fault is {error}")
    expect(
        len(cloud.got) == 2 and cloud.got[0] == cloud.got[1],
        "the same request was not sent once more",
    )


@trial()
def validation_frame_is_not_retried(rig: Rig) -> None:
    """A `validationException` after a 200 is a bad request, and fails a new conversation
    at once.
    """
    words = "The model returned the following errors: this request cannot be served."
    cloud = Cloud(rig, "converse", in_turn(streamed("converse", [exception("validation", words)])))
    turn = cloud.send("Hello.")
    expect(
        turn["outcome"] == "discarded" and turn["error"]["kind"] == "bad_request",
        f"got {turn.get('error')}",
    )
    expect(len(cloud.got) == 1, f"{len(cloud.got)} requests")


OVERFLOWS = {
    "converse/claude": "Input is too long for requested model.",
    "converse/nova": "Input Tokens Exceeded: Number of input tokens exceeds maximum length.",
    "invoke/claude": "Input is too long for requested model.",
}


@trial(*OVERFLOWS)
def overflow(rig: Rig, variant: str) -> None:
    """A tool loop's history that is too long is summarised by sound requests, and the
    turn commits.
    """
    api, model = variant.split("/")

    def rule(request: Request) -> Reply:
        if len(request.raw) > 30_000:
            return aws_error(400, "Validation", OVERFLOWS[variant])
        return answer(api, SUMMARY if MARKER in request.raw else "No rain.")

    load_tool_loops(rig, 12)
    cloud = Cloud(rig, api, rule, NOVA if model == "nova" else CLAUDE)
    turn = cloud.commit("--summarise-wording", MARKER, "Rain today?")
    expect(
        turn["attempts"][0]["error"]["kind"] == "overflow",
        f"the fault is {turn['attempts'][0]['error']}",
    )
    last = rig.seen[-1].raw
    expect(
        turn["text"] == "No rain." and SUMMARY in last and "Rain today?" in last,
        "no summary led to the answer",
    )


@trial()
def limit_too_high(rig: Rig) -> None:
    """A token limit above the model's is lowered to the one that the error names."""

    def rule(request: Request) -> Reply:
        words = (
            "The maximum tokens you requested exceeds the model limit of 10000. "
            "Try again with a lower value."
        )
        is_high = request.body.get("inferenceConfig", {}).get("maxTokens", 0) > 10_000
        return aws_error(400, "Validation", words) if is_high else answer("converse", "Hello.")

    cloud = Cloud(rig, "converse", rule, NOVA)
    cloud.commit("--max-tokens", "50000", "Hello.")
    limits = [body.get("inferenceConfig", {}).get("maxTokens") for body in cloud.got]
    expect(limits == [50_000, 10_000], f"the limits sent were {limits}")


def stopped(rig: Rig, text: str, stop: str, tokens: tuple[int, int]) -> tuple[Cloud, Json]:
    """A turn whose first answer has that stop, with a fallback that would answer."""
    first = streamed("converse", pieces("converse", text, stop=stop, tokens=tokens))
    cloud = Cloud(rig, "converse", in_turn(first, answer("converse", "Unguarded.")))
    guardrail = 'guardrailConfig={"guardrailIdentifier": "dummy", "guardrailVersion": "1"}'
    return cloud, cloud.send(
        "--param", guardrail, "--fallback-model", NOVA, "Where does Kari live?"
    )


@trial()
def guardrail_on_the_output(rig: Rig) -> None:
    """What a guardrail let through of the model's answer commits with stop `refusal`, and no
    fallback is asked.
    """
    cloud, turn = stopped(rig, "She lives in {ADDRESS}.", "guardrail_intervened", (28, 22))
    expect(cloud.models == [CLAUDE], f"requests went to {cloud.models}")
    got = (turn["outcome"], turn["stop"], turn.get("text"))
    expect(got == ("committed", "refusal", "She lives in {ADDRESS}."), f"got {got}")
    expect("{ADDRESS}" in stored(rig), "the answer is not in the history")


@trial()
def guardrail_on_the_input(rig: Rig) -> None:
    """A guardrail's own words, with no token used, fail the turn: nothing is stored and no fallback
    is asked.
    """
    cloud, turn = stopped(rig, "That topic is not allowed.", "guardrail_intervened", (0, 0))
    expect(cloud.models == [CLAUDE], f"requests went to {cloud.models}")
    expect(
        turn["outcome"] == "discarded" and turn["decision"]["kind"] == "fail",
        f"the turn was {turn['outcome']}",
    )
    expect(stored(rig) == "[]", f"the history has {stored(rig)}")


@trial()
def models_own_filter_falls_back(rig: Rig) -> None:
    """`content_filtered` is no guardrail: the fallback answers, by a request that is
    signed for it.
    """
    cloud, turn = stopped(rig, "She lives", "content_filtered", (28, 2))
    expect(
        cloud.models == [CLAUDE, NOVA] and turn.get("text") == "Unguarded.",
        f"requests went to {cloud.models}",
    )
