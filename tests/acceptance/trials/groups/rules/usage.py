"""The tokens that the journal counts."""

from support.dialects import Json
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.kit.talk import PROMPT, Talk, exchanges, load
from trials.kit.wire import answer, sse
from trials.registry import trial


def with_usage(first: Json, last: Json) -> Reply:
    """Anthropic's answer, with these counts at its start and at its end."""
    return Reply(
        sse(
            {
                "type": "message_start",
                "message": {"id": "msg_1", "role": "assistant", "content": [], "usage": first},
            },
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "text", "text": "Done."},
            },
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": last},
            {"type": "message_stop"},
        )
    )


@trial()
def every_billed_iteration_counts(rig: Rig) -> None:
    """The journal has the tokens of a server's own compaction, which the top-level counts leave
    out.
    """
    talk = Talk(rig, "anthropic")
    last = {"input_tokens": 2000, "output_tokens": 100}
    iterations = [
        {"type": "compaction", "input_tokens": 180_000, "output_tokens": 3500},
        {"type": "message"} | last,
    ]
    talk.store(with_usage({"input_tokens": 2000}, last | {"iterations": iterations}), PROMPT)
    usage = rig.log()["usage"]["committed"]
    expect((usage["input"], usage["output"]) == (182_000, 3600), f"the journal has {usage}")
    talk.commit("--context-window", "200000", "Go on.").takes(1)


@trial()
def context_is_not_the_sum_of_pieces(rig: Rig) -> None:
    """A continued answer is billed for both requests, but fills the window only once."""
    talk = Talk(rig, "openai-chat")
    load(talk, exchanges(12, 1000))
    talk.script = [
        answer("openai-chat", "Nine ", is_cut=True, tokens=(12_000, 100)),
        answer("openai-chat", "jars.", tokens=(12_120, 5)),
    ]
    talk.commit("--max-tokens", "100", PROMPT)
    usage = rig.log()["usage"]["committed"]
    expect(usage["input"] == 24_120, f"the journal has {usage}")
    talk.commit("--context-window", "20000", "Go on.").takes(1)


@trial()
def later_zero_replaces_no_count(rig: Rig) -> None:
    """A gateway's 0 at the end of a stream leaves the count from its start."""
    talk = Talk(rig, "anthropic")
    talk.script = [
        with_usage(
            {"input_tokens": 15, "output_tokens": 1}, {"input_tokens": 0, "output_tokens": 5}
        )
    ]
    usage = talk.commit(PROMPT).json["usage"]
    expect((usage["input"], usage["output"]) == (15, 5), f"the usage is {usage}")
