"""Writes files as recorders and curl do.

Each YAML scalar comes without the indent of its later lines.
"""

import base64
import gzip
import json
import textwrap
from collections.abc import Callable, Sequence

from support.dialects import Json
from support.rig import Rig
from trials.groups.files.exchanges import SECRET, SENT_HEADERS, Entry


def folded(text: str) -> str:
    return "\n".join(textwrap.wrap(text, 70, break_long_words=False, break_on_hyphens=False))


def double_quoted(body: bytes) -> str:
    return folded('"' + body.decode().encode("unicode_escape").decode().replace('"', '\\"') + '"')


def quoted(body: bytes) -> str:
    return (
        double_quoted(body)
        if b"\n" in body
        else folded("'" + body.decode().replace("'", "''") + "'")
    )


def literal(body: bytes) -> str:
    return "|+\n" + body.decode().removesuffix("\n") if body.endswith(b"\n\n") else quoted(body)


def base64_block(opening: str, body: bytes) -> str:
    return f"{opening}\n{base64.encodebytes(body).decode().rstrip()}"


def member(depth: int, name: str, scalar: str) -> str:
    first, *rest = scalar.split("\n")
    return "\n".join(
        [f"{' ' * depth}{name}: {first}", *(line and f"{' ' * depth}  {line}" for line in rest)]
    )


def header_lines(headers: dict[str, str]) -> list[str]:
    values = {name: f"'{value}'" if value.isdigit() else value for name, value in headers.items()}
    return ["    headers:", *(f"      {name}:\n      - {value}" for name, value in values.items())]


def vcrpy(
    entries: Sequence[Entry], form: str = "", scalar: Callable[[bytes], str] = quoted
) -> bytes:
    lines = ["interactions:"]
    for entry in entries:
        body = gzip.compress(entry.body) if form == "gzip" else entry.body
        lines += [
            "- request:",
            member(4, "body", quoted(entry.sent.encode()) if entry.sent else "null"),
        ]
        lines += [
            *header_lines(SENT_HEADERS),
            f"    method: {entry.method}",
            f"    uri: {entry.url}",
            "  response:",
        ]
        lines += [
            "    body:",
            member(6, "string", base64_block("!!binary |", body) if form else scalar(body)),
        ]
        lines += header_lines(entry.headers("gzip" if form == "gzip" else ""))
        lines += ["    status:", f"      code: {entry.status}", f"      message: {entry.phrase}"]
    return "\n".join([*lines, "version: 1\n"]).encode()


def ruby_vcr(entries: Sequence[Entry], form: str = "") -> bytes:
    lines = ["---", "http_interactions:"]
    for entry in entries:
        lines += [
            "- request:",
            f"    method: {entry.method.lower()}",
            f"    uri: {entry.url}",
            "    body:",
        ]
        lines += ["      encoding: UTF-8", member(6, "string", quoted(entry.sent.encode()))]
        lines += [
            *header_lines(SENT_HEADERS),
            "  response:",
            "    status:",
            f"      code: {entry.status}",
        ]
        lines += [f"      message: {entry.phrase}", *header_lines(entry.headers()), "    body:"]
        lines += [f"      encoding: {'ASCII-8BIT' if form else 'UTF-8'}"]
        if form == "base64":
            lines += [member(6, "base64_string", base64_block("|", entry.body))]
        else:
            lines += [
                member(
                    6,
                    "string",
                    base64_block("!binary |-", entry.body) if form else literal(entry.body),
                )
            ]
        lines += ["  recorded_at: Sat, 02 Jan 2027 10:00:00 GMT"]
    return "\n".join([*lines, "recorded_with: VCR 6.3.1\n"]).encode()


