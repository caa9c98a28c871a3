"""A strict server of one cloud's API."""

import re
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import unquote

from support.command import KEY
from support.dialects import Json
from support.rig import Reply, Request, Rig, Rule, committed, turn_of
from support.server import running
from support.verdicts import expect
from trials.groups.clouds.bodies import (
    Rejection,
    check_claude,
    check_converse,
    check_messages,
    claude_as_converse,
    require,
)
from trials.groups.clouds.frames import aws_error
from trials.groups.clouds.samples import (
    BEDROCK,
    CLAUDE,
    KEY_ID,
    NOVA,
    REGION,
    SECRET_KEY,
    TOKEN,
    VERTEX_BASE,
    VERTEX_CLAUDE,
)
from trials.groups.clouds.signing import check_signature
from trials.kit import wire


def fence(rig: Rig) -> list[bytes]:
    """Makes a dead end on loopback the proxy for all other hosts, and gives the first line of what
    it got.
    """
    asked: list[bytes] = []

    class DeadEnd(StreamRequestHandler):
        def handle(self) -> None:
            asked.append(self.rfile.readline().strip())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n")

    port = rig.enter_context(running(ThreadingTCPServer(("127.0.0.1", 0), DeadEnd)))
    rig.env |= dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), f"http://127.0.0.1:{port}")
    rig.env["no_proxy"] = "127.0.0.1"
    return asked


class Cloud:
    """A server of one API. `auth` is `keys`, `session` (keys and a token) or `bearer`, which Vertex
    always has.

    `rule` answers the requests that are sound. `got` has their bodies as Converse spells them, and
    `models` their models; `rejected` says what was wrong with the others.
    """

    def __init__(self, rig: Rig, api: str, rule: Rule, model: str = "", auth: str = "keys") -> None:
        self.rig, self.api, self.rule = rig, api, rule
        self.model = model or (VERTEX_CLAUDE if api == "vertex" else CLAUDE)
        self.auth = "bearer" if api == "vertex" else auth
        self.got: list[Json] = []
        self.models: list[str] = []
        self.rejected: list[str] = []
        self.strays = fence(rig)
        rig.serve("bedrock" if api == "converse" else "anthropic", self.handle, self.model)
        self.flags = ["--dialect", rig.dialect, "--model", self.model, "--history", rig.history]
        self.flags += ["--backoff-base", "0.01"]
        self.flags += (
            [] if api == "converse" else ["--cloud", "vertex" if api == "vertex" else "bedrock"]
        )
        if self.auth == "bearer":
            self.flags += ["--url", rig.url + (VERTEX_BASE if api == "vertex" else "")]
        else:
            del rig.env["SETTLE_API_KEY"]
            rig.env |= {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}
            rig.env |= {"AWS_SESSION_TOKEN": TOKEN} if auth == "session" else {}
            rig.env["AWS_ENDPOINT_URL_BEDROCK_RUNTIME"] = rig.url
        self.flags += ["--region", REGION] if api in BEDROCK else []

    def admit(self, request: Request) -> None:
        routes = {
            "converse": "/model/([^/]+)/converse-stream",
            "invoke": "/model/([^/]+)/invoke-with-response-stream",
            "vertex": f"{VERTEX_BASE}/models/([^/]+):streamRawPredict",
        }
        route = re.fullmatch(routes[self.api], request.path.partition("?")[0])
        require(route, f"Nothing is at {request.path}.", 404, "UnknownOperation")
        assert route
        model = unquote(route[1])
        require(model in (self.model, NOVA), f"The provided model identifier is invalid: {model}")
        if self.auth == "bearer":
            is_known = request.headers.get("authorization") == f"Bearer {KEY}"
            require(is_known, "The bearer key is missing or invalid.", 403, "AccessDenied")
        else:
            check_signature(request, TOKEN if self.auth == "session" else "")
        require(
            request.headers.get("content-type", "").startswith("application/json"),
            "Invalid content-type.",
        )
        if self.api == "converse":
            check_converse(request.body, model)
        else:
            check_claude(request.body, self.api)
        body = request.body if self.api == "converse" else claude_as_converse(request.body)
        check_messages(body, model)
        self.got.append(body)
        self.models.append(model)

    def handle(self, request: Request) -> Reply:
        try:
            self.admit(request)
        except (LookupError, TypeError, ValueError, AttributeError) as problem:
            rejection = Rejection(f"Malformed input request: {problem!r}")
        except Rejection as problem:
            rejection = problem
        else:
            return self.rule(request)
        self.rejected.append(str(rejection))
        if self.api == "vertex":
            return wire.error(rejection.status, str(rejection))
        return aws_error(rejection.status, rejection.name, str(rejection))

    def send(self, *arguments: str, verb: str = "send") -> Json:
        """The turn's JSON. Each request must be sound the first time."""
        done = self.rig.run(verb, "--json", *self.flags, *arguments)
        expect(not self.strays, f"a request went elsewhere: {self.strays[:1]}")
        turn = turn_of(done)
        expect(not self.rejected, f"the server rejected a request: {self.rejected[:1]}")
        return turn

    def commit(self, *arguments: str, verb: str = "send") -> Json:
        return committed(self.send(*arguments, verb=verb))
