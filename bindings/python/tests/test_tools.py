import asyncio
import datetime
import enum
import functools
import threading
from dataclasses import dataclass
from typing import Annotated

import pytest
from provider import PNG, answer

import settle


class Unit(enum.Enum):
    C = "c"
    F = "f"


@dataclass
class Place:
    city: str


def weather(city: str) -> str:
    """Tells the weather."""
    return f"Rain in {city}"


def test_declares_a_typed_function():
    def look(key, city: Annotated[str, "Its name."], json: int = 3, call: settle.ToolCall = None):
        """Looks."""

    assert settle.tool(functools.partial(look, key="mine")).declaration == {
        "name": "look",
        "description": "Looks.",
        "input_schema": {
            "type": "object",
            "properties": {
                "city": {"type": "string", "description": "Its name."},
                "json": {"type": "integer", "default": 3},
            },
            "required": ["city"],
            "additionalProperties": False,
        },
    }


def test_refuses_what_it_cannot_declare():
    def spread(*cities: str): ...
    def opaque(lock: threading.Event): ...
    def unknown(a: "Missing"): ...  # noqa: F821

    for function in (spread, opaque, unknown, lambda: None):
        with pytest.raises(settle.UsageError):
            settle.tool(function)


def test_converts_input_and_output(open_chat, server):
    def plan(place: Place, day: datetime.date, call: settle.ToolCall, unit: Unit = Unit.C):
        return {"place": place, "year": day.year, "unit": unit.name, "id": call.id}

    given = {"place": {"city": "Tromsø"}, "day": "2020-02-03", "unit": "f"}
    server.script(answer(("a", "plan", given)), answer("Done"))
    assert open_chat(tools=[plan]).run("Go").text == "Done"
    output = '{"place":{"city":"Tromsø"},"year":2020,"unit":"F","id":"a"}'
    assert server.results() == [(output, False)]


def test_takes_a_json_schema_and_free_form_text(open_chat, server):
    @settle.tool(name="add", input={"type": "object", "properties": {"a": {"type": "integer"}}})
    def increment(**given):
        return given["a"] + 1

    shout = settle.tool(str.upper, name="shout", format={"type": "text"})
    server.script(answer(("a", "add", {"a": 1}), ("b", "shout", {"input": "hi"})), answer("Done"))
    open_chat(tools=[increment, shout]).run("Go")
    assert server.results() == [("2", False), ("HI", False)]
    assert increment(a=5) == 6


@pytest.mark.parametrize("raised", [ValueError("no"), StopIteration("no"), TimeoutError("no")])
def test_an_exception_is_an_error_result(open_chat, server, raised):
    def fail():
        raise raised

    server.script(answer(("a", "fail", {})), answer("Sorry"))
    results = []
    open_chat(tools=[fail]).run("Go", on_result=lambda result, _: results.append(result))
    assert server.results() == [(f"{type(raised).__name__}: no", True)]
    assert results[0].error is raised


def test_returns_media(open_chat, server):
    def shoot(is_good: bool):
        return ["Here.", PNG] if is_good else b"PK\3\4\0\xff"

    calls = [("a", "shoot", {"is_good": True}), ("b", "shoot", {"is_good": False})]
    server.script(answer(*calls), answer("Done"))
    open_chat(tools=[shoot]).run("Go")
    (good, _), (_, is_error) = server.results()
    assert [part["type"] for part in good] == ["text", "image"]
    assert is_error


def test_a_call_that_does_not_fit_is_never_run(open_chat, server):
    server.script(answer(("a", "weather", {"city": 3})), answer("Sorry"))
    results = []
    open_chat(tools=[weather]).run("Go", on_result=lambda *result: results.append(result))
    assert not results
    assert server.results()[0][1]


def test_resumes_without_rerunning_a_stored_result(open_chat, server):
    class Crash(BaseException):
        pass

    ran = []

    def step(n: int):
        ran.append(n)
        if ran == [1, 2]:
            raise Crash
        return n

    server.script(answer(("a", "step", {"n": 1}), ("b", "step", {"n": 2})), answer("Done"))
    with pytest.raises(Crash):
        open_chat(tools=[step]).run("Go")
    assert open_chat(tools=[step]).run().text == "Done"
    assert open_chat(tools=[step]).run().text == "Done"
    assert (ran, len(server.requests)) == ([1, 2, 2], 2)


def test_stops_at_its_steps_and_forces_only_the_first(open_chat, server):
    server.script(*(answer((id, "weather", {"city": "Oslo"})) for id in "ab"), answer("Done"))
    chat = open_chat(tools=[weather], model="claude-haiku-4-5")
    with pytest.raises(settle.StepLimitError) as caught:
        chat.run("Go", max_steps=2, tool_choice="weather")
    assert caught.value.answer.tool_calls == chat.open_calls()
    assert [each.body["tool_choice"]["type"] for each in server.requests] == ["tool", "auto"]
    assert chat.run().text == "Done"


def test_leaves_a_declared_tool_to_the_caller(open_chat, server):
    server.script(answer(("a", "ask", {})), answer("Done"))
    chat = open_chat(tools=[{"name": "ask"}])
    with pytest.raises(settle.UsageError, match="add_result"):
        chat.run("Go")
    chat.add_result("a", "Yes")
    assert chat.run().text == "Done"


def test_runs_calls_at_once(open_chat, server):
    barrier = threading.Barrier(2, timeout=10)

    def meet():
        barrier.wait()
        return "met"

    server.script(answer(("a", "meet", {}), ("b", "meet", {})), answer("Done"))
    open_chat(tools=[meet]).run("Go", parallel=True)
    assert server.results() == [("met", False)] * 2


@pytest.mark.parametrize("stop", ["cancel", "interrupt"])
def test_a_stopped_run_keeps_the_result_and_starts_no_more(open_chat, server, stop):
    def halt():
        getattr(chat, stop)()

    server.script(answer(("a", "halt", {}), ("b", "halt", {})))
    chat = open_chat(tools=[halt])
    if stop == "cancel":
        with pytest.raises(settle.CancelledError):
            chat.run("Go")
    else:
        assert len(chat.run("Go").tool_calls) == 2
    assert [call.id for call in chat.open_calls()] == ["b"]


def test_async_tools(server, options):
    async def nap(is_long: bool):
        if is_long:
            asyncio.current_task().cancel()
        await asyncio.sleep(0)
        return "rested"

    async def main():
        async with settle.AsyncConversation(None, tools=[nap], **options) as chat:
            with pytest.raises(asyncio.CancelledError):
                await asyncio.create_task(chat.run("Go"))
            return await chat.open_calls()

    server.script(answer(("a", "nap", {"is_long": False}), ("b", "nap", {"is_long": True})))
    assert [call.id for call in asyncio.run(main())] == ["b"]
    with pytest.raises(settle.UsageError, match="AsyncConversation"):
        settle.Conversation(None, tools=[nap])


def test_a_result_outlives_a_cancelled_task_and_a_close(server, options):
    has_begun, may_end = threading.Event(), threading.Event()

    def pay():
        has_begun.set()
        may_end.wait(10)
        return "paid"

    async def main():
        async with settle.AsyncConversation("chat.db", tools=[pay], **options) as chat:
            task = asyncio.create_task(chat.run("Go"))
            await asyncio.to_thread(has_begun.wait)
            task.cancel()
        may_end.set()
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})

    server.script(answer(("a", "pay", {})))
    asyncio.run(main())
    with settle.Conversation("chat.db") as chat:
        assert chat.messages()[-1].blocks[0].text == "paid"
