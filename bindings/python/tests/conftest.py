import asyncio
import inspect
import os
import threading

import pytest
from provider import Server

import settle

# It is read before the environment is scrubbed.
POSTGRESQL = os.environ.get("SETTLE_TEST_POSTGRESQL")


class Blocking:
    """Lets a test that is written for Conversation drive AsyncConversation too."""

    def __init__(self, target, runner):
        self.target, self.runner = target, runner

    def wrap(self, value):
        if inspect.iscoroutine(value):
            value = self.runner.run(value)
        is_async = isinstance(value, settle.AsyncTurn | settle.AsyncConversation)
        return Blocking(value, self.runner) if is_async else value

    def __getattr__(self, name):
        member = getattr(self.target, name)
        return (lambda *a, **k: self.wrap(member(*a, **k))) if callable(member) else member

    def __enter__(self):
        return self.__getattr__("__aenter__")()

    def __exit__(self, *details):
        self.wrap(self.target.__aexit__(*details))

    def __iter__(self):
        async def take():
            return await anext(self.target, None)

        return iter(lambda: self.wrap(take()), None)


@pytest.fixture(autouse=True)
def scrubbed(monkeypatch, tmp_path):
    for name in os.environ.keys() - {"PATH", "PYTHONPATH", "LD_PRELOAD", "ASAN_OPTIONS"}:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def postgresql():
    return POSTGRESQL or pytest.skip("run it under scripts/with-postgres")


@pytest.fixture
def options(server):
    return {
        "model": "claude-test",
        "base_url": server.url,
        "api_key": "dummy-key-0123456789",
        "backoff_base": 0.001,
    }


@pytest.fixture(params=["sync", "async"])
def flavor(request):
    return request.param


@pytest.fixture
def open_chat(flavor, options):
    """Opens conversations of one flavor on the server, and closes them afterwards."""
    chats = []

    def open_chat(history="chat.db", **more):
        if flavor == "sync":
            chats.append(settle.Conversation(history, **options | more))
        else:
            chats.append(Blocking(settle.AsyncConversation(history, **options | more), runner))
        return chats[-1].__enter__()

    with asyncio.Runner() as runner:
        yield open_chat
        for chat in chats:
            chat.close()


@pytest.fixture
def stored():
    """The texts that another handle finds in the history."""

    def stored():
        with settle.Conversation("chat.db") as chat:
            return [message.text for message in chat.messages()]

    return stored
