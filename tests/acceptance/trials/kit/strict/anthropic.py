"""Reads Anthropic's requests."""

import json
import re

from support.dialects import Json
from support.verdicts import expect
from trials.kit.strict.view import (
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


def anthropic_part(role: str, block: Json) -> Part:
    kind, source = block["type"], block.get("source", {})
    if kind == "text" or source.get("type") == "text":
        text = block["text"] if kind == "text" else source["data"]
        expect(text.strip(), "text content blocks must contain non-whitespace text")
        return Part(role, "text", text)
    if kind == "thinking":
        expect(block.get("signature"), "thinking.signature: Field required")
        return Part(role, "thinking", block["signature"])
    if kind == "tool_use":
        return Part(role, "call", json.dumps(block["input"]), block["id"], block["name"])
    if source.get("type") == "base64":
        prefix = "image/" if kind == "image" else "application/pdf"
        expect(
            source["media_type"].startswith(prefix),
            f"{source['media_type']} in a block of type {kind}",
        )
        return media_part(role, source["data"], source["media_type"])
    return (
        media_part(role, source.get("url") or source["file_id"])
        if source
        else Part(role, "other", name=kind)
    )


def read_anthropic(body: Json, family: Family) -> View:
    view = View(
        [anthropic_part("system", block) for block in listed(body.get("system"))],
        limit=body["max_tokens"],
    )
    for message in body["messages"]:
        expect(message["content"], "messages must have non-empty content")
        for block in listed(message["content"]):
            if block["type"] == "tool_result":
                inside = [anthropic_part("user", inner) for inner in listed(block.get("content"))]
                view.add_result(block["tool_use_id"], inside, block.get("is_error", False))
            else:
                view.parts.append(anthropic_part(message["role"], block))
    for tool in body.get("tools", []):
        if tool.get("type", "custom") == "custom":
            expect(
                tool["input_schema"].get("type") == "object",
                "input_schema.type: Input should be 'object'",
            )
            declare(view, tool, "input_schema")
        else:
            view.tools.append(Tool(tool["name"]))
    choice, thinking, config = (
        body.get(member, {}) for member in ("tool_choice", "thinking", "output_config")
    )
    view.must_call = choice.get("type") in ("any", "tool")
    view.allowed = {"none": set(), "tool": {choice.get("name")}, "any": None, "auto": None}[
        choice.get("type", "auto")
    ]
    mode = thinking.get("type", "adaptive" if family.thinks else "disabled")
    modes = {"adaptive": family.words, "enabled": family.budgets, "disabled": family.can_stop}
    supported(modes.get(mode), f'"thinking.type.{mode}" is not supported for this model.')
    supported(
        config.get("effort") in (None, *family.words),
        "This model does not support the effort parameter.",
    )
    supported(
        thinking.get("budget_tokens", 0) < body["max_tokens"],
        "`max_tokens` must exceed `budget_tokens`",
    )
    can_be_forced = family.can_be_forced and mode != "enabled"
    supported(
        can_be_forced or not view.must_call, "tool_choice: forced tool use is not supported here."
    )
    view.effort = (
        "none" if mode == "disabled" else thinking.get("budget_tokens", config.get("effort"))
    )
    if form := config.get("format"):
        expect(
            form["type"] == "json_schema",
            "output_config.format.type: Input should be 'json_schema'",
        )
        view.schema = form["schema"]
        is_bounded = re.search(
            r'"(minimum|maximum|minLength|maxLength|maxItems)":', json.dumps(view.schema)
        )
        supported(
            closes_objects(view.schema) and not is_bounded,
            "output_config.format.schema: unsupported keyword",
        )
    return view
