"""Damage to the file shows."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from support.dialects import CHAT
from support.rig import Rig
from support.verdicts import expect
from trials.kit.media import noisy_png
from trials.kit.rules import fine
from trials.registry import trial


def places(content: bytes, text: bytes) -> Iterator[int]:
    at = content.find(text)
    while at >= 0:
        yield at
        at = content.find(text, at + 1)


def expect_damage_to_show(
    rig: Rig, text: bytes, offsets: Iterable[int], dialect: str = "anthropic"
) -> None:
    """Flips one bit at a time, at those offsets from each copy of the text in the file, and exports
    a request.
    """
    content, shape = (
        Path(rig.history).read_bytes(),
        ["--dialect", dialect, "--model", rig.model or "claude-test"],
    )
    right = rig.on_history("export", *shape, "Go on.").encode()
    spots = [at + offset for offset in offsets for at in places(content, text)]
    expect(spots, f"the file does not hold {text[:20]!r} as it is")
    for number, at in enumerate(spot for spot in spots if spot < len(content)):
        damaged = content[:at] + bytes([content[at] ^ 1 << number % 8]) + content[at + 1 :]
        done = rig.run(
            "export", "--history", rig.file(f"damaged-{number}", damaged), *shape, "Go on."
        )
        expect(
            done.returncode in (0, 2), f"with byte {at} damaged, export ends with {done.returncode}"
        )
        expect(
            done.returncode == 2 or done.stdout == right,
            f"with byte {at} damaged, export gives another request",
        )


@trial("system", "tool", "prompt", "thinking", "arguments", "result", "answer")
def a_flipped_bit_is_an_error(rig: Rig, part: str) -> None:
    """With one bit flipped in stored text, export fails or gives the same request."""
    thinking = {"type": "thinking", "thinking": "words of the thinking", "signature": "c2lnbmVk"}
    call = {
        "type": "tool_use",
        "id": "t1",
        "name": "pay",
        "input": {"to": "words of the arguments"},
    }
    messages = [
        {"role": "user", "content": "words of the prompt"},
        {"role": "assistant", "content": [thinking, call]},
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "t1", "content": "words of the result"}
            ],
        },
        {"role": "assistant", "content": "words of the answer"},
    ]
    tools = [
        {"name": "pay", "description": "words of the tool", "input_schema": {"type": "object"}}
    ]
    request = {
        "model": "claude-test",
        "system": "words of the system",
        "tools": tools,
        "messages": messages,
    }
    rig.load(request, "anthropic")
    expect_damage_to_show(rig, f"words of the {part}".encode(), range(0, 16, 2))


@trial()
def a_flipped_bit_in_media_is_an_error(rig: Rig) -> None:
    """An image is stored as its bytes, and with one bit flipped in them export fails or gives the
    same request.
    """
    rig.serve(CHAT, fine)
    image = noisy_png(200)
    rig.commit("--image", rig.file("image.png", image), "Look.")
    expect_damage_to_show(rig, image[-100:-68], range(0, 32, 4))
