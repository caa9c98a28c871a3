import asyncio
import json

import pytest
from provider import answer, error

import settle


@pytest.mark.parametrize("hook", ["validate", "request"])
@pytest.mark.parametrize("raised", [ValueError, TimeoutError, SystemExit])
def test_a_hook_that_raises_commits_nothing(open_chat, server, stored, hook, raised):
    def fail(_):
        raise raised("mine")

    server.script(answer("Hello"))
    with pytest.raises(raised, match="mine"):
        open_chat(hooks={hook: fail}).send("Hi")
    assert stored() == []


@pytest.mark.parametrize(
    ("verdict", "cls"), [(False, settle.VetoError), (0, settle.UsageError), ([], settle.UsageError)]
)
def test_only_a_clear_yes_commits(open_chat, server, stored, verdict, cls):
    server.otherwise = answer("Hello")
    with pytest.raises(cls):
        open_chat(hooks={"validate": lambda _: verdict}).send("Hi")
    assert stored() == []


def test_a_note_has_the_answer_corrected(open_chat, server):
    server.script(answer("rude"), answer("kind"))
    chat = open_chat(hooks={"validate": lambda message: message.text == "kind" or "Be kind."})
    assert chat.send("Hi").text == "kind"
    assert "Be kind." in json.dumps(server.requests[1].body)


def test_decide_changes_the_key(open_chat, server):
    def decide(fault, choice):
        assert (fault.kind, choice["decision"]) == ("auth", "fail")
        return {"decision": "backoff", "wait_ms": 0, "api_key": "dummy-second"}

    server.script(error(401, "authentication_error", "No."), answer("Hello"))
    open_chat(hooks={"decide": decide}).send("Hi")
    assert server.requests[1].headers["x-api-key"] == "dummy-second"


def test_compact_gives_the_summary(open_chat, server):
    server.otherwise = answer("Long. " * 500)
    chat = open_chat(hooks={"compact": lambda transcript: f"Short {'Long' in transcript}"})
    for _ in range(3):
        chat.send("Hi")
    assert "Short True" in chat.compact().text
    assert len(server.requests) == 3


def test_a_key_is_asked_for_each_request_and_masked(open_chat, server):
    keys = iter(["dummy-first-key", "dummy-second-key"])
    server.script(error(500, "api_error", "Bad dummy-first-key"), answer("Hello"))
    hooks = {"request": lambda request: {"x-size": str(len(request.body))}}
    message = open_chat(api_key=lambda: next(keys), hooks=hooks).send("Hi")
    first, second = (each.headers for each in server.requests)
    assert first.get_all("x-api-key") == ["dummy-first-key"]
    assert second.get_all("x-api-key") == ["dummy-second-key"]
    assert first["x-size"] == first["content-length"]
    assert "dummy" not in message.attempts[0].error.message


def test_an_async_hook_never_passes_for_a_yes(server, options, stored):
    async def refuse(_):
        await asyncio.sleep(0)
        return False

    async def main():
        async with settle.AsyncConversation("chat.db", hooks=hooks, **options) as chat:
            await chat.send("Hi")

    hooks = {"validate": refuse}
    server.otherwise = answer("Hello")
    with pytest.raises(settle.VetoError):
        asyncio.run(main())
    with (
        pytest.raises(settle.UsageError),
        settle.Conversation(None, hooks=hooks, **options) as chat,
    ):
        chat.send("Hi")
    assert stored() == []


@pytest.mark.parametrize("cls", [settle.CancelledError, settle.TimeoutError])
def test_an_async_hook_ends_with_its_turn(server, options, stored, cls):
    async def main():
        async def hang(_):
            if cls is settle.CancelledError:
                asyncio.get_running_loop().call_soon(chat.cancel)
            await asyncio.Event().wait()

        more = {
            "hooks": {"validate": hang},
            "turn_timeout": 0.5 if cls is settle.TimeoutError else 0,
        }
        async with settle.AsyncConversation("chat.db", **options, **more) as chat:
            await chat.send("Hi")

    server.script(answer("Hello"))
    with pytest.raises(cls):
        asyncio.run(main())
    assert stored() == []
