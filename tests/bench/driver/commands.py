"""The rows that time the command, and the calls that have no target of their own."""

import re
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from pathlib import Path

from . import python, reading, storing, traces, typescript
from .bench import (
    HERE,
    ROUNDS,
    SETTLE,
    Bench,
    Command,
    Result,
    fastest,
    output,
    program,
    race,
    results,
    serve,
)
from .content import Author, Object, dumps
from .report import Figure, Timing, duration, size, speed

ARCHIVE_BYTES = 10**9
SIZES = (10**4, 10**7)
CALL_BUDGET_MS = 50
TURN_BYTES = 1000
MESSAGE_BYTES = 500
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def settle(*arguments: object) -> Command:
    return program("command", SETTLE, *arguments)


def replay(bench: Bench) -> Iterator[Figure]:
    turns = traces.long_turns(bench).values()
    paths = [trace.path for trace in turns]
    total = sum(trace.size() for trace in turns)
    repeats = -(-ARCHIVE_BYTES // total)
    for command in ("replay", "replay --json"):
        whole, tenth, cat, *each = race(
            settle(*command.split(), *paths * repeats),
            settle(*command.split(), *paths * (repeats // 10)),
            program("command", "cat", *paths * repeats),
            *map(reading.read, turns),
        )
        ours, copying = (total * repeats / result["seconds"] for result in (whole, cat))
        library = total / sum(result["seconds"] for result in each)
        work = f"`settle {command}` on 1 GB"
        peer = f"library {speed(library)}; `cat` {speed(copying)}"
        yield Figure(work, speed(ours), peer, ours / library, least=0.5)
        peak, lesser = whole["peak_bytes"], tenth["peak_bytes"]
        yield Figure("its memory", size(peak), f"a tenth {size(lesser)}", peak / lesser, most=1.1)


class Inputs:
    """One of each kind of input, all of about one length."""

    def __init__(self, bench: Bench, length: int) -> None:
        author = Author(bench.seed)
        self.text = bench.save(author.text(length))
        self.image = bench.save(PNG_SIGNATURE + author.random.randbytes(length))
        self.trace = traces.save(bench, "anthropic", reading.tool_input(author, length)).path
        self.body = bench.save(dumps(author.conversation(length, MESSAGE_BYTES)))
        self.store = storing.filled(bench, 1, length // TURN_BYTES)
        self.crowded_store = storing.filled(bench, length // TURN_BYTES, 1)
        tool: Object = {"description": author.text(1000), "input_schema": {"type": "object"}}
        tools = [tool | {"name": f"tool_{number}"} for number in range(length // 1000)]
        self.tools = bench.save(dumps(tools))


def as_http(body: bytes) -> bytes:
    """A response with one chunk for each event."""
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n"
    chunks = [*re.findall(rb".*?\n\n", body, re.DOTALL), b""]
    return head + b"\r\n" + b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks)


def time_server(trace: Path) -> Result:
    """From its start to the end of its first response."""
    with serve(trace) as server:
        connection = HTTPConnection(server.url.removeprefix("http://"))
        connection.request("POST", "/", "{}")
        connection.getresponse().read()
        connection.close()
        process = Path("/proc", str(server.pid))
        nanoseconds = (process / "schedstat").read_text().split()[0]
        kib = (process / "status").read_text().partition("VmHWM:")[2].split()[0]
    return {"seconds": int(nanoseconds) / 1e9, "peak_bytes": int(kib) * 1024}


def time_signed(url: str, *history: object) -> Result:
    variables = ["AWS_ACCESS_KEY_ID=dummy-id", "AWS_SECRET_ACCESS_KEY=dummy-secret"]
    model = ["--model", "claude", "--cloud", "bedrock", "--region", "eu-north-1"]
    send = settle("send", *history, "--conversation", "signed", *model, "--url", url, "Go on.")
    return results(["env", *variables, f"AWS_ENDPOINT_URL_BEDROCK_RUNTIME={url}", *send])[0]


def time_commands(bench: Bench, inputs: Inputs) -> dict[str, Result]:
    """Run each once. Some need what an earlier one has stored."""
    main, fresh = ["--history", inputs.store], ["--history", bench.new_path()]
    fork = [*main, "--conversation", "fork"]
    model = ["--model", "bench", "--dialect", "anthropic"]
    with serve(storing.usual_answer(bench)) as short, serve(inputs.trace) as long:
        steps: dict[str, Command] = {
            "import": ["import", *fresh, inputs.body],
            "replay --history": ["replay", *fresh, "--prompt", "Write it.", inputs.trace],
            "result": ["result", *fresh, "--tool-result-file", f"call_0={inputs.text}"],
            "export": ["export", *fresh, *model],
            "export --dialect gemini": ["export", *fresh, "--model", "b", "--dialect", "gemini"],
            "delete": ["delete", *fresh, "main"],
            "log": ["log", *main],
            "log --json": ["log", *main, "--json"],
            "list": ["list", "--history", inputs.crowded_store],
            "fork": ["fork", *main, "fork"],
            "send --history": ["send", *fork, *model, "--url", short.url, "Go on."],
            "compact": ["compact", *fork, *model, "--url", short.url],
            "send --json": ["send", "--json", *model, "--url", long.url, "Write it."],
        }
        timed = {name: results(settle(*words))[0] for name, words in steps.items()}
        output([SETTLE, "fork", *main, "signed"])
        timed["send --history --cloud bedrock"] = time_signed(short.url, *main)
    for name in ("fork", "signed"):
        output([SETTLE, "delete", *main, name])
    return timed | {"serve": time_server(inputs.trace)}


def describe_commands(bench: Bench, inputs: Inputs) -> dict[str, str]:
    rounds = [time_commands(bench, inputs) for _ in range(ROUNDS)]
    best = {name: fastest(*(timed[name] for timed in rounds)) for name in rounds[0]}
    return {
        f"settle {name}": f"{duration(result['seconds'])}, {size(result['peak_bytes'])}"
        for name, result in best.items()
    }


def describe_calls(bench: Bench, inputs: Inputs) -> dict[str, str]:
    response = bench.save(as_http(inputs.trace.read_bytes()))
    files = [inputs.text, inputs.tools, inputs.image, inputs.trace, response, inputs.body]
    timed = results(program("calls", CALL_BUDGET_MS, inputs.store, *files))
    return {name: duration(seconds) for line in timed for name, seconds in line.items()}


def describe_package(bench: Bench, inputs: Inputs, title: str, script: Command) -> dict[str, str]:
    files = [inputs.text, inputs.image, inputs.trace, inputs.body]
    with serve(storing.usual_answer(bench)) as short, serve(inputs.trace) as long:
        (timed,) = results([*script, bench.new_path(), short.url, long.url, *files])
    return {f"{title}: {name}": duration(seconds) for name, seconds in timed.items()}


def describe_python(bench: Bench, inputs: Inputs) -> dict[str, str]:
    python.build_package()
    script: Command = [python.PREFIX / "bin" / "python", HERE / "programs" / "package.py"]
    return describe_package(bench, inputs, "Python", script)


def describe_node(bench: Bench, inputs: Inputs) -> dict[str, str]:
    typescript.build_package()
    return describe_package(bench, inputs, "Node", ["node", HERE / "programs" / "package.mjs"])


def at_both_sizes(
    bench: Bench, describe: Callable[[Bench, Inputs], dict[str, str]]
) -> Iterator[Timing]:
    small, large = (describe(bench, Inputs(bench, length)) for length in SIZES)
    for name in small:
        yield Timing(name, small[name], large[name])


def commands(bench: Bench) -> Iterator[Timing]:
    return at_both_sizes(bench, describe_commands)


def calls(bench: Bench) -> Iterator[Timing]:
    return at_both_sizes(bench, describe_calls)


def python_calls(bench: Bench) -> Iterator[Timing]:
    return at_both_sizes(bench, describe_python)


def typescript_calls(bench: Bench) -> Iterator[Timing]:
    return at_both_sizes(bench, describe_node)
