import gzip
import json
import pickle
import socket
import ssl
import subprocess
import time
from dataclasses import dataclass

import httpx
import pydantic
import pytest
from provider import CUT, PNG, STALL, Reply, answer, broken, error, events, silence

import settle


def test_streams_and_commits(open_chat, server, stored):
    server.script(answer("naïve 🙂"))
    with open_chat().stream("Hi") as turn:
        seen = list(turn)
    assert [each.type for each in seen] == ["request", "start", "text", "text", "end", "commit"]
    assert seen[2:4] == [settle.TextEvent(1, "naï"), settle.TextEvent(1, "ve 🙂")]
    assert (turn.message.text, turn.message.stop) == ("naïve 🙂", "end")
    assert (turn.message.usage.input, turn.message.usage.output) == (10, 5)
    assert stored() == ["Hi", "naïve 🙂"]


@pytest.mark.parametrize(
    ("fault", "kind"),
    [(broken("lost", CUT), "cut"), (broken("lost", STALL), "stall"), (silence(), "stall")],
)
def test_retracts_and_recovers(open_chat, server, stored, fault, kind):
    server.script(fault, answer("kept"))
    chat = open_chat(stall_timeout=0.5)
    seen = []
    assert chat.send("Hi", on_event=seen.append).text == "kept"
    assert [each.text for each in seen if each.type == "retract"] == ["lo"] * bool(fault.status)
    assert [each.error.kind for each in seen if each.type == "decision"] == [kind]
    assert [each.is_kept for each in chat.attempts()] == [False, True]
    assert stored() == ["Hi", "kept"]


def test_a_slow_reader_is_no_stall(open_chat, server):
    first, *rest = events("slowly")
    server.script(Reply([first, *rest[:2], lambda: time.sleep(0.1), *rest[2:]]))
    with open_chat(stall_timeout=0.5, max_requests=1).stream("Hi") as turn:
        for each in turn:
            if each.type == "start":
                time.sleep(0.7)
    assert turn.message.text == "slowly"


def test_a_turn_times_out(open_chat, server):
    server.script(broken("lost", STALL))
    with pytest.raises(settle.TimeoutError) as caught:
        open_chat(turn_timeout=0.5).send("Hi")
    assert caught.value.kind == "deadline"


def test_keeps_its_connection(open_chat, server):
    server.script(answer("one"), answer("two"))
    chat = open_chat()
    assert [chat.send("Hi").text, chat.send("Hi").text] == ["one", "two"]
    assert server.requests[0].port == server.requests[1].port


@pytest.mark.parametrize(
    ("status", "code", "cls"),
    [
        (401, "authentication_error", settle.AuthError),
        (429, "rate_limit_error", settle.RateLimitError),
        (529, "overloaded_error", settle.ServerError),
        (400, "invalid_request_error", settle.BadRequestError),
    ],
)
def test_errors_are_typed(open_chat, server, options, status, code, cls):
    server.otherwise = error(status, code, f"No, {options['api_key']}.")
    with pytest.raises(cls) as caught, open_chat(max_backoffs=1).stream("Hi") as turn:
        list(turn)
    raised = pickle.loads(pickle.dumps(caught.value))
    assert (raised.status, raised.code, raised.request_id) == (status, code, "req_1")
    assert len(raised.attempts) == len(server.requests)
    assert str(raised).startswith("No, ")
    assert options["api_key"] not in repr((raised, vars(raised)))
    with pytest.raises(cls):
        _ = turn.message


def test_no_connection(open_chat):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        chat = open_chat(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}", max_backoffs=0)
        with pytest.raises(settle.NetworkError) as caught:
            chat.send("Hi")
    assert caught.value.kind == "connect"
    assert isinstance(caught.value.__cause__, httpx.ConnectError)


