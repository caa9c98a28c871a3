"""Time, memory and disk are in proportion."""

import base64
import os
import subprocess

from support.dialects import CHAT
from support.rig import Rig
from support.verdicts import expect
from trials.kit.history import stored_bytes
from trials.kit.hosts import Host
from trials.kit.media import noisy_png
from trials.kit.rules import fine
from trials.registry import trial


def cpu_to_store_results(rig: Rig, count: int) -> float:
    rig.history = str(rig.home / f"history-{count}")
    calls = [
        {"type": "tool_use", "id": f"t{number}", "name": "read", "input": {}}
        for number in range(count)
    ]
    rig.load(
        [{"role": "user", "content": "Read them."}, {"role": "assistant", "content": calls}],
        "anthropic",
    )
    result = rig.file("result.txt", "word " * 20_000)
    flags = [f"--tool-result-file=t{number}={result}" for number in range(count)]
    program = ["timeout", "120", str(rig.settle), "result", "--history", rig.history, *flags]
    with subprocess.Popen(program, env=rig.env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    expect(status == 0 and not rig.log()["open_calls"], f"the {count} results were not all stored")
    return float(usage.ru_utime + usage.ru_stime)


@trial(alone=True)
def storing_results_is_linear(rig: Rig) -> None:
    """Ten times the results of one answer take under twenty-five times the CPU."""
    few, many = cpu_to_store_results(rig, 40), cpu_to_store_results(rig, 400)
    expect(
        many < 25 * max(few, 0.03), f"40 results take {few:.2f} s of CPU, and 400 take {many:.2f} s"
    )


@trial()
def an_open_turn_reserves_little(rig: Rig) -> None:
    """A turn that waits on a history of 300 kB holds under ten times that in address space."""
    rig.serve(CHAT, fine)
    rig.load(
        [{"role": "user", "content": "word " * 2000}, {"role": "assistant", "content": "Noted."}]
        * 30
    )
    size = int(Host(rig).ask("open-turns 100"))
    expect(size < 3_000_000, f"each open turn holds {size // 1000} kB of address space")


@trial()
def an_image_is_stored_once(rig: Rig) -> None:
    """The same image in 20 prompts is sent 20 times, and takes the room of about one."""
    rig.serve(CHAT, fine)
    image = noisy_png(100_000)
    rig.commit("Hello.")
    before = len(stored_bytes(rig))
    for number in range(20):
        rig.commit("--image", rig.file("image.png", image), f"Look {number}.")
    copies = (len(stored_bytes(rig)) - before) / len(image)
    expect(
        rig.seen[-1].raw.count(base64.b64encode(image).decode()) == 20,
        "the last request lacks some of the images",
    )
    expect(copies < 3, f"the store grew by {copies:.1f} times the image")


@trial()
def an_image_goes_with_its_last_user(rig: Rig) -> None:
    """An image that two conversations hold outlives the first delete, and leaves the file with the
    second.
    """
    rig.serve(CHAT, fine)
    image = noisy_png(20_000)
    for name in ("first", "second"):
        rig.commit("--conversation", name, "--image", rig.file("image.png", image), "Look.")
    rig.on_history("delete", "first")
    rig.commit("--conversation", "second", "Again.")
    expect(
        base64.b64encode(image).decode() in rig.seen[-1].raw,
        "the image went with the first conversation",
    )
    samples = [image[at : at + 32] for at in range(1000, 19_000, 1000)]
    expect(
        any(sample in stored_bytes(rig) for sample in samples),
        "the file does not hold the image as bytes",
    )
    rig.on_history("delete", "second")
    expect(
        not any(sample in stored_bytes(rig) for sample in samples), "the image is still in the file"
    )
