"""Responses and errors, in AWS's binary frames and as Vertex sends them."""

import base64
import json
import re
import struct
import zlib
from collections.abc import Iterable, Sequence

from support.dialects import Json
from support.rig import Reply
from trials.groups.clouds.samples import BEDROCK
from trials.kit import wire
from trials.kit.wire import SIGNATURE, Call, body_of


def framed(headers: bytes, payload: bytes) -> bytes:
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    most = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return most + struct.pack(">I", zlib.crc32(most))


def header(name: str, kind: int, value: bytes) -> bytes:
    size = struct.pack(">H", len(value)) if kind in (6, 7) else b""
    return bytes([len(name)]) + name.encode() + bytes([kind]) + size + value


def frame(name: str, payload: Json, kind: str = "event", more: bytes = b"") -> bytes:
    headers = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    padded = payload | ({"p": "abcdefghijklmnop"[: 2 + len(name) % 14]} if kind == "event" else {})
    return framed(
        more + b"".join(header(k, 7, v.encode()) for k, v in headers.items()),
        json.dumps(padded).encode(),
    )


def exception(name: str, message: str) -> bytes:
    return frame(f"{name}Exception", {"message": message}, "exception")


def converse_events(
    blocks: Sequence[Sequence[Json]], stop: str, tokens: tuple[int, int]
) -> list[tuple[str, Json]]:
    """Each block is its deltas, of which the first may be a `start`."""
    events: list[tuple[str, Json]] = [("messageStart", {"role": "assistant"})]
    for index, deltas in enumerate(blocks):
        at = {"contentBlockIndex": index}
        for delta in deltas:
            kind, payload = ("Start", delta) if "start" in delta else ("Delta", {"delta": delta})
            events.append((f"contentBlock{kind}", at | payload))
        events.append(("contentBlockStop", at))
    usage = {"inputTokens": tokens[0], "outputTokens": tokens[1], "totalTokens": sum(tokens)}
    return [
        *events,
        ("messageStop", {"stopReason": stop}),
        ("metadata", {"usage": usage, "metrics": {"latencyMs": 9}}),
    ]


def pieces(
    api: str,
    text: str = "",
    calls: Sequence[Call] = (),
    thinking: str = "",
    stop: str = "",
    tokens: tuple[int, int] = (9, 5),
) -> list[bytes]:
    """The same answer as the frames of any API. Only Converse takes `stop`."""
    if api == "converse":
        blocks: list[list[Json]] = []
        signed = [
            {"reasoningContent": {"text": thinking}},
            {"reasoningContent": {"signature": SIGNATURE}},
        ]
        blocks += [signed] if thinking else []
        blocks += [[{"text": text[:-3]}, {"text": text[-3:]}]] if text else []
        for call in calls:
            start, arguments = (
                {"toolUse": {"toolUseId": call.id, "name": call.name}},
                json.dumps(call.input),
            )
            blocks.append(
                [
                    {"start": start},
                    *({"toolUse": {"input": s}} for s in ("", arguments[:5], arguments[5:])),
                ]
            )
        stop = stop or ("tool_use" if calls else "end_turn")
        return [frame(*event) for event in converse_events(blocks, stop, tokens)]
    body = body_of(wire.answer("anthropic", text, calls, thinking, tokens=tokens))
    if api == "vertex":
        first, *rest = (event + b"\n\n" for event in body.split(b"\n\n")[:-1])
        return [first, wire.sse({"type": "vertex_event"}), *rest]
    return [
        frame("chunk", {"bytes": base64.b64encode(data).decode()})
        for data in re.findall(rb"data: (.*)", body)
    ]


def streamed(api: str, body: Iterable[bytes]) -> Reply:
    binary = {"content-type": "application/vnd.amazon.eventstream", "x-amzn-requestid": "request-1"}
    return Reply(body, headers=binary if api in BEDROCK else {})


def answer(api: str, text: str = "", calls: Sequence[Call] = (), thinking: str = "") -> Reply:
    return streamed(api, pieces(api, text, calls, thinking))


def aws_error(status: int, name: str, message: str) -> Reply:
    headers = {
        "x-amzn-errortype": f"{name}Exception:http://service.example/",
        "x-amzn-requestid": "request-1",
    }
    return Reply(json.dumps({"message": message}).encode(), status, headers)
