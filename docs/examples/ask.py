#!/usr/bin/env python3
"""A turn from Python, through ctypes.

usage: ask.py URL MODEL HISTORY PROMPT
"""

import ctypes
import os
import sys
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

HISTORY_CREATE = 0
BLOCK_TEXT = 0
EVENT_DELTA, EVENT_RETRACT = 1, 3


class Str(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))

    def __str__(self) -> str:
        return ctypes.string_at(self.data, self.size).decode()


class Model(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("dialect", c_int),
        ("url", c_char_p),
        ("key", c_char_p),
        ("max_tokens", c_int64),
        ("params", c_char_p),
        ("headers", POINTER(c_char_p)),
        ("limit_field", c_char_p),
        ("reasoning_field", c_char_p),
    )


# Of a struct that the library fills, declare only as much as you read.
class Event(ctypes.Structure):
    _fields_ = (("kind", c_int), ("block_kind", c_int), ("block", c_uint64), ("text", Str))


lib = ctypes.CDLL("libsettle.so.0")
lib.settle_status_text.restype = c_char_p
lib.settle_turn_error.restype = c_char_p
lib.settle_turn_message.restype = c_void_p
lib.settle_message_text.argtypes = [c_void_p]
lib.settle_message_text.restype = Str


def check(status: int) -> None:
    if status != 0:
        sys.exit(lib.settle_status_text(status).decode())


def show(event: Any, _user: int | None) -> None:
    """Provisional text goes to standard error, and only the committed answer to standard output."""
    kind, block_kind = event.contents.kind, event.contents.block_kind
    if block_kind == BLOCK_TEXT and kind == EVENT_DELTA:
        print(event.contents.text, end="", file=sys.stderr, flush=True)
    elif block_kind == BLOCK_TEXT and kind == EVENT_RETRACT:
        print(" [taken back]", file=sys.stderr)


# ctypes frees a callback with its last reference.
on_event = ctypes.CFUNCTYPE(None, POINTER(Event), c_void_p)(show)


def ask(url: bytes, name: bytes, path: bytes, prompt: bytes) -> None:
    config, history, client, turn = (c_void_p() for _ in range(4))
    with ExitStack() as releases:  # in reverse order; releasing NULL is harmless
        releases.callback(lib.settle_config_free, config)
        releases.callback(lib.settle_history_close, history)
        releases.callback(lib.settle_client_free, client)
        releases.callback(lib.settle_turn_free, turn)

        check(lib.settle_config_new(byref(config)))
        lib.settle_config_use_environment(config)
        model = Model(size=ctypes.sizeof(Model), name=name, url=url)
        check(lib.settle_config_add_model(config, byref(model)))
        check(lib.settle_history_open(byref(history), path, HISTORY_CREATE))
        check(lib.settle_client_new(byref(client)))
        check(lib.settle_turn_new(byref(turn), config, history, b"main"))
        check(lib.settle_turn_add_text(turn, prompt, c_size_t(len(prompt))))
        lib.settle_turn_on_event(turn, on_event, None)

        status = lib.settle_client_run(client, turn)
        print(file=sys.stderr)
        if error := lib.settle_turn_error(turn):
            sys.exit(error.decode())
        check(status)
        print(lib.settle_message_text(lib.settle_turn_message(turn)))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    ask(*map(os.fsencode, sys.argv[1:]))
