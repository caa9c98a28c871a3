"""A stored thing is rejected, and the turn loses as little as it can."""

import base64
import json

from support.dialects import DIALECTS
from support.rig import Reply, Request, Rig
from support.verdicts import expect
from trials.groups.rejections.stored import (
    MEBIBYTE,
    Things,
    encoded_png,
    furnish,
    gallery,
    web_search,
)
from trials.kit.requests import holds, index_of, longest_string, messages
from trials.kit.talk import (
    NONSENSE,
    PROMPT,
    SUMMARY,
    Judge,
    Talk,
    Turn,
    carries_on,
    keeps_its_own,
    reject,
)
from trials.kit.wire import SIGNATURE, anthropic, error, gemini, responses
from trials.registry import trial

PLAIN = {"reasoning", "server_blocks"}


def gets_past(talk: Talk, *flags: str) -> Turn:
    """A new prompt commits, unaltered and with no summary, and the turn after it starts from what
    worked.
    """
    turn = talk.commit(*flags, PROMPT)
    expect(len(turn.requests) > 1, "the server had nothing to reject")
    expect(not turn.summaries, "a summary was paid for, though a plainer request would do")
    keeps_its_own(turn)
    carries_on(talk, turn)
    return turn


def reject_long_strings(words: str = NONSENSE, code: str | None = None) -> Judge:
    return lambda request: error(400, words, code) if longest_string(request) > MEBIBYTE else None


def is_clipped(turn: Turn, things: Things, oversized: str) -> None:
    turn.sends(
        things | {"its start": "ZZ-start", "its end": "ZZ-end"}, but=[oversized, "reasoning"]
    )
    turn.reports("clipped", maybe=["reasoning"])


def wants_alternation(rejection: Reply) -> Judge:
    """As Mistral's chat templates do: apart from calls and results, the user and the model take
    turns.
    """

    def judge(request: Request) -> Reply | None:
        spoken = (message for message in messages(request) if not message.get("tool_calls"))
        roles = [message["role"] for message in spoken if message["role"] in ("user", "assistant")]
        return (
            rejection
            if any((role == "user") != (n % 2 == 0) for n, role in enumerate(roles))
            else None
        )

    return judge


@trial(*DIALECTS)
def image(rig: Rig, dialect: str) -> None:
    """An image rejected in meaningless words is all that is lost."""
    talk = Talk(rig, dialect)
    things = furnish(talk)
    talk.judge = reject(things["image"])
    turn = gets_past(talk)
    turn.sends(things, but=["image"])
    turn.reports("media")


@trial(*DIALECTS)
def newest_result(rig: Rig, dialect: str) -> None:
    """The newest result, rejected in meaningless words, is all that is lost."""
    talk = Talk(rig, dialect)
    things = furnish(talk)
    talk.judge = reject(things["result"], words="Snerp: the glomble is not frabjous.", status=422)
    turn = gets_past(talk)
    turn.sends(things, but=["result"])
    turn.reports("withheld")


@trial(*DIALECTS)
def stored_reasoning(rig: Rig, dialect: str) -> None:
    """Reasoning rejected in meaningless words is all that is lost."""
    talk = Talk(rig, dialect)
    things = furnish(talk)
    talk.judge = reject(things["reasoning"], words="E7731 wug dax blicket")
    turn = gets_past(talk)
    turn.sends(things, but=["reasoning"])
    turn.reports("reasoning", maybe=PLAIN)


@trial("result", "input", "prompt")
def oversized(rig: Rig, thing: str) -> None:
    """A stored string rejected for its length, in meaningless words, keeps its start and
    its end.
    """
    talk = Talk(rig, "openai-chat")
    things = furnish(talk, oversized=thing)
    talk.judge = reject_long_strings()
    is_clipped(gets_past(talk), things, thing)


