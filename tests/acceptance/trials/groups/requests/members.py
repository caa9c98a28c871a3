"""Single members of a request, and the caller's parameters."""

from support.dialects import ANTHROPIC, CHAT, GEMINI, RESPONSES
from support.rig import Rig
from support.verdicts import expect
from trials.kit.history import export
from trials.kit.strict.provider import MODELS, Provider
from trials.registry import trial


@trial()
def every_responses_item_has_a_type(rig: Rig) -> None:
    """Messages have "type": "message", without which Azure's project endpoints reject them."""
    Provider(rig, CHAT).commit("--system", "Be brief.", "One.")
    provider = Provider(rig, RESPONSES)
    provider.commit("Two.")
    provider.commit("Three.")
    untyped = [item for item in provider.requests[-1].body["input"] if "type" not in item]
    expect(not untyped, f"items without a type: {untyped}")


def complaint(rig: Rig, dialect: str, param: str) -> str:
    """What the command says of a parameter that it must reject, with NAME for its name."""
    done = rig.run(
        "export", "--dialect", dialect, "--model", MODELS[dialect], "--param", param, "Hello"
    )
    name, said = param.partition("=")[0], done.stderr.decode()
    expect(
        done.returncode == 2 and name in said, f"--param {param}: exit {done.returncode}, {said!r}"
    )
    return said.replace(name, "NAME")


@trial("max_tokens=100", "messages=[]")
def a_reserved_param_is_not_called_bad_json(rig: Rig, param: str) -> None:
    """A parameter that is settle's to set gets another complaint than one that is not JSON."""
    said = complaint(rig, ANTHROPIC, param)
    expect(
        said != complaint(rig, ANTHROPIC, "temperature=hot"),
        f"--param {param} is JSON, but: {said}",
    )


@trial()
def a_param_is_one_value(rig: Rig) -> None:
    """A value with a second member after it is rejected."""
    complaint(rig, ANTHROPIC, 'top_k=1,"top_p":0.5')


@trial()
def a_param_is_judged_by_its_own_dialect(rig: Rig) -> None:
    """A member that only other dialects reserve is sent."""
    body = export(rig, "--model", MODELS[GEMINI], "--param", 'model="models/tuned"', "Hello")
    expect(body.get("model") == "models/tuned", "the parameter was not sent")
