"""Tools and schemas, and the flags that give them."""

from support.dialects import Json
from support.rig import Rig


def closed(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def tool(name: str, schema: Json | None = None, description: str = "A tool.") -> Json:
    return {
        "name": name,
        "description": description,
        "input_schema": schema or {"type": "object", "properties": {}},
    }


def tools(rig: Rig, *declared: Json) -> list[str]:
    return ["--tools", rig.file("tools.json", list(declared))]


def results(turn: Json, text: str = "fine") -> list[str]:
    return [
        flag for call in turn["tool_calls"] for flag in ("--tool-result", f"{call['id']}={text}")
    ]


STRING = {"type": "string"}
