"""Reads Gemini's requests."""

import json
import re

from support.dialects import Json
from support.verdicts import expect
from trials.kit.strict.view import Family, Part, View, declare, media_part, supported


def camel(members: Json | None) -> Json:
    """Google takes a member's name in either case."""
    return {
        re.sub("_(.)", lambda match: match[1].upper(), name): value
        for name, value in (members or {}).items()
    }


def gemini_part(role: str, part: Json) -> Part:
    if blob := camel(part.get("inlineData") or part.get("fileData")):
        return media_part(
            role, blob.get("data") or blob["fileUri"], blob["mimeType"] if "data" in blob else ""
        )
    members = part.keys() - {"thoughtSignature"}
    if part.get("thought") or not members:
        return Part(role, "thinking", part.get("thoughtSignature", ""))
    return (
        Part(role, "text", part["text"])
        if "text" in part
        else Part(role, "other", name=min(members))
    )


def read_gemini(body: Json, family: Family) -> View:
    body = camel(body)
    view = View(
        [gemini_part("system", part) for part in body.get("systemInstruction", {}).get("parts", [])]
    )
    for content in body["contents"]:
        role = {"user": "user", "model": "assistant"}[content["role"]]
        expect(content["parts"], "contents.parts must not be empty.")
        for part in map(camel, content["parts"]):
            # Ids are optional, so calls and results pair by their order.
            if call := part.get("functionCall"):
                view.add(
                    role,
                    "call",
                    json.dumps(call.get("args", {})),
                    f"#{len(view.of('call'))}",
                    call["name"],
                )
            elif result := part.get("functionResponse"):
                number, value = len(view.of("result")), result["response"]
                expect(
                    result["name"] == view.of("call")[number].name,
                    "a functionResponse has another call's name",
                )
                supported(
                    family.words or not result.get("parts"),
                    "Multimodal function responses are not supported",
                )
                inside = [gemini_part(role, camel(inner)) for inner in result.get("parts", [])]
                view.add_result(
                    f"#{number}", [Part(role, "text", json.dumps(value)), *inside], "error" in value
                )
            else:
                view.parts.append(gemini_part(role, part))
    for tool in map(camel, body.get("tools", [])):
        for function in tool.get("functionDeclarations", []):
            declare(
                view, camel(function), "parametersJsonSchema", "parameters", "responseJsonSchema"
            )
    calling = camel(camel(body.get("toolConfig")).get("functionCallingConfig"))
    mode = calling.get("mode", "AUTO").upper()
    view.must_call = mode == "ANY"
    view.allowed = set() if mode == "NONE" else set(calling.get("allowedFunctionNames", [])) or None
    config = camel(body.get("generationConfig"))
    thinking = camel(config.get("thinkingConfig"))
    level, budget = thinking.get("thinkingLevel", "").lower(), thinking.get("thinkingBudget")
    supported(
        not level or budget is None, "You can only set one of thinking budget and thinking level."
    )
    view.effort = level or ("none" if budget == 0 else None if budget == -1 else budget)
    view.limit, view.schema = config.get("maxOutputTokens"), config.get("responseJsonSchema")
    view.schema = view.schema or config.get("responseSchema")
    expect(
        not view.schema or config.get("responseMimeType") == "application/json",
        "a schema needs its MIME type",
    )
    return view
