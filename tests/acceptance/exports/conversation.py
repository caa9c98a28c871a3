"""A history in which one trace is committed, and its calls are answered."""

import json
from pathlib import Path

from support.dialects import Json
from support.rig import Rig
from support.verdicts import expect

PROMPT, NEXT_PROMPT = "The first prompt.", "The next prompt."


def result_of(number: int) -> str:
    return f"Result {number}."


class Conversation:
    def __init__(self, rig: Rig, trace: Path, dialect: str) -> None:
        self.rig = rig
        flags = ("--json", "--dialect", dialect, "--prompt", PROMPT)
        self.answer: Json = json.loads(rig.on_history("replay", *flags, str(trace)))
        for number, call in enumerate(self.answer["tool_calls"]):
            rig.on_history("result", f"{call['id']}={result_of(number)}")
        self.model = next(each["model"] for each in rig.log()["messages"] if "model" in each)

    def export(self, dialect: str, model: str) -> Json:
        flags = ("--dialect", dialect, "--model", model)
        return dict(json.loads(self.rig.on_history("export", *flags, NEXT_PROMPT)))

    def check_import(self, dialect: str, model: str, body: Json) -> None:
        flags = ["--history", "imports", "--conversation", f"{dialect} {model}"]
        flags += ["--dialect", dialect, "--model", model]
        printed = self.rig.output("import", "--json", *flags, "-", stdin=json.dumps(body).encode())
        findings = json.loads(printed)["findings"]
        expect(not findings, f"import mends {findings}")
