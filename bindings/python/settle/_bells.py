"""The one thread that passes on what the library's own threads have to tell (native/bell.h)."""

import os
import socket
import threading

from . import _native

_lock = threading.Lock()
_descriptors: list[int] = []


def start() -> None:
    """Make sure that the thread runs in this process."""
    if _descriptors:
        return
    with _lock:
        if not _descriptors:
            reader, writer = socket.socketpair()
            reader.settimeout(None)
            writer.setblocking(False)
            # It must stay open while the interpreter exits, since a job may end even then.
            descriptor = writer.detach()
            _native.connect_bells(descriptor)
            threading.Thread(target=_answer, args=[reader], name="settle", daemon=True).start()
            _descriptors.append(descriptor)


def _answer(reader: socket.socket) -> None:
    while True:
        while _native.answer_next_bell():
            pass
        if not reader.recv(256):
            return


def _forget() -> None:
    global _lock  # noqa: PLW0603 (a thread of the parent's may have held it)
    _lock = threading.Lock()
    _native.forget_bells()
    while _descriptors:
        socket.close(_descriptors.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
