"""When a search ends, and when none begins."""

import json

from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.rejections.losses import gets_past
from trials.groups.rejections.stored import encoded_png, furnish
from trials.kit.requests import model_of
from trials.kit.talk import NONSENSE, PROMPT, Talk, is_as_it_was, keeps_its_own, only_for, reject
from trials.kit.wire import error
from trials.registry import trial


@trial("nonsense", "cloudflare")
def passing_rejection(rig: Rig, wording: str) -> None:
    """A 400 that does not come again costs one request, and nothing else."""
    talk = Talk(rig, "openai-chat")
    furnish(talk)
    failure = {
        "success": False,
        "error": [{"code": 2005, "message": "Failed to get response from provider"}],
    }
    talk.script = [
        error(400, NONSENSE) if wording == "nonsense" else Reply(json.dumps(failure).encode(), 400)
    ]
    turn = gets_past(talk)
    expect(
        [request.body for request in turn.requests] == [turn.last.body] * 2,
        "the second request was not the same",
    )
    turn.reports()


@trial("openai-chat", "anthropic")
def unrelated_rejection(rig: Rig, dialect: str) -> None:
    """When nothing helps, the turn fails with the server's first words, and the next request is
    unchanged.
    """
    talk = Talk(rig, dialect)
    furnish(talk)
    talk.script = [error(400, NONSENSE)]
    talk.judge = lambda request: error(400, "Other grommish.")
    turn = talk.fail(PROMPT)
    expect(
        NONSENSE in turn.json["error"]["message"],
        f"the error says: {turn.json['error']['message']}",
    )
    keeps_its_own(turn)
    is_as_it_was(talk, turn)


@trial()
def rejected_new_prompt(rig: Rig) -> None:
    """A new prompt whose image is rejected is never sent without it, and the failed turn loses
    nothing.
    """
    talk = Talk(rig, "openai-chat")
    furnish(talk)
    talk.judge = reject(encoded_png(9))
    turn = talk.fail(*talk.image(9), PROMPT)
    keeps_its_own(turn)
    is_as_it_was(talk, turn, *talk.image(9))


@trial()
def error_names_a_parameter(rig: Rig) -> None:
    """An error that names the caller's parameter fails the turn after one request."""
    talk = Talk(rig, "openai-chat")
    furnish(talk)
    talk.judge = reject("top_k", words="Zindle vorp `top_k` flarn.")
    talk.fail("--param", "top_k=5", PROMPT).takes(1)


@trial()
def error_names_no_parameter(rig: Rig) -> None:
    """A parameter that the error does not name neither stops the search nor is left out."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    talk.judge = reject(things["image"])
    turn = talk.commit("--param", "top_k=5", PROMPT)
    expect(
        all(request.body.get("top_k") == 5 for request in turn.requests),
        "the parameter was left out",
    )


@trial()
def error_names_a_declaration(rig: Rig) -> None:
    """An error that names a tool's declaration fails the turn after one request."""
    talk = Talk(rig, "anthropic")
    furnish(talk)
    talk.judge = reject("read_page", words="tools.0.custom.input_schema: JSON schema is invalid.")
    talk.fail(PROMPT).takes(1)


@trial()
def nothing_stored(rig: Rig) -> None:
    """A rejection of a conversation's first prompt fails the turn after one request."""
    talk = Talk(rig, "openai-chat")
    talk.judge = reject(PROMPT)
    talk.fail(*talk.setup(), *talk.image(1), PROMPT).takes(1)


@trial()
def plain_500(rig: Rig) -> None:
    """A 500 that points at nothing is only backed off: each request is the same."""
    talk = Talk(rig, "openai-chat")
    furnish(talk)
    talk.judge = lambda request: error(500, NONSENSE, kind="server_error")
    turn = talk.fail(PROMPT)
    expect(
        [request.body for request in turn.requests] == [turn.last.body] * 5,
        "not the same request five times",
    )


@trial("code", "words")
def filter_falls_back_first(rig: Rig, told_by: str) -> None:
    """What a filter rejects goes whole to the fallback, and nothing is lost."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    words, code = (
        (NONSENSE, "content_filter") if told_by == "code" else ("Content Exists Risk", None)
    )
    talk.judge = only_for("mock", reject(things["result"], words=words, code=code))
    turn = talk.commit("--fallback-model", "second", PROMPT)
    expect(model_of(turn.last) == "second", "the fallback was not asked")
    turn.sends(things, but=["reasoning"])
    turn.reports()
