"""What a user's type checker must infer, and must reject. It is checked, and never run."""

from dataclasses import dataclass
from typing import Any, assert_type

import settle


@dataclass
class City:
    name: str


@settle.tool(name="double")
def twice(n: int) -> int:
    return 2 * n


def blocking(chat: settle.Conversation) -> None:
    assert_type(twice(2), int)
    assert_type(chat.send("Hi", schema=City).parsed, City | None)
    assert_type(chat.run("Hi").parsed, Any | None)
    for event in chat.stream(["Hi", b""], effort="low"):
        if event.type == "decision":
            assert_type(event.error, settle.Fault)
    chat.send("Hi", effort="most")  # type: ignore[arg-type]
    settle.Conversation(None, tools=[twice, len], max_token=1)  # type: ignore[call-arg]


async def on_asyncio(chat: settle.AsyncConversation) -> None:
    async with chat.stream("Hi", schema=City) as turn:
        async for event in turn:
            assert_type(event, settle.Event)
    assert_type(turn.message.parsed, City | None)


def judging(response: bytes) -> None:
    verdict = settle.judge(response)
    if verdict.outcome == "committed":
        assert_type(verdict.text, str)
