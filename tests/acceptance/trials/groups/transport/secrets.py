"""No secret reaches an output, a capture or the store."""

import socketserver
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from support.dialects import CHAT
from support.rig import Reply, Request, Rig, Rule, Run
from support.server import running
from support.verdicts import expect
from trials.kit.rules import fine
from trials.kit.wire import chat, error
from trials.registry import trial

SECRET = "notRealSecret0123456789"


@dataclass(frozen=True)
class Leak:
    """A way to give settle the secret. `{server}` stands for the trial's own host and port."""

    url: str = "http://{server}"
    flags: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    echo: Rule | None = None  # else the secret need not reach the server


def echo_headers(request: Request) -> Reply:
    return error(401, f"Rejected: {dict(request.headers)}")


LEAKS = {
    "key-in-an-error": Leak(env={"SETTLE_API_KEY": SECRET}, echo=echo_headers),
    "key-as-a-stop-reason": Leak(
        env={"SETTLE_API_KEY": SECRET},
        echo=lambda request: chat([{"content": "x"}], request.headers["authorization"]),
    ),
    "query-as-sent": Leak(
        f"http://{{server}}?key={SECRET}", echo=lambda request: error(401, f"Bad {request.path}")
    ),
    "query-decoded": Leak(
        f"http://{{server}}?key={SECRET}%2B%3D",
        echo=lambda request: error(
            401, f"Bad key {parse_qs(urlsplit(request.path).query)['key'][0]}"
        ),
    ),
    "token-header": Leak(flags=["--header", f"X-Auth-Token: {SECRET}"], echo=echo_headers),
    "first-of-two-cookies": Leak(
        flags=["--header", f"Cookie: id={SECRET}; theme=dark"],
        echo=lambda request: error(401, f"Expired: {request.headers['cookie'].split(';')[0]}"),
    ),
    "password-in-the-url": Leak(f"http://me:{SECRET}@{{server}}"),
    "proxy-password": Leak(env={"http_proxy": f"http://me:{SECRET}@{{server}}"}),
    "proxy-password-with-a-hash": Leak(env={"http_proxy": f"http://me:{SECRET}#1@{{server}}"}),
    "proxy-password-with-a-slash": Leak(env={"http_proxy": f"http://me:{SECRET}/1@{{server}}"}),
    "proxy-of-an-unknown-scheme": Leak(env={"http_proxy": f"socks6://me:{SECRET}@{{server}}"}),
}


def expect_no_secret(rig: Rig, runs: Sequence[Run]) -> None:
    contents = {
        "stdout": b"".join(run.stdout for run in runs),
        "stderr": b"".join(run.stderr for run in runs),
    }
    for path in filter(lambda path: path.is_file(), rig.home.rglob("*")):
        contents[str(path.relative_to(rig.home))] = path.name.encode() + path.read_bytes()
    found = [place for place, content in contents.items() if SECRET.encode() in content]
    expect(not found, f"the secret is in {found}")


def expect_kept(rig: Rig, leak: Leak, forms: Sequence[Sequence[str]] = ((), ("--json",))) -> None:
    """Sends a turn that fails, once for each form of output, and looks for the secret
    everywhere.
    """
    rig.serve(CHAT, leak.echo or echo_headers)
    server = urlsplit(rig.url).netloc
    rig.url = leak.url.format(server=server)
    env = {name: value.format(server=server) for name, value in leak.env.items()}
    flags = [
        *rig.flags(),
        "--record",
        "captures",
        *(flag.format(server=server) for flag in leak.flags),
    ]
    runs = [rig.run("send", *flags, *form, "Hello.", stdin=b"", **env) for form in forms]
    expect(
        all(run.returncode in (1, 2) for run in runs),
        f"the turns ended with {[run.returncode for run in runs]}",
    )
    has_arrived = any(SECRET in f"{request.path} {request.headers}" for request in rig.seen)
    expect(has_arrived or not leak.echo, "the server never got the secret")
    expect_no_secret(rig, [*runs, rig.run("log", "--json", "--history", rig.history)])


@trial(*LEAKS)
def a_secret_is_kept(rig: Rig, way: str) -> None:
    """The secret is in no output, journal or capture of a turn that fails."""
    expect_kept(rig, LEAKS[way])


@trial()
def a_libpq_keyword_string_makes_no_file(rig: Rig) -> None:
    """`--history "host=...

    password=..."` makes no file of that name, and the password is not printed.
    """
    rig.serve(CHAT, fine)
    closer = socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler)
    port = rig.enter_context(running(closer))
    rig.history = f"host=127.0.0.1 port={port} user=me password={SECRET}"
    done = rig.run("send", *rig.flags(), "Hello.")
    expect(not any(rig.home.iterdir()), "a file was made")
    expect(done.returncode == 2, f"the command ended with {done.returncode}")
    expect_no_secret(rig, [done])