def test_checks_certificates_and_ends_a_stall_over_tls(open_chat, server, monkeypatch, tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext"
    subprocess.run([*make.split(), "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain("cert", "key")
    more = {"base_url": server.url.replace("http", "https"), "stall_timeout": 1}
    with pytest.raises(settle.NetworkError) as caught:
        open_chat(**more).send("Hi")
    assert caught.value.kind == "certificate"

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    server.script(broken("lost", STALL), answer("kept"))
    message = open_chat(**more).send("Hi")
    assert (message.attempts[0].error.kind, message.text) == ("stall", "kept")


def test_never_follows_a_redirect(open_chat, server):
    server.script(Reply([], 307, {"location": f"{server.url}/elsewhere"}))
    with pytest.raises(settle.FaultError):
        open_chat(max_requests=1).send("Hi")
    assert len(server.requests) == 1


def test_undoes_compression(open_chat, server):
    body = gzip.compress(b"".join(events("packed")))
    server.script(Reply([body], headers={"content-encoding": "gzip"}))
    assert open_chat().send("Hi").text == "packed"


def test_takes_the_callers_client(open_chat, flavor, server):
    def respond(request):
        if request.headers["x-mine"] == "yes" and b"Boom" not in request.content:
            return httpx.Response(200, content=b"".join(events("mocked")))
        raise LookupError("the mock's own")

    cls = httpx.Client if flavor == "sync" else httpx.AsyncClient
    client = cls(transport=httpx.MockTransport(respond), headers={"x-mine": "yes"})
    chat = open_chat(http_client=client)
    assert chat.send("Hi").text == "mocked"
    with pytest.raises(LookupError):
        chat.send("Boom")
    chat.close()
    assert not client.is_closed
    assert not server.requests


def test_takes_key_and_url_from_the_environment(open_chat, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-from-environment")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    seen = []

    def refuse(request):
        seen.append(request)
        raise LookupError

    with pytest.raises(LookupError):
        open_chat(api_key=None, base_url=None, hooks={"request": refuse}).send("Hi")
    assert seen[0].url == f"{server.url}/v1/messages"
    assert seen[0].headers["x-api-key"] == "dummy-from-environment"
    assert "dummy" not in repr(seen[0])


def test_options_reach_the_request(open_chat, server):
    server.script(answer("ok"))
    chat = open_chat(system="Be brief.", extra_headers={"x-a": "é"}, extra_body={"top_k": 3})
    picture = settle.Media.url("https://example.com/a.png")
    prompt = ["Look \udcff", PNG, picture]
    turn = {"model": "claude-other", "extra_body": {"top_p": 0.5}, "note": "Noted."}
    exported = chat.export(prompt, **turn)
    chat.send(prompt, **turn)
    (request,) = server.requests
    assert request.body == exported
    assert (exported["model"], exported["top_k"], exported["top_p"]) == ("claude-other", 3, 0.5)
    assert request.headers["x-a"].encode("latin-1") == "é".encode()
    *_, text, first, second = exported["messages"][-1]["content"]
    assert text["text"] == "Look \ufffd"
    assert (first["source"]["type"], second["source"]["type"]) == ("base64", "url")
    assert "Noted." in json.dumps(exported)


def test_falls_back(open_chat, server):
    server.script(error(404, "not_found_error", "model: claude-test"), answer("second"))
    message = open_chat(fallbacks=["claude-spare"]).send("Hi")
    assert [each.model for each in message.attempts] == ["claude-test", "claude-spare"]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"max_token": 5}, "max_token"),
        ({"max_tokens": "many"}, "max_tokens"),
        ({"effort": "most"}, "effort"),
        ({"stall_timeout": float("nan")}, "JSON"),
        ({"extra_body": {"a": {1}}}, "set"),
        ({"extra_headers": {"a": "b\r\nc: d"}}, "header"),
        ({"fallbacks": "claude"}, "fallbacks"),
        ({"hooks": {"validat": print}}, "hooks"),
        ({"hooks": {"validate": 3}}, "hooks"),
        ({"http_client": object()}, "http_client"),
        ({"conversation": "a\0b"}, "name"),
        ({"history": 3}, "history"),
        ({"schema": 3}, "Schema"),
    ],
)
def test_names_a_bad_option(open_chat, given, words):
    with pytest.raises(settle.UsageError, match=words):
        open_chat(**given)


@pytest.mark.parametrize("prompt", ["", " ", [], 3, [["a"]], {"role": "user"}, b"\0\1\xff", None])
def test_refuses_a_bad_prompt(open_chat, server, prompt):
    with pytest.raises(settle.UsageError):
        open_chat().send(prompt)
    assert not server.requests


def test_previews_a_call(open_chat, server):
    server.script(broken(("a", "write", {"n": 1, "text": "abcdefghijklmnopqrstuvwxyz"}), STALL))
    with open_chat().stream("Hi") as turn:
        delta = next(each for each in turn if each.type == "input")
        preview = turn.preview(delta.block)
    assert preview == settle.Preview(members={"n": 1}, pointer="/text", text="abcde")
    assert turn.preview(delta.block) is None


def test_parses_by_a_schema(open_chat, server):
    @dataclass
    class City:
        name: str

    server.script(answer('{"name": 3}'), answer('{"name": "Oslo"}'), answer('{"a": 1}'))
    chat = open_chat()
    assert chat.send("Hi", schema=City).parsed == City("Oslo")
    assert chat.send("Hi", schema={"type": "object"}).parsed == {"a": 1}


def test_a_models_own_validator_has_the_answer_corrected(open_chat, server):
    class Even(pydantic.BaseModel):
        n: int

        @pydantic.field_validator("n")
        def check(cls, n):
            assert n % 2 == 0, "it must be even"
            return n

    server.script(answer('{"n": 1}'), answer('{"n": 2}'))
    assert open_chat(schema=Even).send("Hi").parsed == Even(n=2)
    assert "it must be even" in json.dumps(server.requests[1].body)


def test_judges_a_response():
    body = b"".join(events("whole"))
    assert settle.judge(body).text == "whole"
    verdict = settle.judge(body[:400].decode())
    assert (verdict.outcome, verdict.error.kind) == ("discarded", "cut")
    assert verdict.decision.kind == "backoff"
    assert settle.judge(body, max_content_bytes=2).error.kind == "too_large"
    assert settle.judge(b"HTTP/2 200\n\n" + body).text == "whole"


def test_judges_no_archive_and_no_row_of_responses():
    verdict = settle.judge('{"log": {"entries": [{"request": "secret"}]}}')
    assert (verdict.error.kind, verdict.decision.kind) == ("wrong_format", "fail")
    assert "secret" not in verdict.error.message
    body = b"".join(events("whole"))
    with pytest.raises(settle.UsageError, match=f"second response begins at byte {len(body)}"):
        settle.judge(body + body[:400])
