"""Reads the requests of OpenAI's two dialects."""

import json
import re

from support.dialects import CHAT, Json
from support.verdicts import expect
from trials.kit.strict.view import (
    NAMES,
    Family,
    Part,
    Tool,
    View,
    closes_objects,
    declare,
    listed,
    media_part,
    supported,
)


def openai_part(role: str, part: Json, prefix: str) -> Part:
    """`prefix` starts the types of Responses' parts, and is empty in Chat Completions."""
    kind = part["type"]
    if kind == prefix + "text":
        return Part(role, "text", part["text"])
    expect(role == "user", f"a part of type {kind} in a message of role {role}")
    if kind == prefix + "file":
        file = part if prefix else part["file"]
        expect(
            "file_data" not in file or file.get("filename"),
            "Missing required parameter: 'filename'.",
        )
        return media_part(role, file.get("file_data") or file.get("file_url") or file["file_id"])
    expect(kind == ("input_image" if prefix else "image_url"), f"Invalid value: '{kind}'.")
    image = media_part(
        role, (part.get("image_url") or part["file_id"]) if prefix else part["image_url"]["url"]
    )
    expect(not image.name or image.name.startswith("image/"), f"{image.name} is not an image")
    return image


def read_openai_settings(view: View, choice: str | Json, form: Json) -> None:
    if isinstance(choice, str):
        expect(
            choice in ("auto", "none", "required"), f"Invalid value for 'tool_choice': '{choice}'."
        )
        view.must_call, view.allowed = choice == "required", set() if choice == "none" else None
    elif choice["type"] == "allowed_tools":
        view.must_call, view.allowed = (
            choice["mode"] == "required",
            {tool["name"] for tool in choice["tools"]},
        )
    else:
        view.must_call, view.allowed = True, {choice["name"]}
    if form.get("type") == "json_schema":
        expect(re.fullmatch(NAMES[CHAT], form["name"]), "Invalid name for the response format.")
        view.schema = form["schema"]
        supported(
            not form.get("strict") or closes_objects(view.schema),
            "Invalid schema for response_format",
        )


def unnested(value: Json) -> Json:
    """Chat Completions nests under a type's name what Responses has flat."""
    kind = value["type"]
    return value if kind in ("text", "json_object") else {"type": kind, **value[kind]}


def read_chat(body: Json, _: Family) -> View:
    view = View(
        effort=body.get("reasoning_effort"),
        limit=body.get("max_completion_tokens", body.get("max_tokens")),
    )
    for message in body["messages"]:
        role = message["role"].replace("developer", "system")
        parts = [openai_part(role, part, "") for part in listed(message.get("content"))]
        if role == "tool":
            view.add_result(message["tool_call_id"], parts)
            continue
        expect(parts or message.get("tool_calls"), f"an empty message of role {role}")
        view.parts += parts
        for call in message.get("tool_calls") or []:
            inner = unnested(call)
            value = (
                {"input": inner["input"]}
                if call["type"] == "custom"
                else json.loads(inner["arguments"])
            )
            view.add(role, "call", json.dumps(value), call["id"], inner["name"])
    for tool in map(unnested, body.get("tools", [])):
        if tool["type"] == "custom":
            declare(view, tool | {"format": unnested(tool.get("format", {"type": "text"}))})
        else:
            declare(view, tool, "parameters")
    choice = body.get("tool_choice", "auto")
    if not isinstance(choice, str):
        choice = unnested(choice)
        choice["tools"] = [unnested(tool) for tool in choice.get("tools", [])]
    read_openai_settings(view, choice, unnested(body.get("response_format", {"type": "text"})))
    return view


def read_responses(body: Json, _: Family) -> View:
    view = View(effort=body.get("reasoning", {}).get("effort"), limit=body.get("max_output_tokens"))
    view.parts += [Part("system", "text", body["instructions"])] if body.get("instructions") else []
    kinds = {}
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "message":
            role = item["role"].replace("developer", "system")
            prefix = "output_" if role == "assistant" else "input_"
            expect(item["content"], f"an empty message of role {role}")
            view.parts += [
                openai_part(role, part, prefix) for part in listed(item["content"], prefix + "text")
            ]
        elif kind == "reasoning":
            view.add("assistant", "thinking", item["encrypted_content"])
        elif kind in ("function_call", "custom_tool_call", "apply_patch_call"):
            kinds[item["call_id"]] = kind
            value = json.loads(item["arguments"]) if "arguments" in item else item.get("operation")
            value = {"input": item["input"]} if kind == "custom_tool_call" else value
            view.add(
                "assistant",
                "call",
                json.dumps(value),
                item["call_id"],
                item.get("name", "apply_patch"),
            )
        elif kind.endswith("_output"):
            expect(
                kind == f"{kinds.get(item['call_id'])}_output", f"No tool call found for {kind}."
            )
            inside = [
                openai_part("user", part, "input_")
                for part in listed(item.get("output"), "input_text")
            ]
            has_failed = item["status"] == "failed" if kind == "apply_patch_call_output" else None
            view.add_result(item["call_id"], inside, has_failed)
        else:
            view.add("assistant", "other", name=kind)
    for tool in body.get("tools", []):
        if tool["type"] == "function":
            declare(view, tool, "parameters", "output_schema")
        elif tool["type"] == "custom":
            declare(view, tool)
        else:
            view.tools.append(Tool(tool["type"]))
    read_openai_settings(
        view, body.get("tool_choice", "auto"), body.get("text", {}).get("format", {})
    )
    return view
