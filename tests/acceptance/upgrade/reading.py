"""Compares what the two builds print of one store."""

import json
import os
import re
from typing import Any

from support.verdicts import Failure
from upgrade.mock import MODELS
from upgrade.store import Store
from upgrade.writing import CHANGED_SETUP

Command = tuple[str, ...]

NEW_CONVERSATION = "written today"


def readings(store: Store) -> dict[Command, str]:
    """All that the command can print of the store."""
    commands: list[Command] = [("list", "--json")]
    for name in store.names():
        chosen = ("--conversation", name)
        commands += [("log", *chosen), ("log", "--json", *chosen)]
        commands += [("export", *chosen, *store.mock.flags(each), "Go on.") for each in MODELS]
    return {command: store.run(*command) for command in commands}


def has_only_gained(before: Any, after: Any) -> bool:
    if isinstance(before, dict) and isinstance(after, dict):
        return all(name in after and has_only_gained(before[name], after[name]) for name in before)
    if isinstance(before, list) and isinstance(after, list):
        return len(before) == len(after) and all(map(has_only_gained, before, after))
    return type(before) is type(after) and before == after


def export_as_released(store: Store, command: Command) -> str:
    """Today's request without caching, and without what is meant to differ from the release's."""
    body = store.run(*command, "--cache", "off")
    # A name that no server takes is now kept distinct by a hash.
    body = re.sub('"no_w_[0-9a-f]{8}"', '"no_w"', body)
    if "openai-responses" in command:
        return body.replace('{"type":"message","role":"user"', '{"role":"user"')
    if command[2] in CHANGED_SETUP and "anthropic" in command:
        return body.replace(
            '{"type":"thinking","thinking":"Hm, så.","signature":"c2lnbmVk"},', "", 1
        )
    return body


def check_readings(
    store: Store, released: dict[Command, str], when: str, is_today: bool = True
) -> None:
    for command, before in released.items():
        is_request = is_today and command[0] == "export"
        after = export_as_released(store, command) if is_request else store.run(*command)
        if "--json" in command:
            lines = [line for line in after.splitlines() if NEW_CONVERSATION not in line]
            is_same = has_only_gained(
                list(map(json.loads, before.splitlines())), list(map(json.loads, lines))
            )
        else:
            is_same = before == after
        if not is_same:
            at = max(len(os.path.commonprefix((before, after))) - 40, 0)
            raise Failure(f"{when}, {command} gives\n{after[at:][:200]}\nnot\n{before[at:][:200]}")
