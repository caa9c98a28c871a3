"""Checks that each recording that commits can be sent on, in every dialect, and imported again.

A trace is replayed with a prompt, its calls are answered, and it is exported with a new prompt:
to another model in each dialect, and to the model that wrote it. The gauntlet's providers judge
each request. Where a real client's next request was recorded, ours must carry what that did.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from exports.carried import check_carried, check_like
from exports.conversation import Conversation
from exports.judge import judge, prepare_for_judging
from gauntlet.providers import PROVIDERS
from support.command import program
from support.dialects import DIALECTS, Json
from support.recordings import find_or_skip
from support.rig import Rig
from support.verdicts import Failure, Verdict, report, verdict_of


def check_other_model(conversation: Conversation, dialect: str) -> None:
    provider = PROVIDERS[dialect]()
    body = conversation.export(dialect, provider.model)
    judge(provider, dialect, body, conversation.answer)
    conversation.check_import(dialect, provider.model, body)


def check_own_model(conversation: Conversation, trace: Path, want: Json) -> None:
    dialect, accepted = want["dialect"], trace.with_suffix(".next.json")
    provider = PROVIDERS[dialect]()
    model = conversation.model or provider.model
    body = conversation.export(dialect, model)
    conversation.check_import(dialect, model, body)
    check_carried(body, conversation.answer, want)
    if accepted.exists():
        check_like(body, json.loads(accepted.read_bytes()))
    # The mock has OpenAI's rules for ids and reasoning; other servers take their own back.
    is_compatible = not trace.name.startswith(("openai-", "azure-", "chatgpt-"))
    prepare_for_judging(provider, dialect, body, is_compatible)
    judge(provider, dialect, body, conversation.answer)


def check_trace(settle: Path, trace: Path) -> list[Verdict]:
    """One verdict for each of its requests."""
    want = json.loads(trace.with_suffix(".want.json").read_bytes())
    if want["outcome"] != "committed":
        return []
    name = f"{trace.parent.name}/{trace.name}"
    with closing(Rig(settle)) as rig:
        try:
            conversation = Conversation(rig, trace, want["dialect"])
        except Failure as failure:
            return [(name, str(failure))]
        checks = {
            dialect: partial(check_other_model, conversation, dialect) for dialect in DIALECTS
        }
        checks["its own model"] = partial(check_own_model, conversation, trace, want)
        return [verdict_of(f"{name} to {target}", check) for target, check in checks.items()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settle", type=program, metavar="SETTLE")
    settle = parser.parse_args().settle
    folder = find_or_skip("traces", "the export of each recording")
    if not folder:
        return 0
    with ThreadPoolExecutor(4) as pool:
        verdicts = pool.map(partial(check_trace, settle), sorted(folder.glob("*/*.sse")))
        return report(chain.from_iterable(verdicts))
