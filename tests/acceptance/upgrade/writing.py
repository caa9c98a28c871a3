"""Has the release write each kind of record."""

import base64
import json
from pathlib import Path

from support.verdicts import Failure
from upgrade.mock import MODELS, calls, content_of_calls, error, says, streamed
from upgrade.store import Store

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 3
TOOLS = [{"name": "tide", "description": "Høy eller lav?", "input_schema": {"type": "object"}}]
# In these the system prompt changes after the first answer, whose reasoning is signed.
CHANGED_SETUP = ("main", "gaffel № 3")


def write_tool_loops(store: Store) -> None:
    """Results that replace others, that failed and that are still open; forks at each turn."""
    setup = ("--system", "Svar på norsk.", "--tools", store.file(json.dumps(TOOLS).encode()))
    store.send("main", [calls("a", "b")], *setup, "Når er det flo?")
    store.run("result", "a=Too early.", "a=Klokka seks.", "--tool-error", "b=No such port.")
    store.send("main", [says("At six.")])
    store.send("main", [calls("a", "c")], "--system", "Be brief.", "And tomorrow?")
    store.run("result", "c=Seven.")
    for turns in "0123":
        store.run("fork", "--turns", turns, f"gaffel № {turns}")
    store.send("gaffel № 2", [says("In Bergen too.")], "And in Bergen?")
    store.run("fork", "--conversation", "gaffel № 2", "分岐")
    store.send("分岐", [says("はい。")], "東京は?")
    store.run("delete", "gaffel № 2")


def write_recoveries(store: Store) -> None:
    cut = streamed(b'event: message_start\ndata: {"type":"message_start","message":{}}\n\n')
    store.send("faults", [error(529, "Overlastet."), cut, says("At last.")], "Try.")
    store.send("faults", [error(401, "Who are you?")], "A lost prompt.", status=1)
    store.send("journal only", [error(401, "Who are you?")], "Never stored.", status=1)

    pieces = [says("One, ", "max_tokens"), says("two, ", "max_tokens"), says("three.")]
    store.send("continued", pieces, "Count.")

    stale = error(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    store.send("repaired", [calls("a")], "Think.")
    store.send("repaired", [stale, calls("b")], "--tool-result", "a=Six.")

    overflow = error(400, "prompt is too long: 30000 tokens > 20000 maximum")
    for number in range(6):
        store.send("summarised", [says(f"Answer {number}. " * 300)], f"Prompt {number}. " * 300)
    store.send("summarised", [overflow], "Go on.")
    store.run("fork", "--conversation", "summarised", "compacted on request")
    store.run("compact", "--conversation", "compacted on request", *store.mock.flags("anthropic"))

    store.send("clipped", [calls("a")], "Read it.")
    store.send("clipped", [overflow], "--tool-result", "a=" + "blåbær " * 12000)


def write_images(store: Store) -> None:
    for prompt in ("Look.", "Look again."):
        store.send("attached", [], "--image", store.file(PNG), prompt)
    canonical = base64.b64encode(PNG).decode()
    # Decoding and encoding again would change each of these: line breaks, no padding, stray bits,
    # the URL-safe alphabet, and no base64 at all.
    others = (
        base64.encodebytes(PNG).decode(),
        canonical.rstrip("="),
        "iVBORw0KGgp=",
        base64.urlsafe_b64encode(PNG).decode(),
        "not base64!",
    )
    sources = [
        {"type": "url", "url": "https://example.com/å.png"},
        *({"type": "base64", "media_type": "image/png", "data": it} for it in (canonical, *others)),
    ]
    images = [{"type": "image", "source": source} for source in sources]
    result = {"type": "tool_result", "tool_use_id": "a", "content": images[:2]}
    messages = [
        {"role": "user", "content": images},
        {"role": "assistant", "content": content_of_calls("a")},
        {"role": "user", "content": [result]},
    ]
    store.load("imported images", "anthropic", json.dumps(messages).encode())


def write_dialects(store: Store, seeds: Path) -> None:
    """Each dialect's signatures, server tools and unknown members, streamed and imported."""
    for dialect in MODELS:
        store.load(f"imported {dialect}", dialect, (seeds / f"import/{dialect}.json").read_bytes())
        for trace in (*seeds.glob(f"{dialect}/*tools.sse"), seeds / dialect / "text.sse"):
            store.send(dialect, [streamed(trace.read_bytes())], trace.stem, dialect=dialect)


def check_written(store: Store) -> None:
    """The replies led to the records that they were meant to."""
    for name, role, has_text in (
        ("repaired", "repair", False),
        ("summarised", "compaction", True),
        ("compacted on request", "compaction", True),
        ("clipped", "compaction", False),
    ):
        records = [each for each in store.log(name)["messages"] if each["role"] == role]
        if not records or bool(records[-1]["blocks"]) != has_text:
            raise Failure(f"{name} has {records} for its {role}")
