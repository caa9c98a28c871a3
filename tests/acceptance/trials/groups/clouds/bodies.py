"""What the clouds ask of a request's body."""

import base64
import re
from collections.abc import Iterable
from typing import Any

from support.dialects import Json, as_blocks
from trials.groups.clouds.samples import REDACTED
from trials.kit.wire import SIGNATURE


class Rejection(Exception):
    def __init__(self, message: str, status: int = 400, name: str = "Validation") -> None:
        super().__init__(message)
        self.status, self.name = status, name


def require(condition: object, message: str, status: int = 400, name: str = "Validation") -> None:
    if not condition:
        raise Rejection(message, status, name)


def claude_blocks(content: str | list[Json]) -> list[Json]:
    """Claude's blocks in Converse's spelling, so that one set of rules and of trials serves every
    API.
    """
    blocks: list[Json] = []
    for block in as_blocks(content):
        match block["type"]:
            case "text":
                blocks.append({"text": block["text"]})
            case "thinking":
                signed = {"text": block["thinking"], "signature": block["signature"]}
                blocks.append({"reasoningContent": {"reasoningText": signed}})
            case "tool_use":
                blocks.append(
                    {
                        "toolUse": {
                            "toolUseId": block["id"],
                            "name": block["name"],
                            "input": block["input"],
                        }
                    }
                )
            case "tool_result":
                result = {
                    "toolUseId": block["tool_use_id"],
                    "content": claude_blocks(block.get("content") or []),
                }
                blocks.append(
                    {"toolResult": result | ({"status": "error"} if block.get("is_error") else {})}
                )
            case other:
                raise Rejection(f"A block of the type {other} is not expected here.")
        blocks += [{"cachePoint": {"type": "default"}}] if block.get("cache_control") else []
    return blocks


def claude_as_converse(body: Json) -> Json:
    messages: list[Json] = []
    for message in body["messages"]:
        require(message.keys() == {"role", "content"}, "messages: Extra inputs are not permitted")
        earlier = (
            messages.pop()["content"]
            if messages and messages[-1]["role"] == message["role"]
            else []
        )
        messages.append(
            {"role": message["role"], "content": earlier + claude_blocks(message["content"])}
        )
    tools: list[Json] = []
    for tool in body.get("tools", []):
        tools.append(
            {"toolSpec": {"name": tool["name"], "inputSchema": {"json": tool["input_schema"]}}}
        )
        tools += [{"cachePoint": {"type": "default"}}] if tool.get("cache_control") else []
    system, limit = claude_blocks(body.get("system", [])), {"maxTokens": body["max_tokens"]}
    return {
        "messages": messages,
        "system": system,
        "inferenceConfig": limit,
        "toolConfig": {"tools": tools},
    }


def members(blocks: Iterable[Json], kind: str) -> list[Any]:
    return [block[kind] for block in blocks if kind in block]


def blocks_of(body: Json) -> list[Json]:
    return [block for message in body["messages"] for block in message["content"]]


def check_block(block: Json, at: str, role: str, model: str) -> None:
    require(len(block) == 1, f"The ContentBlock object at {at} must set exactly one of its keys.")
    [(kind, value)] = block.items()
    match kind, role:
        case "text", _:
            require(value.strip(), f"The text field in the ContentBlock object at {at} is blank.")
        case "toolUse", "assistant":
            characters = r"[\w-]" if "claude" in model else r"[\w.:-]"
            require(
                re.fullmatch(characters + "{1,64}", value["toolUseId"], re.A),
                f"Invalid id at {at}.toolUse.",
            )
            require(
                re.fullmatch(r"[\w-]{1,64}", value["name"], re.A), f"Invalid name at {at}.toolUse."
            )
            require(
                isinstance(value["input"], dict),
                f"The format of the value at {at}.toolUse.input is invalid.",
            )
        case "toolResult", "user":
            require(
                value.keys() <= {"toolUseId", "content", "status"},
                f"Extraneous key at {at}.toolResult.",
            )
            require(
                value.get("status", "success") in ("success", "error"),
                f"Invalid status at {at}.toolResult.",
            )
            why = (
                f"The content field at {at}.toolResult cannot be empty when status value is error."
            )
            require(
                any(any(part.values()) for part in value["content"])
                or value.get("status") != "error",
                why,
            )
            kinds = ({"text"}, {"json"}, {"image"}, {"document"})
            require(
                all(part.keys() in kinds for part in value["content"]),
                f"Invalid content at {at}.toolResult.",
            )
        case "reasoningContent", "assistant":
            require("claude" in model, "User messages cannot contain reasoning content.")
            if value != {"redactedContent": REDACTED}:
                require(
                    isinstance(value["reasoningText"].get("text"), str),
                    f"{at}: Member must not be null",
                )
                is_signed = value["reasoningText"].get("signature") == SIGNATURE
                require(is_signed, f"{at}: Invalid `signature` in `thinking` block")
        case "image", "user":
            require(
                value["format"] in ("png", "jpeg", "gif", "webp"), f"Invalid format at {at}.image."
            )
            base64.b64decode(value["source"]["bytes"], validate=True)
        case "document", "user":
            is_plain = re.fullmatch(r"[A-Za-z0-9()\[\]-]+( [A-Za-z0-9()\[\]-]+)*", value["name"])
            require(
                is_plain, f"The document file name at {at} has characters that are not allowed."
            )
            base64.b64decode(value["source"]["bytes"], validate=True)
        case "cachePoint", _:
            require(value["type"] == "default", f"Invalid type at {at}.cachePoint.")
        case _:
            raise Rejection(f"The block {kind} is not permitted at {at}.")


