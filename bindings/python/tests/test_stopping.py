"""Cancelling, Ctrl-C, closing and garbage collection, at every step of a turn."""

import asyncio
import contextlib
import gc
import itertools
import signal
import subprocess
import sys
import textwrap
import threading
import time
import weakref
from pathlib import Path

import pytest
from provider import CUT, STALL, answer, broken, error, silence

import settle

STEPS = ["request", "start", "text", "retract", "decision"]
STEPS += ["request", "start", "text", "text", "end", "commit"]
WHOLE = ["Hi", "Hello"]


def is_open(path):
    return Path(path).resolve() in [each.resolve() for each in Path("/dev/fd").iterdir()]


@pytest.mark.parametrize("how", ["leave", "cancel", "close", "raise"])
@pytest.mark.parametrize("count", range(len(STEPS) + 1))
def test_stops_after_any_event(open_chat, server, stored, how, count):
    server.script(broken("lost", CUT), answer("Hello"))
    chat = open_chat()
    with contextlib.suppress(KeyboardInterrupt), chat.stream("Hi") as turn:
        assert [each.type for each in itertools.islice(turn, count)] == STEPS[:count]
        if how == "raise":
            raise KeyboardInterrupt
        if how != "leave":
            turn.cancel() if how == "cancel" else chat.close()
            with contextlib.suppress(settle.CancelledError):
                list(turn)
    if count == len(STEPS):
        assert (turn.message.text, stored()) == ("Hello", WHOLE)
    else:
        with pytest.raises(settle.CancelledError):
            _ = turn.message
        assert stored() == []


@pytest.mark.parametrize("count", range(len(STEPS) + 1))
def test_garbage_is_cancelled_and_closed(server, options, stored, count):
    server.script(broken("lost", CUT), answer("Hello"))
    turn = settle.Conversation("chat.db", **options).stream("Hi")
    list(itertools.islice(turn, count))
    reference = weakref.ref(turn)
    assert is_open("chat.db")
    del turn
    gc.collect()
    assert reference() is None
    assert not is_open("chat.db")
    assert stored() == (WHOLE if count == len(STEPS) else [])


def test_a_turn_that_is_dropped_closes_its_connection(open_chat, server, stored):
    server.script(broken("lost", STALL))
    chat = open_chat()
    assert any(each.type == "text" for each in chat.stream("Hi"))
    gc.collect()
    while not server.was_left.wait(0.01):
        chat.open_calls()
    assert stored() == []


@pytest.mark.parametrize("reply", [broken("lost", STALL), silence()])
def test_another_thread_ends_a_wait(open_chat, server, stored, reply):
    server.script(reply)
    chat = open_chat()
    threading.Thread(
        target=lambda: (server.has_stalled.wait(), time.sleep(0.1), chat.cancel())
    ).start()
    with pytest.raises(settle.CancelledError):
        chat.send("Hi")
    assert server.was_left.wait(10)
    assert stored() == []


def test_another_thread_closes(server, options):
    server.script(broken("lost", STALL))
    chat = settle.Conversation("chat.db", **options)
    closer = threading.Thread(target=lambda: (server.has_stalled.wait(), chat.close()))
    closer.start()
    with pytest.raises(settle.CancelledError):
        chat.send("Hi")
    closer.join()
    assert not is_open("chat.db")


def test_a_hook_closes(server, options, stored):
    server.script(answer("Hello"))
    chat = settle.Conversation("chat.db", hooks={"validate": lambda _: chat.close()}, **options)
    with pytest.raises(settle.CancelledError):
        chat.send("Hi")
    assert stored() == []


def test_nothing_works_once_closed(open_chat):
    chat = open_chat()
    chat.close()
    chat.close()
    for use in (lambda: chat.send("Hi"), lambda: chat.run("Hi"), chat.messages):
        with pytest.raises(settle.UsageError, match="closed"):
            use()


def test_interrupting_commits_the_text_so_far(open_chat, server, stored):
    server.script(broken("halfway!", STALL))
    with open_chat().stream("Hi") as turn:
        for each in turn:
            if each.type == "text":
                turn.interrupt()
                break
    assert (turn.message.stop, stored()) == ("interrupted", ["Hi", "half"])


