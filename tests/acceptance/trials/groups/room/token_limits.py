"""The window and the token limit together."""

from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.room.window import WINDOW, fill, window
from trials.kit.requests import is_summary, limit_of, tokens
from trials.kit.talk import PROMPT, Judge, Talk, exchanges, load, prose
from trials.kit.wire import Call, answer, chat, error
from trials.registry import trial


def needs_room(talk: Talk, need: int, names_window: bool = False) -> Judge:
    """The answer is a call of `need` tokens, which stops short where the limit or the shared window
    ends.
    """

    def judge(request: Request) -> Reply | None:
        used, limit = tokens(request), limit_of(request)
        if names_window and used + limit > WINDOW:
            return error(
                400,
                f"This model's maximum context length is {WINDOW} tokens. However, you requested "
                f"{used + limit} tokens ({used} in the messages, {limit} in the completion).",
            )
        if is_summary(request):
            return window(talk)(request)
        room = min(WINDOW - used, limit or WINDOW, need)
        call = Call("call_w", "read_page", {"page": "whole" if room == need else "cut"})
        return answer(talk.rig.dialect, calls=[call], is_cut=room < need, tokens=(used, room))

    return judge


def at_least(size: int) -> Judge:
    """vLLM's rejection, whose count is only the window plus one, less the limit."""

    def judge(request: Request) -> Reply | None:
        limit = limit_of(request)
        words = (
            f"This model's maximum context length is {size} tokens. However, "
            f"you requested {limit} output tokens "
            f"and your prompt contains at least {size + 1 - limit} input tokens, "
            "for a total of at least "
            f"{size + 1} tokens. "
            "Please reduce the length of the input prompt or the number of requested output "
            "tokens."
        )
        return error(400, words, kind="BadRequestError") if tokens(request) + limit > size else None

    return judge


@trial("limit-sent", "no-limit-sent", "limit-lowered")
def window_ends_the_answer(rig: Rig, how: str) -> None:
    """A call that is cut by the window, not by its limit, is asked for again after a compaction."""
    talk = Talk(rig, "openai-chat")
    fill(talk, 0.8)
    talk.judge = needs_room(talk, 6000, names_window=how == "limit-lowered")
    turn = talk.commit(*([] if how == "no-limit-sent" else ["--max-tokens", "8000"]), PROMPT)
    expect(
        [call["input"] for call in turn.json["tool_calls"]] == [{"page": "whole"}],
        "the call is not whole",
    )
    turn.reports("summarised")


@trial()
def limit_ends_the_answer(rig: Rig) -> None:
    """A call that is cut at the very limit that was sent gets a higher limit, and no compaction."""
    talk = Talk(rig, "openai-chat")
    fill(talk, 0.3)
    cut = {"index": 0, "id": "call_w", "function": {"name": "read_page", "arguments": '{"page":"c'}}
    talk.script = [chat([{"tool_calls": [cut]}], "length", (6000, 1000))]
    turn = talk.commit("--max-tokens", "1000", PROMPT)
    expect(
        [limit_of(request) for request in turn.requests] == [1000, 4000], "the limit was not raised"
    )


@trial("stored", "new")
def at_least_is_no_count(rig: Rig, where: str) -> None:
    """vLLM's "at least N input tokens" lowers the limit, and a conversation that fits is not
    summarised.
    """
    talk = Talk(rig, "openai-chat")
    load(talk, exchanges(50 if where == "stored" else 1, 1000))
    talk.judge = at_least(102_400)
    turn = talk.commit("--max-tokens", "65536", "-", stdin=prose(50_000 if where == "new" else 10))
    expect(not turn.summaries, "a conversation that fits was summarised")
    turn.reports()
