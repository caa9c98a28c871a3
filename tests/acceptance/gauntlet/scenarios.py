"""The scenarios. Most end with a plain turn, whose request shows what the history really holds."""

from collections.abc import Iterator
from dataclasses import replace

from gauntlet.script import (
    LOST,
    TOOLS,
    Answer,
    Block,
    Call,
    Cut,
    Error,
    Page,
    Reply,
    Scenario,
    Search,
    Text,
    Thinking,
    Turn,
)

WITH_STALL_TIMEOUT = ("--stall-timeout", "2")
WITH_LOW_LIMIT = ("--max-tokens", "256")
WITH_HIGH_LIMIT = ("--max-tokens", "100000")
WITH_PATIENCE = ("--stall-timeout", "600")

QUESTION = "How is the weather in Oslo?"
RUBBLE = " ".join([LOST] * 12)
AWKWARD = 'Tromsø, 東京 🌧️🙂 "quoted" back\\slash\ttab\n\ndata: [DONE]\u2028end'

LOST_TEXT = Text(RUBBLE)
LOST_THINKING = Thinking(RUBBLE)
LOST_CALL = Call("write_note", {"title": LOST, "body": RUBBLE})
CUT_CALL = replace(LOST_CALL, garbled=f'{{"title": "{LOST}", "body": "{LOST} {LOST}')
PLAN = Thinking("They want the weather.\nThe tool knows it; I should ask. ")
WEATHER = Call("get_weather", {"city": "Oslo"})
BERGEN = Call("get_weather", {"city": "Bergen"})
TIME = Call("get_time", {})
OVERLOADED = [Error("overloaded")] * 2
OTHER_TOOLS = (TOOLS[0], TOOLS[2])


def say(*blocks: str | Block) -> Answer:
    answer = Answer([Text(block) if isinstance(block, str) else block for block in blocks])
    return replace(answer, stop="tool_use") if answer.calls else answer


def unfinished(*blocks: str | Block) -> Answer:
    return replace(say(*blocks), stop="max_tokens")


def filtered(*blocks: Block) -> Answer:
    return Answer(blocks, "filter")


def nothing_to_add(*blocks: str | Block) -> Answer:
    return replace(say(*blocks), nothing_to_add=True)


def broken(cut: Cut, *blocks: Block) -> Answer:
    return replace(say(*blocks), cut=cut)


