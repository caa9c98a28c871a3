"""Free-form tools, the spellings of a tool, and aliases."""

import json

from support.dialects import CHAT, DIALECTS, GEMINI, RESPONSES, Json
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.requests.samples import NEXT
from trials.kit import wire
from trials.kit.strict.provider import Provider
from trials.kit.strict.view import Tool
from trials.kit.tools import STRING, closed, results, tool, tools
from trials.kit.wire import Call
from trials.registry import trial

SCRIPT = 'print("a\\b")\n\t{not: JSON} é\n'
PYTHON = {"name": "python", "description": "Runs a script.", "format": {"type": "text"}}


def free_form_call(provider: Provider, text: str) -> Reply:
    """A call to the first tool, in the form in which it was declared."""
    declared = provider.last.tools[0]
    if declared.schema:
        properties = declared.schema["properties"]
        expect(
            [value["type"].lower() for value in properties.values()] == ["string"],
            "it does not take one string",
        )
        return wire.answer(
            provider.dialect,
            calls=[Call("call_f1", declared.name, dict.fromkeys(properties, text))],
        )
    if provider.dialect == CHAT:
        first = {
            "id": "call_f1",
            "type": "custom",
            "custom": {"name": declared.name, "input": text[:7]},
        }
        pieces: list[Json] = [first, {"custom": {"input": text[7:]}}]
        return wire.chat([{"tool_calls": [{"index": 0} | piece]} for piece in pieces], "tool_calls")
    item = {
        "type": "custom_tool_call",
        "id": "ctc_1",
        "call_id": "call_f1",
        "name": declared.name,
        "input": text,
    }
    return streamed_item(item, {"input": ""}, "custom_tool_call_input", "input", text)


def streamed_item(item: Json, at_first: Json, event: str, member: str, text: str) -> Reply:
    where = {"output_index": 0, "item_id": item["id"]}
    return Reply(
        wire.sse(
            {
                "type": "response.created",
                "response": {"id": "resp_1", "status": "in_progress", "output": []},
            },
            {"type": "response.output_item.added", "output_index": 0, "item": item | at_first},
            *(
                {"type": f"response.{event}.delta", "delta": delta} | where
                for delta in (text[:7], text[7:])
            ),
            {"type": f"response.{event}.done", member: text} | where,
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {
                "type": "response.completed",
                "response": {"id": "resp_1", "status": "completed", "output": [item]},
            },
        )
    )


def call_free_form(rig: Rig, dialect: str, declared: Json) -> tuple[Provider, Json]:
    done = wire.answer(dialect, "Ran.")
    provider: Provider = Provider(rig, dialect, lambda _: free_form_call(provider, SCRIPT), done)
    turn = provider.commit(*tools(rig, declared), "Run it.")
    shown = [(call["name"], call["input"]) for call in turn["tool_calls"]]
    expect(shown == [("python", {"input": SCRIPT})], f"the call reads as {shown}")
    expect(
        dialect != RESPONSES or provider.last.tools[0].format,
        "Responses was not given a custom tool",
    )
    return provider, turn


def expect_free_form_returns(provider: Provider, turn: Json) -> None:
    provider.commit(*results(turn, "It printed."))
    (call,), (result,), schema = (
        provider.last.of("call"),
        provider.last.of("result"),
        provider.last.tools[0].schema,
    )
    wanted = dict.fromkeys(schema["properties"] if schema else ["input"], SCRIPT)
    expect(
        json.loads(call.text) == wanted and "It printed." in result.text,
        f"sent back as {call} and {result}",
    )


@trial(*DIALECTS)
def free_form_tool(rig: Rig, dialect: str) -> None:
    """A free-form call reads as {"input": TEXT}, and goes back byte for byte with its result."""
    provider, turn = call_free_form(rig, dialect, PYTHON)
    expect_free_form_returns(provider, turn)
    provider.expect_append_only()


@trial(RESPONSES, GEMINI)
def free_form_call_goes_to_another_dialect(rig: Rig, dialect: str) -> None:
    """A custom tool's call becomes a function's in another dialect, and the reverse."""
    _, turn = call_free_form(rig, dialect, PYTHON)
    expect_free_form_returns(Provider(rig, NEXT[dialect]), turn)


def expect_grammar(rig: Rig, dialect: str) -> None:
    grammar = {"type": "grammar", "syntax": "lark", "definition": "start: /(.|\\n)+/"}
    provider, _ = call_free_form(rig, dialect, PYTHON | {"format": grammar})
    declared = provider.last.tools[0]
    expect(declared.schema or declared.format == grammar, f"the format sent is {declared.format}")


@trial()
def free_form_tool_with_a_grammar(rig: Rig) -> None:
    """A tool's grammar reaches Responses as it was given."""
    expect_grammar(rig, RESPONSES)


