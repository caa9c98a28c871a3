import asyncio
import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from provider import Reply, answer, events

import settle


def texts(chat, **range):
    return [message.text for message in chat.messages(**range)]


def test_forks_rewinds_renames_and_deletes(open_chat, server):
    server.script(answer("one"), answer("two"), answer("other"))
    chat = open_chat()
    chat.send("1")
    chat.send("2")
    with chat.fork("side", turns=1) as fork:
        fork.send("3")
        assert texts(fork) == ["1", "one", "3", "other"]
    assert texts(chat, first_turn=-1) == ["2", "two"]
    with pytest.raises(settle.ConflictError):
        chat.rename("side")
    chat.rewind(1)
    chat.rename("new")
    assert (chat.name, texts(chat), chat.usage().committed.output) == ("new", ["1", "one"], 10)
    chat.delete()
    with settle.History(Path("chat.db")) as history:
        assert [(each.name, each.turns) for each in history.list()] == [("side", 2)]


def test_keeps_a_history_in_postgresql(open_chat, server, postgresql, flavor):
    server.script(answer("one"))
    open_chat(postgresql, conversation=flavor).send("1")
    assert texts(open_chat(postgresql, conversation=flavor)) == ["1", "one"]


def test_keeps_metadata(open_chat, server):
    server.script(answer("one"))
    chat = open_chat()
    assert (chat.metadata(), chat.messages()) == (None, [])
    chat.send("1", metadata={"usage": 2**62}, prompt_metadata=[0], answer_metadata=False)
    assert chat.metadata() == {"usage": 2**62}
    assert [message.metadata for message in chat.messages()] == [[0], False]
    chat.set_metadata(None)
    assert chat.metadata() is None


def test_imports_and_clears(open_chat):
    chat = open_chat()
    call = {"type": "tool_use", "id": "a", "name": "look", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": "Seen. " * 100}
    said = [("user", "Hi"), ("assistant", [call]), ("user", [result]), ("assistant", "Done")]
    assert chat.import_messages([{"role": role, "content": each} for role, each in said]) == []
    assert [loss.kind for loss in chat.clear(results=True)] == ["withheld"]
    assert "Seen." not in str(chat.export("More"))


def test_names_a_history_that_cannot_be_opened(open_chat):
    Path("prose").write_text("This is no database. " * 100)
    with pytest.raises(settle.StoreError):
        open_chat("prose")
    with pytest.raises(settle.NotFoundError):
        open_chat("absent", create=False)


def test_a_conflict_keeps_the_answer(open_chat, server, options):
    def write_first():
        with settle.Conversation("chat.db", **options) as other:
            other.send("First")

    server.script(Reply([write_first, *events("late")]), answer("early"))
    with pytest.raises(settle.ConflictError) as caught:
        open_chat().send("Hi")
    assert caught.value.unstored.text == "late"


def test_threads_share_a_history(server, options):
    def talk(index):
        with settle.Conversation(history, conversation=str(index), **options) as chat:
            return [chat.send("Hi").text for _ in range(3)]

    server.otherwise = answer("Hello")
    with settle.History("chat.db") as history, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(talk, range(16))) == [["Hello"] * 3] * 16
        assert [each.turns for each in history.list()] == [3] * 16


def test_waiting_turns_hold_no_threads(server, options):
    count = 50

    def count_threads():
        threads.extend(each for each in threading.enumerate() if "request" not in each.name)

    async def main():
        async with settle.AsyncHistory("chat.db") as history:
            names = map(str, range(count))
            chats = [settle.AsyncConversation(history, conversation=n, **options) for n in names]
            return await asyncio.gather(*(chat.send("Hi") for chat in chats))

    threads = []
    barrier = threading.Barrier(count, count_threads, timeout=30)
    server.otherwise = Reply([barrier.wait, *events("Hello")])
    assert [message.text for message in asyncio.run(main())] == ["Hello"] * count
    assert 0 < len(threads) < 10


def test_a_locked_history_does_not_block_the_loop(server, options):
    async def main():
        async with settle.AsyncConversation("chat.db", **options) as chat:
            await chat.send("Hi")
            with contextlib.closing(sqlite3.connect("chat.db", isolation_level=None)) as other:
                other.execute("BEGIN IMMEDIATE")
                work = asyncio.gather(chat.send("Hi"), chat.set_metadata(1))
                # Only the loop can release the lock, so work that blocked it would fail as busy.
                await asyncio.sleep(0.3)
                assert not work.done()
            return await work

    server.otherwise = answer("Hello")
    assert asyncio.run(main())[0].text == "Hello"


def test_a_locked_history_is_busy_at_last(open_chat, server):
    server.otherwise = answer("Hello")
    chat = open_chat(history_timeout=0.1)
    chat.send("Hi")
    with contextlib.closing(sqlite3.connect("chat.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(settle.BusyError):
            chat.send("Hi")
