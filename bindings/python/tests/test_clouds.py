from pathlib import Path

import pytest
from provider import Reply

import settle

SEEDS = Path(__file__).parents[3] / "fuzz" / "seeds" / "eventstream"
AWS = {"access_key_id": "AKIDDUMMY", "secret_access_key": "dummy", "session_token": "dummy-token"}


class NotSentError(Exception):
    pass


def as_built(open_chat, **options):
    def stop(request):
        raise NotSentError(request)

    with pytest.raises(NotSentError) as caught:
        open_chat(base_url=None, hooks={"request": stop}, **options).send("Hi")
    return caught.value.args[0]


def test_vertex_has_its_project_and_a_fresh_token(open_chat):
    place = {"cloud": "vertex", "region": "europe-west1", "project": "mine"}
    request = as_built(open_chat, api_key=lambda: "dummy-fresh", **place)
    assert "/projects/mine/locations/europe-west1/" in request.url
    assert "Bearer dummy-fresh" in request.headers.values()


def test_bedrock_has_its_own_dialect(open_chat):
    more = {"dialect": "bedrock", "model": "amazon.nova-pro-v1:0", "region": "eu-north-1"}
    request = as_built(open_chat, **more)
    assert request.url.startswith("https://bedrock-runtime.eu-north-1.amazonaws.com/model/")
    assert request.url.endswith("/converse-stream")


@pytest.mark.parametrize("credentials", [AWS, lambda: AWS])
def test_signs_for_bedrock(open_chat, server, credentials):
    more = {"cloud": "bedrock", "region": "eu-north-1", "model": "anthropic.claude-test-v1:0"}
    with pytest.raises(settle.AuthError):
        open_chat(api_key=None, aws_credentials=credentials, **more).send("Hi")
    (request,) = server.requests
    assert request.headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIDDUMMY/")
    assert request.headers["x-amz-security-token"] == "dummy-token"
    assert "claude-test-v1%3A0/" in request.path


def test_reads_bedrocks_frames(open_chat, server):
    headers = {"content-type": "application/vnd.amazon.eventstream"}
    server.script(Reply([(SEEDS / "converse.bin").read_bytes()], headers=headers))
    message = open_chat(dialect="bedrock", model="amazon.nova-pro-v1:0").send("Hi")
    assert (message.dialect, message.text) == ("bedrock", "I look.")
    assert [call.name for call in message.tool_calls] == ["look", "look"]
