"""Fills a conversation with things that a server may reject."""

import base64

from support.dialects import Json
from trials.kit.media import png
from trials.kit.talk import Talk
from trials.kit.wire import SIGNATURE

# A name for each stored thing, and the text by which a request is seen to hold it.
Things = dict[str, str]
MEBIBYTE = 1 << 20
# 1.5 MiB, so that even half of it is under the limit.
OVERSIZED = "ZZ-start " + "jam and bread " * 110_000 + "ZZ-end"


def encoded_png(width: int, padding: int = 0) -> str:
    return base64.b64encode(png(width, padding)).decode()


def reasoning(dialect: str) -> str:
    return "ZZ-thought" if dialect == "openai-chat" else SIGNATURE


def web_search(ciphertext: str) -> list[Json]:
    """Anthropic's blocks for a search that the server ran."""
    page = {
        "type": "web_search_result",
        "title": "Jam",
        "url": "https://example.com/",
        "encrypted_content": ciphertext,
    }
    return [
        {
            "type": "server_tool_use",
            "id": "srvtoolu_1",
            "name": "web_search",
            "input": {"query": "jam"},
        },
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [page]},
    ]


def furnish(talk: Talk, oversized: str = "") -> Things:
    """Stores reasoning, then an image, then two rounds of a tool.

    The thing named `oversized` is made so.
    """
    names = (
        "first-prompt",
        "first-answer",
        "prompt",
        "old-input",
        "old-result",
        "input",
        "result",
        "answer",
    )
    things = {name: OVERSIZED if name == oversized else f"ZZ-{name}." for name in names}
    talk.store(
        talk.says(things["first-answer"], "ZZ-thought"), *talk.setup(), things["first-prompt"]
    )
    [call] = talk.store(
        talk.calls(things["old-input"]), *talk.image(1), "-", stdin=things["prompt"]
    )
    [call] = talk.store(talk.calls(things["input"]), *talk.result(call, things["old-result"]))
    talk.store(talk.says(things["answer"]), *talk.result(call, things["result"]))
    return things | {"image": encoded_png(1), "reasoning": reasoning(talk.rig.dialect)}


def gallery(talk: Talk, count: int) -> Things:
    """Stores `count` turns, each with an image."""
    for width in range(1, count + 1):
        talk.store(talk.says(f"ZZ-answer-{width}."), *talk.image(width), f"ZZ-prompt-{width}.")
    texts = {
        f"{role}-{n}": f"ZZ-{role}-{n}."
        for n in range(1, count + 1)
        for role in ("prompt", "answer")
    }
    return texts | {f"image-{width}": encoded_png(width) for width in range(1, count + 1)}
