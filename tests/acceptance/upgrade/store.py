"""A history, as one build of the command sees it."""

import json
import tempfile
from typing import Any

from support.rig import Reply, Rig, complaint_of
from support.verdicts import Failure, expect
from upgrade.mock import MODELS, Mock


class Store:
    def __init__(self, rig: Rig, location: str, mock: Mock) -> None:
        self.rig, self.location, self.mock = rig, location, mock
        rig.env.pop("LD_LIBRARY_PATH", None)  # neither build may load the other's library

    def run(self, verb: str, *arguments: str, status: int = 0) -> str:
        done = self.rig.run(verb, "--history", self.location, *arguments)
        printed = done.stdout.decode()
        expect(done.returncode == status, f"{verb} {arguments}: {complaint_of(done)} {printed}")
        return printed

    def file(self, content: bytes) -> str:
        with tempfile.NamedTemporaryFile(dir=self.rig.home, delete=False) as file:
            file.write(content)
        return file.name

    def send(
        self,
        name: str,
        replies: list[Reply],
        *arguments: str,
        dialect: str = "anthropic",
        status: int = 0,
    ) -> Any:
        self.mock.replies = list(replies)
        flags = ("--json", "--backoff-base", "0.001", *self.mock.flags(dialect))
        outcome = self.run("send", "--conversation", name, *flags, *arguments, status=status)
        if self.mock.replies:
            raise Failure(f"a turn of {name} ends before its last reply: {outcome}")
        return json.loads(outcome)

    def load(self, name: str, dialect: str, body: bytes) -> None:
        flags = ("--dialect", dialect, "--model", MODELS[dialect])
        self.run("import", "--conversation", name, *flags, self.file(body))

    def names(self) -> list[str]:
        return [json.loads(line)["name"] for line in self.run("list", "--json").splitlines()]

    def log(self, name: str) -> Any:
        return json.loads(self.run("log", "--json", "--conversation", name))
