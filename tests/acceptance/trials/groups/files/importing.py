"""What `import` must read."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from support.dialects import Json, as_blocks
from support.rig import Rig
from support.verdicts import expect
from trials.groups.files.exchanges import json_lines
from trials.groups.files.messages import (
    CLAUDE,
    IMAGES,
    SPLIT,
    TWO_READS,
    assistant,
    call,
    gemini,
    image,
    result,
    session_lines,
    thinking,
    user,
)
from trials.kit import wire
from trials.registry import trial

DAMAGE = {
    "missing_result",
    "orphan_result",
    "misplaced_result",
    "dangling_thinking",
    "empty_message",
    "open_call",
}
NEXT = "And now?"


def imported(rig: Rig, content: bytes | Json | list[Any], *flags: str) -> list[Json]:
    """The findings. Bytes are JSON Lines."""
    path = rig.file("saved.jsonl" if isinstance(content, bytes) else "saved.json", content)
    findings: list[Json] = json.loads(rig.on_history("import", "--json", *flags, path))["findings"]
    return findings


def exported(rig: Rig, model: str = CLAUDE, dialect: str = "anthropic") -> Json:
    text = rig.on_history("export", "--model", model, "--dialect", dialect, NEXT)
    body: Json = json.loads(
        text, object_hook=lambda each: {k: each[k] for k in each if k != "cache_control"}
    )
    return body


def blocks(body: Json) -> list[Json]:
    return [block for message in body["messages"] for block in as_blocks(message["content"])]


def outline(body: Json) -> list[str]:
    """A request to Claude, without its thinking.

    Neither ids nor the splitting of messages and texts show.
    """

    def part(block: Json) -> str:
        if block["type"] == "image":
            return f"[{block['source']['media_type']} {IMAGES.index(block['source']['data'])}]"
        return str(block["text"]) if block["type"] == "text" else f"[{block['type']}]"

    lines: list[str] = []
    inputs: dict[str, str] = {}
    for message in body["messages"]:
        for block in as_blocks(message["content"]):
            if block["type"] == "tool_use":
                inputs[block["id"]] = " ".join(map(str, block["input"].values()))
                lines.append(f"call {block['name']} {inputs[block['id']]}")
            elif block["type"] == "tool_result":
                parts = " ".join(map(part, as_blocks(block.get("content", []))))
                lines.append(
                    f"{inputs[block['tool_use_id']]} "
                    f"{'failed' if block.get('is_error') else 'gave'} {parts}"
                )
            elif block["type"] != "thinking":
                said = (
                    lines.pop()
                    if lines and lines[-1].startswith(f"{message['role']}:")
                    else f"{message['role']}:"
                )
                lines.append(f"{said} {part(block)}")
    return lines


def expect_outline(rig: Rig, wanted: Sequence[str]) -> None:
    got = outline(exported(rig))
    bare = [
        ["".join(line.split()) for line in lines] for lines in (got, [*wanted, f"user: {NEXT}"])
    ]
    expect(bare[0] == bare[1], f"exported {got}")


def expect_no_damage(findings: Sequence[Json]) -> None:
    kinds = {finding["kind"] for finding in findings} & DAMAGE
    expect(not kinds, f"a sound conversation has the findings {sorted(kinds)}")


def expect_rejected_or_mended(
    rig: Rig, messages: list[Json], names: Sequence[str], cause: str
) -> None:
    done = rig.run(
        "import",
        "--json",
        "--history",
        rig.history,
        "--model",
        CLAUDE,
        rig.file("saved.json", messages),
    )
    if done.returncode:
        words = (done.stdout + done.stderr).decode(errors="replace")
        expect(
            done.returncode in (1, 2) and re.search(cause, words, re.I),
            f"rejected without its cause: {words}",
        )
        return
    body = exported(rig)
    left = [
        name for name in names for block in blocks(body) if name in block or name == block["type"]
    ]
    expect(not left, f"exported with {left}")
    expect(json.loads(done.stdout)["findings"], "mended without a finding")
    expect("Reading." in json.dumps(body), "the answer's text was lost")


def expect_voided(findings: Sequence[Json], body: Json, signature: str) -> None:
    expect(
        signature not in json.dumps(body),
        "a signature is sent though what came before it was rewritten",
    )
    words = " ".join(f"{finding['kind']} {finding['message']}" for finding in findings)
    expect(
        re.search("sign|think|reasoning", words, re.I),
        f"no finding tells of the lost signature: {words}",
    )


@trial(*SPLIT)
def consecutive_messages(rig: Rig, dialect: str) -> None:
    """Consecutive messages of one role are one turn: each call keeps its result, and signed
    thinking stays.
    """
    expect_no_damage(
        imported(rig, SPLIT[dialect], "--model", CLAUDE if dialect == "anthropic" else "mock")
    )
    expect_outline(rig, TWO_READS)
    expect(
        dialect != "anthropic" or thinking() in blocks(exported(rig)),
        "the signed thinking was lost",
    )


@trial()
def media_stays_in_its_result(rig: Rig) -> None:
    """Each image is exported inside the result that held it, so later thinking is still good."""
    results = user(result("a", "AAA", image(IMAGES[0])), result("b", image(IMAGES[1])))
    messages = [
        user("Look."),
        assistant(call("a"), call("b")),
        results,
        assistant(thinking(), "Done."),
    ]
    expect_no_damage(imported(rig, messages, "--model", CLAUDE))
    calls = ["call read a", "call read b", "a gave AAA [image/png 0]", "b gave [image/png 1]"]
    expect_outline(rig, ["user: Look.", *calls, "assistant: Done."])
    expect(thinking() in blocks(exported(rig)), "the signed thinking was lost")


@trial()
def claude_code_session(rig: Rig) -> None:
    """A Claude Code transcript gives its main thread, without a subagent's lines or those that hold
    no message.
    """
    main = session_lines(SPLIT["anthropic"])
    side = session_lines([user("Search the tree."), assistant("Nothing found.")], "side")
    summary = {"type": "summary", "summary": "Reading two files", "leafUuid": main[-1]["uuid"]}
    snapshot = {
        "type": "file-history-snapshot",
        "messageId": "main-0",
        "snapshot": {"trackedFileBackups": {}},
    }
    timing = {"type": "system", "subtype": "turn_duration", "durationMs": 900, "isSidechain": False}
    timing |= {"parentUuid": main[-1]["uuid"], "uuid": "main-last"}
    main[6]["toolUseResult"] = {"type": "text", "file": {"filePath": "a", "content": "AAA"}}
    expect_no_damage(
        imported(rig, json_lines([summary, snapshot, *main[:6], *side, *main[6:], timing]))
    )
    expect_outline(rig, TWO_READS)


@trial()
def codex_rollout(rig: Rig) -> None:
    """A Codex rollout gives each item once, and its free-form call goes to OpenAI and to Claude
    with its result.
    """
    patch = "*** Begin Patch\n*** Add File: b\n+BBB\n*** End Patch"

    def message(role: str, text: str) -> tuple[str, Json]:
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        return "response_item", {"type": "message", "role": role, "content": content}

    summary = [{"type": "summary_text", "text": "Let me see."}]
    items: list[Json] = [
        {
            "type": "reasoning",
            "summary": summary,
            "content": None,
            "encrypted_content": wire.SIGNATURE,
        },
        {"type": "function_call", "name": "read", "arguments": '{"path":"a"}', "call_id": "call_1"},
        {"type": "function_call_output", "call_id": "call_1", "output": "AAA"},
        {
            "type": "custom_tool_call",
            "status": "completed",
            "call_id": "call_2",
            "name": "apply_patch",
            "input": patch,
        },
        {"type": "custom_tool_call_output", "call_id": "call_2", "output": "Patched."},
    ]
    lines: list[tuple[str, Json]] = [
        ("session_meta", {"id": "session-1", "cwd": "/project", "cli_version": "0.139.0"}),
        message("user", "Add b."),
        ("event_msg", {"type": "user_message", "message": "Add b."}),
        ("turn_context", {"cwd": "/project", "approval_policy": "never", "model": "gpt-5"}),
        *(("response_item", item) for item in items),
        ("event_msg", {"type": "agent_message", "message": "Done."}),
        message("assistant", "Done."),
        ("event_msg", {"type": "token_count", "info": None}),
    ]
    rollout = [
        {"timestamp": "2027-01-02T10:00:00.000Z", "type": kind, "payload": payload}
        for kind, payload in lines
    ]
    expect_no_damage(imported(rig, json_lines(rollout)))
    calls = ["call read a", "a gave AAA", f"call apply_patch {patch}", f"{patch} gave Patched."]
    expect_outline(rig, ["user: Add b.", *calls, "assistant: Done."])
    sent = {item.get("type"): item for item in exported(rig, "gpt-5", "openai-responses")["input"]}
    expect(
        {"custom_tool_call", "custom_tool_call_output"} <= sent.keys(),
        f"OpenAI gets only {list(sent)}",
    )
    expect(
        sent["custom_tool_call"]["input"] == patch, f"the patch became {sent['custom_tool_call']}"
    )


@trial("anthropic", "openai-chat")
def lines_of_messages(rig: Rig, dialect: str) -> None:
    """JSON Lines of plain messages import as their array would."""
    expect_no_damage(imported(rig, json_lines(SPLIT[dialect])))
    expect_outline(rig, TWO_READS)


@trial()
def foreign_block_type(rig: Rig) -> None:
    """Vercel's `tool-call` and `reasoning` blocks are rejected by name, or else mended and
    reported.
    """
    foreign = {
        "type": "tool-call",
        "toolCallId": "call_1",
        "toolName": "read",
        "input": {"path": "a"},
    }
    messages = [
        user("Read a."),
        assistant({"type": "reasoning", "text": "Hm."}, "Reading.", foreign),
        user("Well?"),
    ]
    expect_rejected_or_mended(
        rig, messages, ["tool-call", "reasoning"], "tool-call|reasoning|vercel|ai sdk"
    )


@trial()
def foreign_member(rig: Rig) -> None:
    """An app's own `parsed_output` on a block is rejected by name, or else left out and
    reported.
    """
    text = {"type": "text", "text": "Reading.", "parsed_output": {"path": "a"}}
    messages = [
        user("Read a."),
        assistant(text, call("a")),
        user(result("a", "AAA")),
        assistant("Done."),
    ]
    expect_rejected_or_mended(rig, messages, ["parsed_output"], "parsed_output")


@trial()
def providers_own_blocks_stay(rig: Rig) -> None:
    """Server tools, citations and `caller` are Claude's own, and go back unchanged with
    no finding.
    """
    page = {"url": "https://weather.example/oslo", "title": "Oslo"}
    hit = {"type": "web_search_result", "encrypted_content": "cGFnZQ==", **page}
    citation = {
        "type": "web_search_result_location",
        "cited_text": "Rain.",
        "encrypted_index": "aW5kZXg=",
        **page,
    }
    own: list[Json] = [
        {
            "type": "server_tool_use",
            "id": "srvtoolu_1",
            "name": "web_search",
            "input": {"query": "Oslo"},
        },
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [hit]},
        {"type": "text", "text": "It rains.", "citations": [citation]},
        call("a") | {"caller": {"type": "direct"}},
    ]
    messages = [user("Search."), assistant(*own), user(result("a", "AAA")), assistant("Done.")]
    findings = imported(rig, messages, "--model", CLAUDE)
    expect(not findings, f"a sound conversation has findings: {findings}")
    body = exported(rig)
    expect(body["messages"][1]["content"] == own, f"exported {body['messages'][1]}")


@trial("anthropic", "openai-chat")
def image_of_another_type(rig: Rig, dialect: str) -> None:
    """A PNG that is labelled as a JPEG is reported, and exported as the PNG that it is."""
    by_url = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{IMAGES[0]}"}}
    picture = image(IMAGES[0], "image/jpeg") if dialect == "anthropic" else by_url
    findings = imported(
        rig,
        [user(picture, "Look."), {"role": "assistant", "content": "Seen."}],
        "--dialect",
        dialect,
    )
    expect_outline(rig, ["user: [image/png 0] Look.", "assistant: Seen."])
    expect(findings, "mended without a finding")


FLAWS: dict[str, list[Json]] = {
    "lost-result": [user("Read a."), assistant(call("a")), user("Never mind.")],
    "stray-result": [user(result("z", "ZZZ"), "Go on.")],
    "image-type": [user(image(IMAGES[0], "image/jpeg"), "Look.")],
}


@trial(*FLAWS)
def signature_after_a_mend(rig: Rig, flaw: str) -> None:
    """Thinking signed after something that import mends is left out and reported; that signed
    before it stays.
    """
    early, late = thinking("c2lnbmVkIGVhcmx5"), thinking("c2lnbmVkIGxhdGU=")
    messages = [user("Hello."), assistant(early, "Hi."), *FLAWS[flaw], assistant(late, "Done.")]
    findings = imported(rig, messages, "--model", CLAUDE)
    body = exported(rig)
    expect_voided(findings, body, late["signature"])
    expect(early in blocks(body), "thinking from before the mend was lost")
    expect("assistant: Done." in outline(body), "the answer's text was lost")


@trial("blocks", "midway")
def signature_after_a_system_prompt(rig: Rig, form: str) -> None:
    """A system prompt in blocks or midway goes out as it came, or else later thinking is left out
    and reported.
    """
    system = as_blocks("Be brief.") + (as_blocks("Use metres.") if form == "blocks" else [])
    midway = [user("Use metres.") | {"role": "system"}] if form == "midway" else []
    before = [user("Hello."), assistant("Hi."), user("How far?"), *midway]
    findings = imported(
        rig,
        {"model": CLAUDE, "system": system, "messages": [*before, assistant(thinking(), "Far.")]},
    )
    body = exported(rig)
    expect("Use metres." in json.dumps(body), "part of the system prompt was lost")
    sent = [message | {"content": as_blocks(message["content"])} for message in body["messages"]]
    if as_blocks(body["system"]) == system and sent[: len(before)] == before:
        expect(thinking() in blocks(body), "thinking was lost though nothing before it changed")
    else:
        expect_voided(findings, body, wire.SIGNATURE)


@trial()
def gemini_schema_keeps_its_values(rig: Rig) -> None:
    """A Gemini schema's type names become JSON Schema's, while its defaults and enums keep their
    case.
    """

    def schema(case: Callable[[str], str]) -> Json:
        kind = {"type": case("STRING"), "enum": ["URGENT", "STRING"], "default": "STRING"}
        label = {
            "type": case("OBJECT"),
            "properties": {"type": kind},
            "default": {"type": "URGENT"},
        }
        return {"type": case("OBJECT"), "properties": {"label": label}}

    tool = {
        "name": "file_ticket",
        "description": "Files a ticket.",
        "parameters": schema(str.upper),
    }
    contents = [gemini("user", {"text": "Hello."}), gemini("model", {"text": "Hi."})]
    imported(rig, {"contents": contents, "tools": [{"functionDeclarations": [tool]}]})
    got = exported(rig)["tools"][0]["input_schema"]
    expect(got == schema(str.lower), f"exported {got}")
