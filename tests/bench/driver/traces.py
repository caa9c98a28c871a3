"""The generated traces that rows share."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from .bench import Bench
from .content import PROSE, Author, Block, Kind
from .framing import Answer, frame

DIALECTS = ["anthropic", "openai-chat", "openai-responses", "gemini"]
LONG_TURN_DELTAS = 10_000

# The mean characters in a delta, as each provider sends them. Gemini sends a call whole.
TEXT_DELTA = {"anthropic": 24, "openai-chat": 4, "openai-responses": 4, "gemini": 90}
CALL_DELTA = {"anthropic": 10, "openai-chat": 4, "openai-responses": 4}


@dataclass
class Trace:
    dialect: str
    path: Path
    content_bytes: int
    deltas: int

    def size(self) -> int:
        return self.path.stat().st_size


def save(bench: Bench, dialect: str, blocks: list[Block], *, interleaved: bool = False) -> Trace:
    return Trace(
        dialect,
        bench.save(frame(dialect, Answer(Author(bench.seed), blocks, interleaved))),
        sum(len(block.whole().encode()) for block in blocks),
        sum(len(block.deltas) for block in blocks),
    )


def usual_block(
    author: Author, dialect: str, kind: Kind, deltas: int, words: list[str] = PROSE
) -> Block:
    delta_length = (CALL_DELTA if kind == "call" else TEXT_DELTA)[dialect]
    return author.block(kind, deltas * delta_length, delta_length, words)


def turn(
    bench: Bench,
    dialect: str,
    kind: Kind = "text",
    deltas: int = LONG_TURN_DELTAS,
    words: list[str] = PROSE,
) -> Trace:
    blocks = [usual_block(Author(bench.seed), dialect, kind, deltas, words)]
    if kind == "thinking":
        blocks.append(Block("text", ["Thinking alone is no answer."]))
    return save(bench, dialect, blocks)


def long_turns(bench: Bench) -> dict[str, Trace]:
    texts = {f"{dialect}, text": turn(bench, dialect) for dialect in DIALECTS}
    return texts | {f"{dialect}, call": turn(bench, dialect, "call") for dialect in CALL_DELTA}


def two_calls(bench: Bench, dialect: str) -> Trace:
    author = Author(bench.seed)
    calls = [usual_block(author, dialect, "call", LONG_TURN_DELTAS // 2) for _ in range(2)]
    return save(bench, dialect, calls, interleaved=True)


def escaped(bench: Bench, trace: Trace) -> Trace:
    """The trace with all that is not ASCII written as escapes."""
    text = trace.path.read_bytes().decode()
    path = bench.save(re.sub(r"[^\0-\x7f]+", lambda run: json.dumps(run[0])[1:-1], text))
    return Trace(trace.dialect, path, trace.content_bytes, trace.deltas)