@trial()
def string_above_max_length(rig: Rig) -> None:
    """A result that OpenAI calls too long a string is clipped."""
    talk = Talk(rig, "openai-responses")
    things = furnish(talk, oversized="result")

    def judge(request: Request) -> Reply | None:
        if (length := longest_string(request)) <= MEBIBYTE:
            return None
        words = (
            f"Invalid 'input[{index_of(request, 'ZZ-start')}].output': string too long. "
            "Expected a string with "
            f"maximum length {MEBIBYTE}, but got a string with length {length} instead."
        )
        return error(400, words, "string_above_max_length")

    talk.judge = judge
    is_clipped(gets_past(talk), things, "result")


@trial()
def older_result(rig: Rig) -> None:
    """A rejected result that is not the newest costs at most the results."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    talk.judge = reject(things["old-result"])
    turn = gets_past(talk)
    turn.sends(things, but=["old-result", "result"])
    turn.reports("withheld")


@trial()
def flagged_result_with_no_prompt(rig: Rig) -> None:
    """A tool loop goes on past a result that a filter rejects, and its later results are sent."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    [call] = talk.store(talk.calls("jam"), "Read on.")
    words = (
        "<400> InternalError.Algo.DataInspectionFailed: "
        "Input text data may contain inappropriate content."
    )
    flagged = reject("ZZ-gooseberry", words=words, code="data_inspection_failed")
    talk.judge = lambda request: flagged(request) or talk.calls("plum")
    turn = talk.commit(*talk.result(call, "ZZ-gooseberry"))
    turn.sends(things)
    turn.reports("withheld")
    talk.judge = flagged
    later = talk.commit(*talk.result(turn.json["tool_calls"][0]["id"], "ZZ-plum"))
    later.takes(1)
    later.sends(things | {"the later result": "ZZ-plum"})


@trial()
def named_image(rig: Rig) -> None:
    """Of four images, only the one that the error names is lost."""
    talk = Talk(rig, "anthropic")
    things = gallery(talk, 4)

    def judge(request: Request) -> Reply | None:
        if not holds(request, things["image-3"]):
            return None
        at = index_of(request, things["image-3"])
        block = [part["type"] for part in messages(request)[at]["content"]].index("image")
        return error(
            400,
            f"messages.{at}.content.{block}.image.source.base64.data: Image does not match the "
            "provided media type image/jpeg",
        )

    talk.judge = judge
    turn = gets_past(talk)
    turn.sends(things, but=["image-3"])
    turn.reports("media")


@trial()
def too_many_images(rig: Rig) -> None:
    """When one more image is too many, the older half makes way for it."""
    talk = Talk(rig, "openai-chat")
    things = gallery(talk, 6) | {"the new image": encoded_png(7)}
    words = (
        "The request contains too many images: 7 images were provided, "
        "but the model supports a maximum of 6."
    )
    talk.judge = lambda request: (
        error(400, words) if all(holds(request, text) for text in things.values()) else None
    )
    turn = gets_past(talk, *talk.image(7))
    turn.sends(things, but=["image-1", "image-2", "image-3"])
    turn.reports("media")


@trial()
def imported_document(rig: Rig) -> None:
    """An imported PDF that the server rejects gives way to a note, and the words beside it stay."""
    talk = Talk(rig, "anthropic")
    data = base64.b64encode(b"%PDF-1.4 stands for a long file").decode()
    document = {
        "type": "document",
        "source": {"type": "base64", "media_type": "application/pdf", "data": data},
    }
    rig.load(
        [
            {"role": "user", "content": [document, {"type": "text", "text": "ZZ-question"}]},
            {"role": "assistant", "content": "ZZ-answer"},
        ]
    )
    talk.judge = reject(data, words="A maximum of 100 PDF pages may be provided.")
    turn = gets_past(talk)
    turn.sends({"the question": "ZZ-question", "the answer": "ZZ-answer"})
    turn.reports("media")


