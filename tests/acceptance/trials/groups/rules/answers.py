"""Answers that repeat themselves or come in pieces."""

import json

from support.dialects import DIALECTS, Json
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.kit.requests import limit_of
from trials.kit.talk import PROMPT, Talk, Turn, always, carries_on, decisions
from trials.kit.wire import answer, responses, sse
from trials.registry import trial

LOOP = "Three shelves of three. " + "So I will say nine. " * 300
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}


def phases(*texts: str) -> Reply:
    """A message of commentary for each text but the last, which is the final answer."""
    return responses(
        [
            {
                "type": "message",
                "id": f"msg_{n}",
                "role": "assistant",
                "status": "completed",
                "phase": "commentary" if n < len(texts) else "final_answer",
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            }
            for n, text in enumerate(texts, 1)
        ]
    )


def hop(parts: list[Json], token: str) -> Reply:
    """One of Gemini's responses that ends at the cap on a request, with the answer not finished."""
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "CONTINUATION"}
    usage = {"promptTokenCount": 9, "thoughtsTokenCount": 65_536}
    return Reply(
        sse({"candidates": [candidate | {"continuationToken": token}], "usageMetadata": usage})
    )


def continues_by(turn: Turn, *tokens: str) -> None:
    first = turn.requests[0].body
    wanted = [first, *(first | {"continuationToken": token} for token in tokens)]
    expect(
        [request.body for request in turn.requests] == wanted,
        "the requests are not the first with each token",
    )


@trial(*DIALECTS)
def empty_continuation(rig: Rig, dialect: str) -> None:
    """A text that ends just at its limit commits with stop `end`, when the model has nothing to
    add.
    """
    talk = Talk(rig, dialect)
    talk.script = [answer(dialect, "Nine jars.", is_cut=True, tokens=(9, 100))]
    talk.judge = always(answer(dialect, tokens=(120, 0)))
    turn = talk.commit("--max-tokens", "100", PROMPT)
    turn.takes(2)
    expect(
        (turn.json["text"], turn.json["stop"]) == ("Nine jars.", "end"),
        f"it committed {turn.json['stop']}",
    )
    talk.judge = lambda request: None
    talk.commit("Go on.").sends({"the answer": "Nine jars."})


@trial("text", "thinking")
def repetition(rig: Rig, where: str) -> None:
    """An answer that loops to its limit is asked for once more, as it was, and then the
    turn fails.
    """
    talk = Talk(rig, "openai-chat")
    text, thinking = (LOOP, "") if where == "text" else ("", LOOP)
    talk.judge = lambda request: answer(
        "openai-chat", text, (), thinking, True, (9, limit_of(request))
    )
    turn = talk.fail("--max-tokens", "1500", PROMPT)
    expect(turn.faults == ["repetition"] * 2, f"the faults are {turn.faults}")
    expect(decisions(turn) == ["backoff", "fail"], f"the decisions are {decisions(turn)}")
    expect(turn.requests[0].body == turn.last.body, "the second request was not the same")


@trial()
def similar_lines_are_no_repetition(rig: Rig) -> None:
    """A long table that is cut at its limit is continued."""
    talk = Talk(rig, "openai-chat")
    table = "".join(f"| shelf {n} | jam | {n * 7 % 31} jars |\n" for n in range(250))
    talk.script = [answer("openai-chat", table, is_cut=True, tokens=(9, 1500))]
    turn = talk.commit("--max-tokens", "1500", PROMPT)
    expect(turn.json["text"] == table + "Done.", "the table was not continued")


@trial()
def gemini_continuation(rig: Rig) -> None:
    """`CONTINUATION` is answered by the same request with its token, and the pieces are
    one answer.
    """
    talk = Talk(rig, "gemini")
    talk.script = [hop([{"text": "Nine "}], "dG9rZW4x"), talk.says("jars.")]
    turn = talk.commit("--max-tokens", "200000", PROMPT)
    continues_by(turn, "dG9rZW4x")
    expect(turn.json["text"] == "Nine jars.", f"the text is {turn.json['text']!r}")
    expect(
        "continuationToken" not in carries_on(talk, turn).last.body,
        "the token was sent with the next prompt",
    )


@trial()
def commentary_is_no_part_of_structured_output(rig: Rig) -> None:
    """Under a JSON schema the text is the final answer alone, and the commentary still
    goes back.
    """
    talk = Talk(rig, "openai-responses")
    talk.script = [phases("ZZ-I-will-check.", '{"ok":true}')]
    shape = {"format": {"type": "json_schema", "name": "verdict", "schema": SCHEMA}}
    turn = talk.commit("--param", f"text={json.dumps(shape)}", PROMPT)
    expect(turn.json["text"] == '{"ok":true}', f"the text is {turn.json['text']!r}")
    talk.commit("Go on.").sends({"the commentary": "ZZ-I-will-check."})