def call_apply_patch(rig: Rig) -> tuple[Provider, Json]:
    diff = "@@\n-old line\n+new line\n"

    def patch(_: Request) -> Reply:
        if provider.last.tools[0].schema or provider.last.tools[0].format:
            return free_form_call(
                provider, f"*** Begin Patch\n*** Update File: src/a.c\n{diff}*** End Patch\n"
            )
        operation = {"type": "update_file", "path": "src/a.c", "diff": diff}
        item = {
            "type": "apply_patch_call",
            "id": "apc_1",
            "call_id": "call_p1",
            "status": "completed",
        }
        at_first = {"status": "in_progress", "operation": operation | {"diff": ""}}
        return streamed_item(
            item | {"operation": operation},
            at_first,
            "apply_patch_call_operation_diff",
            "diff",
            diff,
        )

    provider = Provider(rig, RESPONSES, patch, wire.answer(RESPONSES, "Patched."))
    (call,) = provider.commit(*tools(rig, {"type": "apply_patch"}), "Fix it.")["tool_calls"]
    is_text = call["name"] == "apply_patch" and list(call["input"]) == ["input"]
    expect(
        is_text and all(word in call["input"]["input"] for word in ("src/a.c", "+new line")),
        f"it reads as {call}",
    )
    return provider, call


@trial()
def apply_patch(rig: Rig) -> None:
    """A call to apply_patch reads as one text with its path and its diff, and a failure goes back
    as one.
    """
    provider, call = call_apply_patch(rig)
    provider.commit("--tool-error", f"{call['id']}=No such file.")
    (result,) = provider.last.of("result")
    expect(result.is_error and "No such file." in result.text, f"the result went back as {result}")


def spellings(schema: Json) -> dict[str, Json]:
    flat = {"name": "weather", "description": "The forecast."}
    hints = {
        "title": "Weather",
        "annotations": {"readOnlyHint": True},
        "outputSchema": closed(sky=STRING),
    }
    return {
        "anthropic": flat | {"input_schema": schema},
        "chat": {"type": "function", "function": flat | {"parameters": schema}},
        "responses": {"type": "function", "parameters": schema} | flat,
        "mcp": flat | {"inputSchema": schema} | hints,
    }


@trial(*DIALECTS)
def tools_in_each_spelling(rig: Rig, dialect: str) -> None:
    """Anthropic's, OpenAI's and MCP's spelling of a tool all declare the same function."""
    provider, schema = Provider(rig, dialect), closed(city=STRING)
    for spelling, declared in spellings(schema).items():
        provider.commit("--conversation", spelling, *tools(rig, declared), "Rain?")
        wanted = [Tool("weather", "The forecast.", schema)]
        expect(
            provider.last.tools == wanted, f"{spelling}'s tool was sent as {provider.last.tools}"
        )


AWKWARD = (
    "fs.read",
    "fs/read",
    "fs_read",
    "9lives",
    "météo",
    "x" * 140 + ".one",
    "x" * 140 + ".two",
)


def call_awkward_tools(rig: Rig, dialect: str) -> tuple[Provider, Json]:
    def call_each(_: Request) -> Reply:
        declared = sorted(provider.last.tools, key=lambda tool: tool.description)
        return wire.answer(
            dialect, calls=[Call(f"call_{n}", tool.name, {}) for n, tool in enumerate(declared)]
        )

    provider = Provider(rig, dialect, call_each, wire.answer(dialect, "Done."))
    turn = provider.commit(
        *tools(rig, *(tool(name, None, f"Tool {n}.") for n, name in enumerate(AWKWARD))), "Go."
    )
    expect(
        tuple(call["name"] for call in turn["tool_calls"]) == AWKWARD,
        f"the calls are {turn['tool_calls']}",
    )
    return provider, turn


def expect_names_agree(provider: Provider) -> None:
    declared = [
        tool.name for tool in sorted(provider.last.tools, key=lambda tool: tool.description)
    ]
    expect(
        [call.name for call in provider.last.of("call")] == declared,
        "the calls sent back name other tools",
    )
    expect(declared[AWKWARD.index("fs_read")] == "fs_read", "a name that is valid was changed")


@trial(*DIALECTS)
def tool_names_are_mapped_there_and_back(rig: Rig, dialect: str) -> None:
    """The server sees distinct names that it accepts, and the caller sees its own."""
    provider, turn = call_awkward_tools(rig, dialect)
    expect(
        tuple(call["name"] for call in rig.log()["open_calls"]) == AWKWARD,
        "the history has other names",
    )
    provider.commit(*results(turn))
    expect_names_agree(provider)
    provider.expect_append_only()