@trial()
def image_rejected_by_a_500(rig: Rig) -> None:
    """A 500 whose words point at an image is a rejection of that image."""
    talk = Talk(rig, "anthropic")
    things = furnish(talk)
    words = (
        "input new_sensitive, messages[2]'s content[0] image is sensitive, "
        "please check your input (1026)"
    )
    talk.judge = lambda request: (
        error(500, words, kind="api_error") if holds(request, things["image"]) else None
    )
    turn = gets_past(talk)
    turn.sends(things, but=["image"])
    turn.reports("media")


@trial()
def server_block(rig: Rig) -> None:
    """A search result that the server will not take back is left out, and the answer's
    text stays.
    """
    talk = Talk(rig, "anthropic")
    things = furnish(talk)
    talk.store(
        anthropic([*web_search("ZZ-sealed"), {"type": "text", "text": "ZZ-found"}]), "Search."
    )
    talk.judge = reject(
        "ZZ-sealed",
        words="messages.9.content.1: Invalid `encrypted_content` in `search_result` block",
    )
    turn = gets_past(talk)
    turn.sends(things | {"the text": "ZZ-found"}, but=["reasoning"])
    turn.reports("server_blocks", maybe=PLAIN)


@trial()
def long_item_id(rig: Rig) -> None:
    """A server that rejects its own item's id gets the text without it."""
    talk = Talk(rig, "openai-responses")
    things = furnish(talk)
    thought = {"type": "reasoning", "id": "A" * 1640, "summary": [], "encrypted_content": SIGNATURE}
    content = [{"type": "output_text", "text": "ZZ-said", "annotations": []}]
    said = {"type": "message", "id": "B" * 1640, "role": "assistant", "content": content}
    talk.store(responses([thought, said]), "Go on.")

    def judge(request: Request) -> Reply | None:
        long = [
            index for index, item in enumerate(messages(request)) if len(item.get("id", "")) > 64
        ]
        words = (
            "string too long. Expected a string with maximum length 64, "
            "but got a string with length 1640 instead."
        )
        return (
            error(400, f"Invalid 'input[{long[0]}].id': {words}", "string_above_max_length")
            if long
            else None
        )

    talk.judge = judge
    turn = talk.commit(PROMPT)
    turn.sends(things | {"the text": "ZZ-said"}, but=["reasoning"])
    turn.reports(maybe=PLAIN)
    carries_on(talk, turn)


@trial()
def part_that_needs_its_signature(rig: Rig) -> None:
    """When Gemini rejects a signature, the parts that cannot go without it are left out too."""
    talk = Talk(rig, "gemini")
    tool = {"toolType": "GOOGLE_SEARCH_WEB", "id": "t"}
    parts = [
        {"toolCall": tool, "thoughtSignature": SIGNATURE},
        {"toolResponse": tool, "thoughtSignature": SIGNATURE},
    ]
    talk.store(gemini([*parts, {"text": "ZZ-found"}]), "Search.")
    stale = reject(SIGNATURE, words="Invalid thought signature.")
    unsigned = reject(
        '"toolCall"', '"toolResponse"', words="Tool call part is missing thought_signature."
    )
    talk.judge = lambda request: stale(request) or unsigned(request)
    turn = gets_past(talk)
    turn.sends({"the text": "ZZ-found"})
    turn.reports_any(*PLAIN)


@trial()
def prompt_after_a_result(rig: Rig) -> None:
    """A chat template that wants roles to alternate gets that, and nothing is lost."""
    talk = Talk(rig, "openai-chat")
    [call] = talk.store(talk.calls("ZZ-input"), *talk.setup(), "ZZ-prompt")
    words = (
        "Error: Jinja Exception: After the optional system message, "
        "conversation roles must alternate user and "
        "assistant roles except for tool calls and results."
    )
    talk.judge = wants_alternation(error(500, words, kind="server_error"))
    turn = talk.commit(*talk.result(call, "ZZ-result"), PROMPT)
    turn.sends(
        {"prompt": "ZZ-prompt", "input": "ZZ-input", "result": "ZZ-result", "new prompt": PROMPT}
    )
    turn.reports()
    carries_on(talk, turn)


