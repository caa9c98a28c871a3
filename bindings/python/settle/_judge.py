"""Judging a captured response."""

import json
from typing import Unpack

from . import _native
from ._content import Bytes
from ._data import Committed, Dialect, Discarded, load
from ._encode import Encoder
from ._errors import UsageError
from ._options import Limits


def judge(
    response: str | Bytes,
    *,
    dialect: Dialect | None = None,
    max_tokens: int | None = None,
    **limits: Unpack[Limits],
) -> Committed | Discarded:
    """Say whether a response would commit, and if not, where it broke. It needs no network.

    `response` is raw HTTP, what `curl -i` saves, or a bare body. By default its dialect is
    detected. `max_tokens` is the limit that its request had.
    """
    if not isinstance(response, str | Bytes):
        raise UsageError("the response must be a str or bytes")
    encoder = Encoder()
    encoder.blob(response)
    request = encoder.finish({"dialect": dialect, "max_tokens": max_tokens, **limits})
    verdict = json.loads(_native.judge(request))
    return (
        load(Committed, verdict) if verdict["outcome"] == "committed" else load(Discarded, verdict)
    )
