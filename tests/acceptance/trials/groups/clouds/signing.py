"""Checks AWS's signature of a request."""

import hashlib
import hmac
import re
from collections.abc import Sequence
from datetime import datetime, timezone
from urllib.parse import quote

from support.rig import Request
from trials.groups.clouds.bodies import require
from trials.groups.clouds.samples import KEY_ID, REGION, SECRET_KEY


def sigv4(request: Request, names: Sequence[str], scope: str, secret: str) -> str:
    path, _, query = request.path.partition("?")
    lines = [f"{name}:{' '.join(request.headers[name].split())}" for name in names]
    digest = hashlib.sha256(request.raw.encode()).hexdigest()
    query = "&".join(sorted(query.split("&")))
    canonical = "\n".join(["POST", quote(path), query, *lines, "", ";".join(names), digest])
    text = [
        "AWS4-HMAC-SHA256",
        request.headers["x-amz-date"],
        scope,
        hashlib.sha256(canonical.encode()).hexdigest(),
    ]
    key = f"AWS4{secret}".encode()
    for part in (*scope.split("/"), "\n".join(text)):
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


def check_signature(request: Request, token: str) -> None:
    def holds(condition: object, message: str) -> None:
        require(condition, message, 403, "InvalidSignature")

    form = (
        r"AWS4-HMAC-SHA256 Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), "
        r"?Signature=([0-9a-f]{64})"
    )
    found = re.fullmatch(form, request.headers.get("authorization", ""))
    holds(found and found[1] == KEY_ID, "The request is not signed with a known key.")
    assert found
    scope, names, time = found[2], found[3].split(";"), request.headers.get("x-amz-date", "")
    holds(re.fullmatch(r"\d{8}T\d{6}Z", time), "The request has no x-amz-date.")
    holds(
        abs(datetime.now(timezone.utc) - datetime.fromisoformat(time)).total_seconds() < 300,
        "Signature expired.",
    )
    holds(
        scope == f"{time[:8]}/{REGION}/bedrock/aws4_request",
        f"Credential has the wrong scope: {scope}",
    )
    holds(
        request.headers.get("x-amz-security-token") == (token or None),
        "The security token is invalid.",
    )
    needed = {"host", "x-amz-date"} | ({"x-amz-security-token"} if token else set())
    holds(
        names == sorted(names) and needed <= {*names} <= {*request.headers},
        f"Wrong headers are signed: {names}",
    )
    holds(
        found[4] == sigv4(request, names, scope, SECRET_KEY),
        "The request signature does not match.",
    )
