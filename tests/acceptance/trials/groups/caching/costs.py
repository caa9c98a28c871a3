"""What a loop costs, beside the ideal."""

from dataclasses import replace

from support.dialects import ANTHROPIC, CHAT
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.caching.billing import READ, SUMMARISE
from trials.groups.caching.loop import Loop
from trials.kit.wire import body_of
from trials.registry import trial


def cut(reply: Reply) -> Reply:
    body = body_of(reply)
    return replace(reply, body=body[: len(body) // 2])


@trial(ANTHROPIC, CHAT)
def a_long_loop_costs_near_the_ideal(rig: Rig, dialect: str) -> None:
    """With default flags, 50 steps cost at most 1.1 times the ideal."""
    loop = Loop(rig, dialect)
    loop.run(50)
    loop.cache.expect_near_ideal()
    loop.provider.expect_append_only()


@trial()
def wide_steps_cost_near_the_ideal(rig: Rig) -> None:
    """Steps of 30 parallel calls, each longer than the server looks back, cost at most 1.1 times
    the ideal.
    """
    loop = Loop(rig, width=30)
    loop.run(10)
    loop.cache.expect_near_ideal()


@trial()
def a_retry_reads_the_cache(rig: Rig) -> None:
    """A loop in which every third response is cut costs at most 1.1 times the ideal."""
    loop = Loop(rig)
    loop.spoil = lambda number, reply: cut(reply) if number % 3 == 1 else reply
    loop.run(10)
    loop.cache.expect_near_ideal()


@trial()
def a_new_conversation_reads_the_shared_setup(rig: Rig) -> None:
    """Another conversation with the same tools and system prompt reads them from the cache."""
    loop = Loop(rig)
    loop.begin("--conversation", "one", prompt="Read the tests.")
    loop.begin("--conversation", "two", prompt="Read the docs.")
    bill = loop.cache.bills[-1]
    expect(bill.read >= 0.95 * bill.size, f"it read {bill.read} of {bill.size} tokens")


def expect_cheap_compaction(loop: Loop, *flags: str) -> None:
    flags += (
        "--context-window",
        "200000",
        "--max-tokens",
        "4000",
        "--summarise-wording",
        SUMMARISE,
    )
    bills = loop.cache.bills
    loop.begin(*flags)
    while len(bills) < 30 and not any(bill.is_summary for bill in bills):
        loop.step(*flags, tokens=8000)
    summaries = [number for number, bill in enumerate(bills) if bill.is_summary]
    expect(summaries, f"no summary was asked for, though requests reached {bills[-1].size} tokens")
    expect(
        loop.provider.views[summaries[0]].holding("line1-0"),
        "the request for a summary lacks the oldest result",
    )
    history = bills[summaries[0] - 1].size
    ratio = sum(bills[number].cost for number in summaries) / history
    expect(
        ratio <= 0.25,
        f"the summary cost {ratio:.2f} times the history's plain price, where a read costs {READ}",
    )
    expect(
        bills[-1].read >= 0.95 * bills[0].size,
        f"the request after it read only {bills[-1].read} tokens",
    )


@trial()
def a_compaction_reads_the_cache(rig: Rig) -> None:
    """A request for a summary reads the history from the cache, and the next one reads the tools
    and system prompt.
    """
    expect_cheap_compaction(Loop(rig))
