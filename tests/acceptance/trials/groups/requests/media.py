"""Media in prompts and results."""

import base64

from support.dialects import ANTHROPIC, DIALECTS, RESPONSES
from support.rig import Rig
from support.verdicts import expect
from trials.groups.requests.samples import LOOKS, NEXT
from trials.kit import wire
from trials.kit.media import PDF, PNG, png
from trials.kit.strict.provider import Provider
from trials.kit.strict.view import View
from trials.kit.tools import tool, tools
from trials.registry import trial


def find_media(view: View, data: bytes, media_type: str) -> int:
    encoded = base64.b64encode(data).decode()
    places = [
        place
        for place, part in enumerate(view.parts)
        if (part.kind, part.text) == ("media", encoded)
    ]
    expect(len(places) == 1, f"the request has the {media_type} {len(places)} times")
    expect(
        view.parts[places[0]].name == media_type,
        f"{media_type} was sent as {view.parts[places[0]].name}",
    )
    return places[0]


def expect_media_of_call(provider: Provider, name: str, data: bytes, media_type: str) -> None:
    view = provider.last
    place = find_media(view, data, media_type)
    (call,) = (call for call in view.of("call") if call.name == name)
    if view.parts[place].id or provider.dialect in (ANTHROPIC, RESPONSES):
        expect(view.parts[place].id == call.id, f"the {media_type} is not in the result of {name}")
        return
    start = [(part.kind, part.id) for part in view.parts].index(("result", call.id))
    answers = [n for n, part in enumerate(view.parts) if part.role == "assistant" and n > start]
    after = view.parts[start : min(answers, default=len(view.parts))]
    expect(view.parts[place] in after, f"the {media_type} is not right after the results")
    labels = "".join(part.text for part in after if part.kind == "text")
    ids = [look.id for look in LOOKS if look.name == name]
    expect(
        any(word in labels for word in (name, call.id, *ids)),
        f"nothing says that the {media_type} is from {name}",
    )


def ask_for_looks(rig: Rig, provider: Provider) -> list[str]:
    turn = provider.commit(*tools(rig, tool("screenshot"), tool("download")), "Look.")
    return [call["id"] for call in turn["tool_calls"]]


@trial(*DIALECTS)
def media_in_a_prompt(rig: Rig, dialect: str) -> None:
    """An image, a PDF and a text, told by their bytes, reach the model, and do so again in the next
    turn.
    """
    provider = Provider(rig, dialect)
    files = (
        rig.file("a.txt", PNG),
        rig.file("b.png", PDF),
        rig.file("c.pdf", "Minutes of the café's meeting."),
    )
    provider.commit(*(flag for file in files for flag in ("--attach", file)), "What are these?")
    for file in files:
        (rig.home / file).unlink()
    provider.commit("And now?")
    for view in provider.views:
        expect(
            find_media(view, PNG, "image/png") < find_media(view, PDF, "application/pdf"),
            "the order changed",
        )
        expect(view.holding("Minutes of the café's meeting."), "the attached text is missing")
    provider.expect_append_only()


@trial(*DIALECTS)
def media_in_results(rig: Rig, dialect: str) -> None:
    """Media is in its call's result, or where that cannot be, right after the results and naming
    the call.
    """
    provider = Provider(
        rig, dialect, wire.answer(dialect, calls=LOOKS), wire.answer(dialect, "Seen.")
    )
    first, second = ask_for_looks(rig, provider)
    image = [
        "--tool-result",
        f"{first}=The login page.",
        "--tool-result-attach",
        f"{first}={rig.file('a', PNG)}",
    ]
    for arguments in (
        [*image, "--tool-result-file", f"{second}={rig.file('b', PDF)}"],
        ["And now?"],
    ):
        provider.commit(*arguments)
        expect_media_of_call(provider, "screenshot", PNG, "image/png")
        expect_media_of_call(provider, "download", PDF, "application/pdf")
        expect("The login page." in provider.last.of("result")[0].text, "the result lost its text")
    provider.expect_append_only()


def carry_media(rig: Rig, first: Provider, second: Provider) -> None:
    photo = png(width=9)
    turn = first.commit(
        *tools(rig, tool("screenshot"), tool("download")), "--image", rig.file("p", photo), "Look."
    )
    for call, data in zip(turn["tool_calls"], (PNG, PDF), strict=True):
        rig.on_history("result", "--tool-result-file", f"{call['id']}={rig.file('r', data)}")
    (rig.home / "r").unlink()
    second.commit()
    find_media(second.last, photo, "image/png")
    expect_media_of_call(second, "screenshot", PNG, "image/png")
    expect_media_of_call(second, "download", PDF, "application/pdf")


@trial(*DIALECTS)
def media_outlives_a_restart_and_a_change_of_dialect(rig: Rig, dialect: str) -> None:
    """Media that one process stored as results is sent by the next, to another dialect."""
    carry_media(
        rig, Provider(rig, dialect, wire.answer(dialect, calls=LOOKS)), Provider(rig, NEXT[dialect])
    )


@trial()
def an_attachment_of_no_known_kind_is_rejected(rig: Rig) -> None:
    """Bytes that are no image, PDF or text are a usage error, and nothing is sent."""
    provider = Provider(rig, ANTHROPIC)
    provider.commit("--attach", rig.file("good", PNG), "Look.")
    done = rig.run(
        "send", *provider.flags(), "--attach", rig.file("a.png", b"PK\3\4\0\0\xff\xfe" * 9), "Look."
    )
    expect(
        (done.returncode, len(rig.seen)) == (2, 1),
        f"exit {done.returncode} after {len(rig.seen)} requests",
    )
