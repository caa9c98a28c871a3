"""The accounts, models and tools of these trials."""

import base64
import json
from collections.abc import Sequence

from support.dialects import Json
from support.rig import Rig
from trials.kit.wire import Call

BEDROCK = ("converse", "invoke")
APIS = (*BEDROCK, "vertex")
REGION = "eu-north-1"
KEY_ID, SECRET_KEY, TOKEN = (
    "dummy-access-key-id",
    "dummy/secret+access-key",
    "dummy/session+token==",
)
CLAUDE = "eu.anthropic.claude-sonnet-4-5-20250929-v1:0"
NOVA = "amazon.nova-lite-v1:0"
ARN = f"arn:aws:bedrock:{REGION}:000000000000:inference-profile/{CLAUDE}"
VERTEX_CLAUDE = "claude-sonnet-4-5@20250929"
VERTEX_BASE = "/v1/projects/dummy-project/locations/europe-west1/publishers/anthropic"
REDACTED = base64.b64encode(b"reasoning that only the model can read").decode()
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"name": "weather", "description": "Today's weather in a city.", "input_schema": SCHEMA}]
OSLO, BERGEN = (Call(f"tooluse_{city}", "weather", {"city": city}) for city in ("Oslo", "Bergen"))
MARKER, SUMMARY = "Sum it up, mark 4711.", "They talked about the weather."


def stored(rig: Rig) -> str:
    """The conversation's messages, as JSON."""
    return json.dumps(rig.log()["messages"])


def load_tool_loops(rig: Rig, turns: int, tools: Sequence[Json] = TOOLS) -> None:
    """Starts the conversation with turns of about 3 KB, each with a call and its small result."""
    messages: list[Json] = []
    for number in range(turns):
        prompt, text = (
            " ".join(f"{word}{number}x{n}" for n in range(150)) for word in ("asked", "said")
        )
        call = {
            "type": "tool_use",
            "id": f"toolu_{number}",
            "name": "weather",
            "input": {"city": "Oslo"},
        }
        result = {
            "type": "tool_result",
            "tool_use_id": call["id"],
            "content": f"{number} mm of rain",
        }
        messages += [{"role": "user", "content": prompt}, {"role": "assistant", "content": [call]}]
        messages += [{"role": "user", "content": [result]}, {"role": "assistant", "content": text}]
    rig.load({"messages": messages} | ({"tools": tools} if tools else {}), "anthropic")


def at_bedrock(*variants: str) -> list[str]:
    return [f"{api}/{variant}" for api in BEDROCK for variant in variants]