def check_messages(body: Json, model: str) -> None:
    """Converse's rules for a conversation, and Claude's own."""
    roles = [message["role"] for message in body["messages"]]
    require(roles[:1] == ["user"], "A conversation must start with a user message.")
    why = "A conversation must alternate between user and assistant roles."
    require(roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], why)
    waiting: list[str] = []
    for number, message in enumerate(body["messages"]):
        at, content = f"messages.{number}.content", message["content"]
        require(
            isinstance(content, list) and content,
            f"The content field in the Message object at {at} is empty.",
        )
        for index, block in enumerate(content):
            check_block(block, f"{at}.{index}", message["role"], model)
        kinds = " ".join(kind for block in content for kind in block)
        results = [result["toolUseId"] for result in members(content, "toolResult")]
        require(
            {*waiting} <= {*results},
            f"Expected toolResult blocks at {at} for the following Ids: {waiting}",
        )
        why = (
            f"The number of toolResult blocks at {at} exceeds the number of toolUse blocks of "
            "previous turn"
        )
        require(len(results) == len(waiting), why)
        waiting = [call["toolUseId"] for call in members(content, "toolUse")]
        require(
            len({*waiting}) == len(waiting),
            f"The toolUse blocks at {at} contain duplicate Ids: {waiting}",
        )
        require(
            "reasoningContent cachePoint" not in kinds,
            "Cache point cannot be inserted after reasoning block.",
        )
        require(
            "document" not in kinds or "text" in kinds,
            "A text block must be included when using documents.",
        )
        if "claude" in model:
            why = f"{at}: `tool_use` ids were found without `tool_result` blocks immediately after"
            require(not re.search("text.*toolResult", kinds), why)
            require(
                not kinds.endswith("reasoningContent"),
                f"{at}: The final block cannot be `thinking`.",
            )
        elif "nova" not in model and "text" in kinds:
            require(
                not results,
                "Conversation blocks and tool result blocks cannot be provided in the same turn.",
            )
            require(
                not waiting,
                "Conversation blocks and tool use blocks cannot be provided in the same turn.",
            )
    names = [document["name"] for document in members(blocks_of(body), "document")]
    require(len({*names}) == len(names), "Messages can't contain duplicate document names.")
    require(
        all(text.strip() for text in members(body.get("system", []), "text")),
        "The system field is blank.",
    )
    require(
        len(cache_points(body)) <= 4, "A maximum of 4 blocks with cache_control may be provided."
    )


def cache_points(body: Json) -> list[Json]:
    tools = body.get("toolConfig", {}).get("tools", [])
    return members([*tools, *body.get("system", []), *blocks_of(body)], "cachePoint")


def check_converse(body: Json, model: str) -> None:
    known = {
        "messages",
        "system",
        "inferenceConfig",
        "toolConfig",
        "additionalModelRequestFields",
        "outputConfig",
    }
    known |= {
        "guardrailConfig",
        "serviceTier",
        "requestMetadata",
        "additionalModelResponseFieldPaths",
    }
    require(
        body.keys() <= known,
        f"Malformed input request: extraneous keys {sorted(body.keys() - known)}",
    )
    require(
        all(block.keys() in ({"text"}, {"cachePoint"}) for block in body.get("system", [])),
        "Invalid system.",
    )
    why = "The toolConfig field must be defined when using toolUse and toolResult content blocks."
    require("toolConfig" in body or not members(blocks_of(body), "toolUse"), why)
    if "toolConfig" in body:
        tools, choice = (
            body["toolConfig"]["tools"],
            body["toolConfig"].get("toolChoice", {"auto": {}}),
        )
        require(
            members(tools, "toolSpec"), "The value at toolConfig.tools must have at least one tool."
        )
        require(
            choice.keys() in ({"auto"}, {"any"}, {"tool"}),
            "The value at toolConfig.toolChoice is invalid.",
        )
        require(
            "nova" not in model or not members(tools, "cachePoint"),
            "extraneous key [cachePoint] is not permitted",
        )
        for tool in members(tools, "toolSpec"):
            is_sound = (
                re.fullmatch(r"[\w-]{1,64}", tool["name"], re.A) and tool.get("description") != ""
            )
            require(
                is_sound and tool["inputSchema"]["json"]["type"] == "object",
                "A toolSpec is invalid.",
            )
    why = "You invoked an unsupported model or your request did not allow prompt caching."
    require(
        re.search("claude-sonnet-4|nova", model) or not cache_points(body), why, 403, "AccessDenied"
    )


def check_claude(body: Json, api: str) -> None:
    version = "bedrock-2023-05-31" if api == "invoke" else "vertex-2023-10-16"
    require(body.get("anthropic_version") == version, f"anthropic_version: must be {version}")
    for name in (
        ("model", "stream", "cache_control") if api == "invoke" else ("model", "anthropic_beta")
    ):
        require(name not in body, f"{name}: Extra inputs are not permitted")
    require(
        api == "invoke" or body.get("stream") is True, "stream: must be true for streamRawPredict"
    )
