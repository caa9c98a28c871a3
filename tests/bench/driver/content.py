"""What a model might write, made up from a seed."""

import json
import random
import string
from dataclasses import dataclass
from typing import Literal

Object = dict[str, object]
Kind = Literal["text", "thinking", "call"]


def vocabulary(sample: str, words_a_line: int) -> list[str]:
    words = sample.split()
    return [word + " " for word in words] * (words_a_line - 1) + [word + "\n" for word in words]


PROSE = vocabulary(
    "the of and to in is that for with stream turn history commit retry model context partial "
    "signature validate because however, first. “quoted” naïve — 错误 恢复 🙂",
    words_a_line=50,
)
CODE = vocabulary(
    'if (rc != 0) { return NULL; } size_t len = 0; "%s\\n" buf->data[i] #include <stdio.h> '
    "/* note */ static const char *name",
    words_a_line=7,
)
CJK = list("流式回答在提交之前都是暂时的、错误发生后会恢复。履歴は途中で壊れません。대화기록")


def dumps(value: object, colon: str = ":") -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", colon))


@dataclass
class Block:
    kind: Kind
    deltas: list[str]

    def whole(self) -> str:
        return "".join(self.deltas)


class Author:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def token(self, length: int) -> str:
        return "".join(self.random.choices(string.ascii_letters + string.digits, k=length))

    def text(self, length: int, words: list[str] = PROSE) -> str:
        text = ""
        while len(text) < length:
            text += "".join(self.random.choices(words, k=length // 4 + 1))
        return text[:length]

    def arguments(self, length: int) -> Object:
        return {"path": "src/main.c", "content": self.text(length, CODE)}

    def block(self, kind: Kind, length: int, delta_length: int, words: list[str] = PROSE) -> Block:
        """About `length` characters, in deltas of `delta_length` on average."""
        whole = dumps(self.arguments(length)) if kind == "call" else self.text(length, words)
        deltas, at = [], 0
        while at < len(whole):
            step = self.random.randint(1, 2 * delta_length - 1)
            deltas.append(whole[at : at + step])
            at += step
        return Block(kind, deltas)

    def conversation(self, length: int, message_length: int) -> Object:
        """An agent's prompts, thinking, calls, results and answers, as an Anthropic request."""
        messages: list[Object] = []
        part = message_length // 3
        for _ in range(length // (4 * message_length)):
            call_id = "toolu_" + self.token(24)
            thinking: Object = {"type": "thinking", "thinking": "So " + self.text(part)}
            call: Object = {"type": "tool_use", "id": call_id, "name": "write_file"}
            result: Object = {"type": "tool_result", "tool_use_id": call_id}
            contents: list[list[Object]] = [
                [{"type": "text", "text": "Now " + self.text(part)}],
                [
                    thinking | {"signature": self.token(part)},
                    {**call, "input": self.arguments(3 * part)},
                ],
                [result | {"content": self.text(4 * part, CODE)}],
                [{"type": "text", "text": "Done: " + self.text(2 * part)}],
            ]
            messages += [
                {"role": role, "content": content}
                for role, content in zip(["user", "assistant"] * 2, contents, strict=True)
            ]
        return {"model": "bench", "messages": messages}
