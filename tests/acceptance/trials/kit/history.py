"""What a history holds."""

import json

from support.dialects import Json
from support.rig import Rig


def prompts(rig: Rig, conversation: str = "main") -> list[str]:
    messages = rig.log(conversation)["messages"]
    return [message["blocks"][0]["text"] for message in messages if message["role"] == "user"]


def names(rig: Rig) -> list[str]:
    return [json.loads(line)["name"] for line in rig.on_history("list", "--json").splitlines()]


def stored_bytes(rig: Rig) -> bytes:
    return b"".join(path.read_bytes() for path in sorted(rig.home.glob("history*")))


def export(rig: Rig, *arguments: str) -> Json:
    """The body that would be sent. No request is made."""
    body: Json = json.loads(rig.output("export", *arguments))
    return body