@pytest.mark.parametrize("is_repeated", [False, True])
def test_a_task_is_cancelled_at_any_await(server, options, is_repeated):
    async def cancel_at(count, history):
        """Tells whether the task got that far."""
        chat = settle.AsyncConversation(history, conversation=str(count), **options)

        class Counted:
            def __await__(self):
                work = chat.send("Hi").__await__()
                resume, value = work.send, None
                for index in itertools.count():
                    try:
                        waited = resume(value)
                    except StopIteration:
                        return
                    if index == count or (is_repeated and index > count):
                        asyncio.get_running_loop().call_soon(task.cancel)
                    try:
                        resume, value = work.send, (yield waited)
                    except asyncio.CancelledError as cancellation:
                        resume, value = work.throw, cancellation

        task = asyncio.ensure_future(Counted())
        await asyncio.wait([task])
        await chat.send("Hi")
        assert [each.text for each in await chat.messages()] in (WHOLE, WHOLE * 2)
        return task.cancelled() or task.result()

    async def main():
        async with settle.AsyncHistory("chat.db") as history:
            return [bool(await cancel_at(count, history)) for count in range(30)]

    server.otherwise = answer("Hello")
    outcomes = asyncio.run(main())
    assert outcomes[0]
    assert not outcomes[-1]


def script(source, options):
    text = (
        f"import asyncio, os, signal, sys, settle\noptions = {options}\n{textwrap.dedent(source)}"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", text], text=True, **pipes)


def test_ctrl_c_at_any_call(server, options):
    source = """
        import itertools
        def interrupt_at(count):
            def trace(frame, event, _):
                if not frame.f_globals["__name__"].startswith("settle."):
                    return None
                if event == "call" and next(calls) == count:
                    raise KeyboardInterrupt
            return trace

        with settle.History(None) as history:
            for count in itertools.count():
                with settle.Conversation(history, conversation=str(count), **options) as chat:
                    try:
                        calls = itertools.count()
                        sys.settrace(interrupt_at(count))
                        chat.send("Hi")
                        if next(calls) <= count:
                            break
                    except KeyboardInterrupt:
                        pass
                    finally:
                        sys.settrace(None)
                    chat.send("Hi")
                    assert len(chat.messages()) in (2, 4)
        print(count > 50)
    """
    server.otherwise = answer("Hello")
    assert script(source, options).communicate()[0] == "True\n"


SENDS = {
    "sync": "settle.Conversation('chat.db', **options).send('Hi')",
    "async": "asyncio.run(settle.AsyncConversation('chat.db', **options).send('Hi'))",
}


@pytest.mark.parametrize("wait", ["head", "body", "backoff"])
def test_ctrl_c_ends_a_wait(flavor, server, options, stored, wait):
    slow_down = error(429, "rate_limit_error", "Later.", **{"retry-after": "200"})
    slow_down.pieces.append(server.has_stalled.set)
    server.script({"head": silence(), "body": broken("lost", STALL), "backoff": slow_down}[wait])
    handler = "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    process = script(handler + SENDS[flavor], options)
    assert server.has_stalled.wait(30)
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].endswith("KeyboardInterrupt\n")
    assert stored() == []


def test_a_signal_handler_interrupts(server, options, stored):
    source = """
        chat = settle.Conversation("chat.db", **options)
        signal.signal(signal.SIGALRM, lambda *_: chat.interrupt())
        on_event = lambda event: event.type == "text" and signal.setitimer(signal.ITIMER_REAL, 0.1)
        print(chat.send("Hi", on_event=on_event).stop)
    """
    server.script(broken("halfway!", STALL))
    assert script(source, options).communicate() == ("interrupted\n", "")
    assert stored() == ["Hi", "half"]


def test_exits_in_the_middle_of_a_turn(server, options, stored):
    source = """
        turn = settle.Conversation("chat.db", **options).stream("Hi")
        print(any(event.type == "text" for event in turn))
    """
    server.script(broken("lost", STALL))
    process = script(source, options)
    assert (process.communicate(), process.returncode) == (("True\n", ""), 0)
    assert stored() == []


def test_a_forked_child_opens_its_own(server, options):
    source = """
        chat = settle.Conversation("chat.db", **options)
        turn = chat.stream("Hi")
        next(iter(turn))
        if os.fork() == 0:
            settle.Conversation("chat.db", conversation="child", **options).send("Hi")
            sys.exit()
        print(os.wait()[1], turn.final_message().text, len(settle.History("chat.db").list()))
    """
    server.otherwise = answer("Hello")
    assert script(source, options).communicate()[0] == "0 Hello 2\n"
