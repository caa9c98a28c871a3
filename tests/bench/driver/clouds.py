"""The rows that read AWS's binary framing from memory."""

import base64
import struct
import zlib
from collections.abc import Iterator

from . import framing, reading, traces
from .bench import Bench, race, sdk
from .content import Author, Block, Kind, Object, dumps
from .framing import Answer
from .report import Figure, speed
from .traces import LONG_TURN_DELTAS, Trace

STRING_TYPE = 7
FRAME_OVERHEAD = 16
KINDS: list[Kind] = ["text", "call"]


def sealed(contents: bytes) -> bytes:
    return contents + struct.pack(">I", zlib.crc32(contents))


def frame(author: Author, name: str, payload: Object) -> bytes:
    """With the headers and the padding that Bedrock gives each event."""
    fields = {":event-type": name, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(key)])
        + key.encode()
        + struct.pack(">BH", STRING_TYPE, len(text))
        + text.encode()
        for key, text in fields.items()
    )
    body = dumps(payload | {"p": author.token(author.random.randint(2, 61))}).encode()
    sizes = struct.pack(">II", FRAME_OVERHEAD + len(headers) + len(body), len(headers))
    return sealed(sealed(sizes) + headers + body)


def converse(block: Block) -> Iterator[tuple[str, Object]]:
    is_call = block.kind == "call"
    place: Object = {"contentBlockIndex": 0}
    yield "messageStart", {"role": "assistant"}
    if is_call:
        call = {"name": "write_file", "toolUseId": "call_0"}
        yield "contentBlockStart", place | {"start": {"toolUse": call}}
    for text in block.deltas:
        delta: Object = {"toolUse": {"input": text}} if is_call else {"text": text}
        yield "contentBlockDelta", place | {"delta": delta}
    yield "contentBlockStop", place
    yield "messageStop", {"stopReason": "tool_use" if is_call else "end_turn"}
    yield "metadata", {"usage": {"inputTokens": 12, "outputTokens": 100, "totalTokens": 112}}


def invoke(author: Author, block: Block) -> Iterator[tuple[str, Object]]:
    for event in framing.anthropic(Answer(author, [block])):
        data = event.partition("data: ")[2].strip()
        yield "chunk", {"bytes": base64.b64encode(data.encode()).decode()}


def long_turn(bench: Bench, dialect: str, kind: Kind) -> Trace:
    author = Author(bench.seed)
    block = traces.usual_block(author, "anthropic", kind, LONG_TURN_DELTAS)
    events = converse(block) if dialect == "bedrock" else invoke(author, block)
    path = bench.save(b"".join(frame(author, name, payload) for name, payload in events))
    return Trace(dialect, path, len(block.whole().encode()), len(block.deltas))


def bedrock(bench: Bench) -> Iterator[Figure]:
    for api, dialect in {"converse": "bedrock", "invoke": "anthropic"}.items():
        for kind in KINDS:
            trace = long_turn(bench, dialect, kind)
            result, peer = race(
                reading.read(trace), sdk(api, "read", reading.BUDGET_MS, trace.path)
            )
            ours, theirs = reading.rate(trace, result), trace.size() / peer["seconds"]
            yield Figure(
                f"{api}, {kind}", speed(ours), f"AWS's SDK {speed(theirs)}", ours / theirs, least=10
            )
