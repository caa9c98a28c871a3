"""Credentials reach their own server, and nothing else."""

import json

from support.command import KEY
from support.rig import Reply, Rig
from support.verdicts import expect
from trials.groups.clouds.frames import answer, aws_error
from trials.groups.clouds.mock import Cloud
from trials.groups.clouds.samples import ARN, BEDROCK, KEY_ID, SECRET_KEY, TOKEN, at_bedrock
from trials.kit.rules import in_turn
from trials.registry import trial


@trial(*at_bedrock("keys", "session", "bearer"))
def authentication(rig: Rig, variant: str) -> None:
    """A model that is named by its ARN answers a request signed by AWS's variables, or one with a
    bearer key.
    """
    api, auth = variant.split("/")
    cloud = Cloud(rig, api, in_turn(answer(api, "Hello.")), ARN, auth)
    expect(cloud.commit("Hei på deg ☔")["text"] == "Hello.", "the text was misread")
    expect(SECRET_KEY not in repr(rig.seen), "the secret key itself was sent")


@trial(*BEDROCK)
def credentials_stay_with_their_server(rig: Rig, api: str) -> None:
    """AWS's variables sign for the server in their own variable, and nothing of them reaches
    another `--url`.
    """
    cloud = Cloud(rig, api, in_turn(answer(api, "Hello.")), auth="session")
    cloud.commit("Hello.")
    rig.seen.clear()
    rig.serve(rig.dialect, lambda _: answer(api, "Hello."))
    command = ("send", *cloud.flags, "--url", rig.url, "Hello.")
    rig.run(*command, AWS_BEARER_TOKEN_BEDROCK="dummy-bedrock-key")
    rig.run(*command)
    rig.run(*command, SETTLE_API_KEY=KEY)
    leaked = [
        word
        for word in (KEY_ID, SECRET_KEY, TOKEN, "AWS4-HMAC", "dummy-bedrock-key")
        if word in repr(rig.seen)
    ]
    expect(not leaked, f"another server got {leaked}")
    expect(
        rig.seen and rig.seen[-1].headers.get("authorization") == f"Bearer {KEY}",
        "its own key did not reach it",
    )
    expect(len(cloud.got) == 1 and not cloud.strays, "--url was not obeyed")


@trial("converse/session", "invoke/bearer", "vertex/bearer")
def secrets_are_masked(rig: Rig, variant: str) -> None:
    """A rejection that quotes the token or key fails as `auth` at once, and no output, journal or
    recording has it.
    """
    api, auth = variant.split("/")
    secret = TOKEN if auth == "session" else KEY
    words = f"Denied: '{secret}'."
    google = Reply(
        json.dumps(
            {"error": {"code": 401, "message": words, "status": "UNAUTHENTICATED"}}
        ).encode(),
        401,
    )
    cloud = Cloud(
        rig,
        api,
        in_turn(google if api == "vertex" else aws_error(403, "AccessDenied", words)),
        auth=auth,
    )
    turn = cloud.send("--record", str(rig.home / "recorded"), "Hello.")
    expect(
        turn["outcome"] == "discarded" and turn["error"]["kind"] == "auth",
        f"the fault is {turn.get('error')}",
    )
    expect(
        "Denied" in turn["error"]["message"] and len(cloud.got) == 1,
        f"{len(cloud.got)} requests, {turn['error']}",
    )
    plain = rig.run("send", *cloud.flags, "Hello.")
    places = {"the JSON": json.dumps(turn).encode(), "the output": plain.stdout + plain.stderr}
    places |= {path.name: path.read_bytes() for path in rig.home.rglob("*") if path.is_file()}
    leaks = [
        name
        for name, data in places.items()
        if secret.encode() in data or SECRET_KEY.encode() in data
    ]
    expect(not leaks, f"a secret is in {leaks}")
