"""Times settle's package or an official Python SDK, iterating over one answer to its final message.

usage: sdks.py settle|sdk sync|async DIALECT HISTORY served URL     from a server
       sdks.py settle|sdk sync|async DIALECT HISTORY frames TRACE   from memory, one event a read
"""

import asyncio
import inspect
import json
import re
import sys
import time
from collections.abc import AsyncIterator, Callable
from importlib import import_module
from pathlib import Path
from typing import Any

SAMPLES = 2
PROMPT = "Go on with the next step."
MESSAGES = [{"role": "user", "content": PROMPT}]

reader, flavor, dialect, history, mode, source = sys.argv[1:]
prefix = "Async" if flavor == "async" else ""
url = source if mode == "served" else "http://unused.invalid"


def http_client(library: str) -> Any:
    """None, for the reader's own, unless the answer is to come from memory."""
    if mode == "served":
        return None
    httpx = import_module(library)
    trace = Path(source).read_bytes()
    pieces = re.findall(rb".+?\r?\n\r?\n", trace, re.S)

    async def in_turn() -> AsyncIterator[bytes]:
        for piece in pieces:
            yield piece

    def respond(_: object) -> Any:
        content = in_turn() if prefix else iter(pieces)
        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=content)

    return getattr(httpx, f"{prefix}Client")(transport=httpx.MockTransport(respond))


def make_client(module: str, name: str) -> Any:
    sdk = import_module(module)
    # Some of the SDKs have moved to httpx's successor.
    library = sdk.DefaultHttpxClient.__mro__[2].__module__.partition(".")[0]
    options = {"api_key": "unused", "base_url": url, "http_client": http_client(library)}
    return getattr(sdk, prefix + name)(**options, max_retries=0)


def open_settle() -> tuple[Callable[[], Any], str]:
    chat = getattr(import_module("settle"), f"{prefix}Conversation")(
        history,
        model="bench",
        dialect=dialect,
        base_url=url,
        api_key="unused",
        http_client=http_client("httpx"),
    )
    return lambda: chat.stream(PROMPT), "final_message"


def open_sdk() -> tuple[Callable[[], Any], str | None]:
    """Give what starts a stream, and its method for the final message if it has one."""
    if dialect == "anthropic":
        messages = make_client("anthropic", "Anthropic").messages
        return lambda: messages.stream(
            model="bench", max_tokens=32000, messages=MESSAGES
        ), "get_final_message"
    if dialect == "openai-chat":
        completions = make_client("openai", "OpenAI").chat.completions
        return lambda: completions.stream(model="bench", messages=MESSAGES), "get_final_completion"
    if dialect == "openai-responses":
        responses = make_client("openai", "OpenAI").responses
        return lambda: responses.stream(model="bench", input=PROMPT), "get_final_response"
    options = {
        "base_url": url,
        "httpx_async_client" if prefix else "httpx_client": http_client("httpx"),
    }
    client = import_module("google.genai").Client(api_key="unused", http_options=options)
    owner = client.aio if prefix else client
    return lambda: (client, owner.models.generate_content_stream(model="bench", contents=PROMPT))[
        1
    ], None


async def read(stream: Any, final: str | None) -> object:
    if final is None:
        if inspect.isawaitable(stream):
            return "".join([chunk.text or "" async for chunk in await stream])
        return "".join(chunk.text or "" for chunk in stream)
    if prefix:
        async with stream as events:
            async for _ in events:
                pass
            return await getattr(events, final)()
    with stream as events:
        for _ in events:
            pass
        return getattr(events, final)()


async def main() -> None:
    start_stream, final = open_settle() if reader == "settle" else open_sdk()
    samples = []
    for _ in range(SAMPLES):
        start = time.process_time()
        await read(start_stream(), final)
        samples.append(time.process_time() - start)
    print(json.dumps({"seconds": min(samples)}))


asyncio.run(main())
