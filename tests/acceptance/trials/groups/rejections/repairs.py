"""What a repair binds, and when it commits."""

import json

from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.rejections.stored import encoded_png, furnish, gallery
from trials.kit.requests import holds
from trials.kit.talk import NONSENSE, PROMPT, Talk, is_as_it_was, only_for, reject
from trials.registry import trial


@trial()
def repair_binds_one_model(rig: Rig) -> None:
    """Another model, and the same model at another server, still get what one model rejected."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    words = (
        "Failed to deserialize the JSON body into the target type: unknown variant `image_url`, "
        "expected `text`"
    )
    talk.judge = only_for("blind", reject(things["image"], words=words))
    talk.commit(PROMPT, model="blind").reports("media")
    talk.commit("And you?").sends(things)
    talk.commit("And you again?", model="blind").takes(1)
    Talk(rig, "openai-chat", "blind").commit("And elsewhere?").sends(things, but=["reasoning"])


@trial()
def repair_covers_only_what_was_stored(rig: Rig) -> None:
    """Images that come with the repair or after it are sent, then and later."""
    talk = Talk(rig, "openai-chat")
    things = gallery(talk, 1)
    talk.judge = reject(things["image-1"])
    talk.commit(*talk.image(2), PROMPT).sends({"the new image": encoded_png(2)})
    talk.commit(*talk.image(3), "And this?").takes(1)
    turn = talk.commit("Compare them.")
    turn.takes(1)
    turn.sends({"the second image": encoded_png(2), "the third image": encoded_png(3)})


@trial()
def log_keeps_the_original(rig: Rig) -> None:
    """After a repair the log has each message as it was, and never the server's error as
    a message.
    """
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    before = rig.log()["messages"]
    talk.judge = reject(things["result"])
    turn = talk.commit(PROMPT)
    after = rig.log()["messages"]
    expect(
        after[: len(before)] == before and things["result"] in json.dumps(after),
        "a stored message has changed",
    )
    expect(not holds(turn.last, NONSENSE), "the model was shown the server's error")
    expect(
        len(turn.json["attempts"]) == len(turn.requests), "a request is missing from the attempts"
    )


@trial()
def repair_commits_only_with_an_answer(rig: Rig) -> None:
    """A plainer request that is taken, but whose answer never comes, leaves no repair."""
    talk = Talk(rig, "openai-chat")
    things = furnish(talk)
    rejection = reject(things["image"])
    talk.judge = lambda request: (
        rejection(request) or Reply(b'data: {"choices":[{"delta":{"content":"Half"}}]}\n\n')
    )
    turn = talk.fail(PROMPT)
    expect("cut" in turn.faults, "no request without the image was tried")
    is_as_it_was(talk, turn)