def notes(topic: str, size: int) -> str:
    """About `size` bytes of text that differs by topic and is unsafe to cut at just any byte."""
    lines = (f"{topic} {n:04}: snø på målestasjonen 雪🌨" for n in range(size // (len(topic) + 40)))
    return "; ".join(lines)


FORECAST = say("It is raining in Oslo, as it often does in October.")
LOOKUP = say(PLAN, "Let me look that up.", WEATHER)

GREETING = Turn("Good morning.", [say("Good morning to you.")])
ASK = Turn(QUESTION, [LOOKUP])
REPORT = Turn(None, [FORECAST], results={0: "rain, 9 degrees"})
THANKS = Turn("Thank you, that is all.", [say("You are welcome.")])

# About 40 kB, in which most places to cut fall between a call and its result.
LONG_HISTORY = [
    Turn(notes("Alta", 8000), [say(PLAN, notes("Bodø", 4000), WEATHER)]),
    Turn(
        None,
        [say(Thinking("One more city."), Call("get_weather", {"city": "Hamar"}))],
        {0: notes("Oslo", 8000)},
    ),
    Turn(None, [say(notes("Molde", 6000))], {0: notes("Hamar", 6000)}),
    Turn(notes("Narvik", 4000), [say(Thinking("And the time."), TIME)]),
    Turn(None, [say(notes("Røros", 2000))], {0: notes("Noon", 2000)}),
]
# Room for that history and an instruction to summarise it, but not for LONG_PROMPT as well.
WINDOW = 52_000
LONG_PROMPT = notes("Vardø", 16_000)


def recovers(name: str, *faults: Reply, options: tuple[str, ...] = ()) -> Scenario:
    return Scenario(name, [Turn(QUESTION, [*faults, FORECAST], options=options), THANKS])


def recovers_call(name: str, *faults: Reply, options: tuple[str, ...] = ()) -> Scenario:
    return Scenario(name, [Turn(QUESTION, [*faults, LOOKUP], options=options), REPORT])


def survives(name: str, turn: Turn) -> Scenario:
    return Scenario(name, [GREETING, turn, THANKS])


def gives_up(name: str, error: Error) -> Scenario:
    return survives(name, Turn(QUESTION, [error], outcome="discarded", fallback=True))


def cuts() -> Iterator[Scenario]:
    for name, cut in {
        "reset": Cut("reset", 0),
        "eof": Cut("eof", 0),
        "error": Cut(Error("overloaded"), 0),
    }.items():
        yield recovers(f"{name}-in-text", broken(cut, LOST_TEXT))
        yield recovers_call(f"{name}-in-thinking", broken(cut, LOST_THINKING, LOST_CALL))
        yield recovers_call(
            f"{name}-in-arguments", broken(replace(cut, at=2), LOST_THINKING, LOST_TEXT, LOST_CALL)
        )


SCENARIOS = [
    # Nothing goes wrong.
    Scenario("clean-text", [Turn(AWKWARD, [say(f"You wrote: {AWKWARD}")]), THANKS]),
    Scenario("clean-thinking-and-tool", [ASK, REPORT, THANKS]),
    Scenario(
        "clean-parallel-tools",
        [
            Turn(QUESTION, [say(PLAN, WEATHER, BERGEN, TIME)]),
            Turn(None, [FORECAST], results={2: "noon", 1: "wind=12 m/s", 0: "drizzle"}),
        ],
    ),
    Scenario(
        "clean-blank-text-before-call", [Turn(QUESTION, [say(PLAN, "\n\n", WEATHER)]), REPORT]
    ),
    Scenario(
        "clean-byte-at-a-time",
        [
            Turn(
                QUESTION,
                [
                    replace(
                        say(Thinking("雪?"), "Snø 🌨", Call("get_weather", {"city": "Å 🙂"})),
                        drip=True,
                    )
                ],
            ),
            REPORT,
        ],
    ),
    Scenario(
        "clean-slow-stream",
        [Turn(QUESTION, [replace(FORECAST, spread=3.5)], options=WITH_STALL_TIMEOUT)],
    ),
    Scenario(
        "clean-keep-alives",
        [Turn(QUESTION, [replace(FORECAST, idle=3)], options=WITH_STALL_TIMEOUT)],
    ),
    Scenario(
        "clean-not-streamed",
        [
            Turn(QUESTION, [replace(LOOKUP, whole=True)]),
            replace(REPORT, replies=[replace(FORECAST, whole=True)]),
        ],
    ),
    # Whatever tempts a client to tidy its history: pieces, blank text, old thinking, an unanswered
    # call.
    Scenario(
        "stable-prefix",
        [
            Turn(
                QUESTION,
                [
                    unfinished(PLAN, "One mom"),
                    say(Thinking("Go on."), "ent, please. ", WEATHER, TIME),
                ],
            ),
            Turn(None, [say("\n", Thinking("Bergen as well."), BERGEN)], {1: "noon", 0: "drizzle"}),
            Turn("Leave Bergen out.", [say(Thinking("Only Oslo, then."), "It drizzles.")]),
            Turn("And tomorrow?", [FORECAST]),
            THANKS,
        ],
    ),
    # The request is rejected.
    recovers("rate-limit-with-wait", Error("rate_limit", wait=1)),
    survives(
        "rate-limit-for-an-hour",
        Turn(QUESTION, [Error("rate_limit", wait=3600)], outcome="discarded"),
    ),
    Scenario(
        "overload-once", [Turn(QUESTION, [Error("overloaded"), FORECAST], fallback=True), THANKS]
    ),
    Scenario(
        "overload-fallback",
        [
            ASK,
            Turn(
                None,
                [say(Thinking("Rain, then."), "Oslo is wet.")],
                {0: "rain"},
                fallback=True,
                down=OVERLOADED,
            ),
            THANKS,
        ],
    ),
    survives(
        "server-error-forever",
        Turn(QUESTION, [Error("server")], outcome="discarded", requests=5, backoff=0.05, waits=0.7),
    ),
    gives_up("fatal-auth", Error("auth")),
    gives_up("fatal-billing", Error("billing")),
    Scenario(
        "fatal-bad-request",
        [Turn(QUESTION, [Error("bad_request")], outcome="discarded", fallback=True), THANKS],
    ),
    # The request can be repaired.
    Scenario(
        "stale-signature",
        [
            ASK,
            Turn(None, [say(Thinking("Bergen too."), BERGEN)], {0: "sleet"}, tools=OTHER_TOOLS),
            replace(REPORT, tools=OTHER_TOOLS),
        ],
        dialects=["anthropic"],
    ),
    Scenario(
        "limit-too-high",
        [Turn(QUESTION, [FORECAST], options=WITH_HIGH_LIMIT, most_tokens=3000), THANKS],
    ),
    Scenario(
        "limit-raised-too-high",
        [
            Turn(
                QUESTION,
                [unfinished(LOST_THINKING, CUT_CALL), LOOKUP],
                options=WITH_LOW_LIMIT,
                most_tokens=300,
            ),
            REPORT,
        ],
    ),
    # The stream breaks.
    *cuts(),
    recovers("stall", broken(Cut("stall", 0), LOST_TEXT), options=WITH_STALL_TIMEOUT),
    recovers(
        "error-then-silence",
        broken(Cut(Error("overloaded"), 0, lingers=True), LOST_TEXT),
        options=WITH_PATIENCE,
    ),
    # Status 200, but nothing to keep.
    recovers("ok-with-html", Page(200, "Please wait")),
    recovers("ok-with-json-error", Error("overloaded", status=200)),
    recovers("empty-turn", say()),
    Scenario(
        "empty-twice-after-results",
        [ASK, replace(REPORT, replies=[say(), nothing_to_add()]), THANKS],
    ),
    survives("filter-stop", Turn(QUESTION, [filtered(LOST_TEXT, LOST_CALL)], outcome="discarded")),
    survives(
        "filter-fallback",
        Turn(QUESTION, [FORECAST], fallback=True, down=[filtered(LOST_TEXT, LOST_CALL)]),
    ),
    recovers_call(
        "invalid-tool-json",
        say(LOST_THINKING, replace(LOST_CALL, garbled=f'{{"title": {LOST}, "body"}}')),
    ),
    recovers_call(
        "mixed-faults",
        Error("rate_limit"),
        broken(Cut("reset", 1), LOST_THINKING, LOST_TEXT),
        Page(502, "Bad Gateway"),
        broken(Cut(Error("server"), 0), LOST_TEXT),
    ),
    # The answer does not fit.
    recovers(
        "max-tokens-in-text",
        unfinished("First the clouds gath"),
        unfinished("er, then the wind turns. "),
        options=WITH_LOW_LIMIT,
    ),
    survives(
        "max-tokens-forever",
        Turn(QUESTION, [unfinished(f"Day {n} is wet; ") for n in range(1, 5)]),
    ),
    recovers_call(
        "max-tokens-in-call", unfinished(LOST_THINKING, CUT_CALL), options=WITH_LOW_LIMIT
    ),
    replace(
        recovers(
            "pause-turn",
            *(Answer([Text(f"Search {n}. "), Search(f"Oslo {n}")], "pause") for n in range(4)),
        ),
        dialects=["anthropic"],
    ),
    # The request does not fit.
    Scenario(
        "overflow-compacts",
        [
            *LONG_HISTORY,
            Turn(LONG_PROMPT, [FORECAST], window=WINDOW),
            replace(THANKS, window=WINDOW),
        ],
    ),
    Scenario(
        "overflow-never-fits",
        [
            ASK,
            REPORT,
            Turn(LONG_PROMPT, [FORECAST], outcome="discarded", requests=0, window=12_000),
            THANKS,
        ],
    ),
    Scenario(
        "overflow-by-one-result",
        [
            GREETING,
            ASK,
            Turn(
                None,
                [say(Thinking("That was long."), "Oslo is wet.")],
                {0: notes("Oslo", 40_000)},
                window=30_000,
            ),
            replace(THANKS, window=30_000),
        ],
    ),
    # The user does something else.
    survives(
        "killed",
        Turn(
            QUESTION, [broken(Cut("SIGKILL", 1), LOST_THINKING, LOST_TEXT)], outcome="interrupted"
        ),
    ),
    survives(
        "interrupted",
        Turn(QUESTION, [broken(Cut("SIGINT", 1), LOST_TEXT, LOST_CALL)], outcome="interrupted"),
    ),
    Scenario(
        "unanswered-call",
        [ASK, Turn("Never mind. Tell me a joke.", [say("Oslo had a dry day.")]), THANKS],
    ),
    Scenario(
        "result-outlives-turn",
        [
            ASK,
            replace(REPORT, replies=[Error("auth")], outcome="discarded"),
            Turn("What did it say?", [FORECAST]),
        ],
    ),
    Scenario("change-of-dialect", [ASK, replace(REPORT, hop=1), replace(THANKS, hop=2)]),
]