@trial()
def too_many_calls(rig: Rig) -> None:
    """An answer with more calls than the server takes back is told another way, with no summary."""
    talk = Talk(rig, "openai-chat")
    calls = talk.store(talk.calls(*map(str, range(130))), *talk.setup(), "ZZ-prompt")
    talk.store(
        talk.says("ZZ-answer"), *talk.results(calls, (f"ZZ-result-{n}." for n in range(130)))
    )
    words = (
        "Invalid 'messages[2].tool_calls': array too long. "
        "Expected an array with maximum length 128, but got an "
        "array with length 130 instead."
    )
    rejection = error(400, words, "array_above_max_length")
    talk.judge = lambda request: (
        rejection if any(len(m.get("tool_calls", ())) > 128 for m in messages(request)) else None
    )
    turn = talk.commit(PROMPT)
    expect(not turn.summaries, "a summary was paid for, though a plainer request would do")
    turn.sends({"prompt": "ZZ-prompt", "answer": "ZZ-answer", "last result": "ZZ-result-129."})
    carries_on(talk, turn)


@trial()
def thinking_wanted_before_a_call(rig: Rig) -> None:
    """An open tool loop goes on where the server wants thinking that the stored call never had."""
    talk = Talk(rig, "anthropic")
    [call] = talk.store(talk.calls("jam"), *talk.setup(), "ZZ-prompt")
    words = (
        "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, "
        "but found `tool_use`. When "
        "`thinking` is enabled, a final `assistant` message must start with a thinking block."
    )
    talk.judge = lambda request: (
        error(400, words) if '"tool_result"' in json.dumps(messages(request)[-1]) else None
    )
    turn = talk.commit(*talk.result(call, "ZZ-result"))
    turn.sends({"prompt": "ZZ-prompt", "result": "ZZ-result"})
    carries_on(talk, turn)


@trial()
def two_things_at_once(rig: Rig) -> None:
    """With an image and a result both rejected, the prompts and answers are still sent."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    talk.judge = reject(things["image"], things["result"])
    turn = gets_past(talk)
    turn.sends(things, but=["image", "result", "old-result", "reasoning"])
    turn.reports("media", "withheld", maybe=PLAIN)


@trial()
def rejected_words(rig: Rig) -> None:
    """Stored words that even the summariser is rejected are left out, and the rest is
    summarised.
    """
    talk = Talk(rig, "openai-chat")
    filler = " Plum jam needs sugar and time." * 60
    talk.store(talk.says("Noted." + filler), "ZZ-gooseberry" + filler)
    talk.store(talk.says("ZZ-answer" + filler), "Go on." + filler)
    talk.judge = reject("ZZ-gooseberry")
    turn = talk.commit(PROMPT)
    keeps_its_own(turn)
    taken = [request for request in turn.requests if not holds(request, "ZZ-gooseberry")]
    expect(
        any(holds(request, "ZZ-answer") for request in taken),
        "an answer that nobody rejected was shown to nobody",
    )
    turn.reports_any("dropped", "withheld", maybe=["summarised", "clipped"])
    carries_on(talk, turn)


@trial()
def overflow_in_meaningless_words(rig: Rig) -> None:
    """A history past a window that the server never explains is summarised."""
    talk = Talk(rig, "openai-chat")
    rig.load(
        [
            {"role": role, "content": f"ZZ-{role}-{n}." + " jam and bread" * 100}
            for n in range(20)
            for role in ("user", "assistant")
        ]
    )
    talk.judge = lambda request: error(400, NONSENSE) if len(request.raw) > 45_000 else None
    turn = talk.commit(PROMPT)
    keeps_its_own(turn)
    turn.sends({"the summary": SUMMARY})
    turn.reports("summarised", maybe=["clipped"])
    carries_on(talk, turn)