def go_vcr(entries: Sequence[Entry], form: str = "") -> bytes:
    lines = ["---", "version: 2", "interactions:"]
    for number, entry in enumerate(entries):
        body = (
            base64_block("!!binary |", gzip.compress(entry.body)) if form else literal(entry.body)
        )
        lines += [
            f"- id: {number}",
            "  request:",
            "    proto: HTTP/1.1",
            f"    content_length: {len(entry.sent)}",
        ]
        lines += [
            '    host: ""',
            f"    body: '{entry.sent}'",
            *header_lines(SENT_HEADERS),
            f"    url: {entry.url}",
        ]
        lines += [
            f"    method: {entry.method}",
            "  response:",
            "    proto: HTTP/2.0",
            "    content_length: -1",
        ]
        lines += [member(4, "body", body), *header_lines(entry.headers(form))]
        lines += [
            f"    status: {entry.status} {entry.phrase}",
            f"    code: {entry.status}",
            "    duration: 507.5ms",
        ]
    return "\n".join([*lines, ""]).encode()


def har(entries: Sequence[Entry], form: str = "") -> bytes:
    """As a browser saves it: the content is decoded, though the headers still say how it
    travelled.
    """

    def pairs(headers: dict[str, str]) -> list[Json]:
        return [{"name": name.lower(), "value": value} for name, value in headers.items()]

    def saved(entry: Entry) -> Json:
        content = {
            "size": len(entry.body),
            "mimeType": entry.headers()["Content-Type"],
            "text": entry.body.decode(),
        }
        content |= (
            {"text": base64.b64encode(entry.body).decode(), "encoding": "base64"} if form else {}
        )
        request: Json = {"method": entry.method, "url": entry.url, "httpVersion": "HTTP/1.1"}
        request |= {"headers": pairs(SENT_HEADERS)}
        request |= (
            {"postData": {"mimeType": "application/json", "text": entry.sent}} if entry.sent else {}
        )
        headers = entry.headers("gzip") | {"Content-Length": str(len(gzip.compress(entry.body)))}
        response = {
            "status": entry.status,
            "statusText": entry.phrase,
            "headers": pairs(headers),
            "content": content,
        }
        return {
            "startedDateTime": "2027-01-02T10:00:00.000Z",
            "time": 1,
            "request": request,
            "response": response,
        }

    log = {
        "version": "1.2",
        "creator": {"name": "browser", "version": "1"},
        "entries": [*map(saved, entries)],
    }
    return json.dumps({"log": log}, indent=2).encode()


def curl_verbose(entry: Entry, version: str = "HTTP/1.1") -> bytes:
    """What `curl -sNv ... 2>&1` prints."""
    sent = [f"POST {entry.path} {version}", "Host: service.example", f"x-api-key: {SECRET}", ""]
    got = [
        f"{version} {entry.status} ",
        *(f"{name}: {value}" for name, value in entry.headers().items()),
        "",
    ]
    text = "*   Trying 192.0.2.1:443...\n* Connected to service.example (192.0.2.1) port 443 (#0)\n"
    text += "".join(f"> {line}\r\n" for line in sent) + f"}} [{len(entry.sent)} bytes data]\n"
    text += "".join(f"< {line}\r\n" for line in got) + f"{{ [{len(entry.body)} bytes data]\n"
    return text.encode() + entry.body + b"* Connection #0 to host service.example left intact\n"


RECORDERS: dict[str, tuple[str, Callable[[Sequence[Entry], str], bytes]]] = {
    "har": ("session.har", har),
    "vcrpy": ("cassette.yaml", vcrpy),
    "ruby": ("cassette.yml", ruby_vcr),
    "go": ("cassette.yaml", go_vcr),
}


def record(rig: Rig, variant: str, entries: Sequence[Entry]) -> str:
    """Writes a file for a variant such as `vcrpy` or `vcrpy-gzip`."""
    recorder, _, form = variant.partition("-")
    name, write = RECORDERS[recorder]
    return rig.file(name, write(entries, form))


def prefixed(prefix: bytes, body: bytes) -> bytes:
    return b"".join(prefix + line for line in body.splitlines(keepends=True))
