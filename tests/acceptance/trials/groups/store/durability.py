"""A reported commit stays, whatever the host does to the files."""

import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from support.dialects import CHAT
from support.rig import Rig
from support.verdicts import expect
from trials.kit.history import names, prompts
from trials.kit.hosts import Host, slow_syncs
from trials.kit.rules import fine
from trials.registry import trial


def wait_until(condition: Callable[[], object], reason: str, seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        expect(time.monotonic() < deadline, reason)
        time.sleep(0.01)


def expect_stored(rig: Rig, conversation: str, reported: Iterable[str]) -> None:
    stored = prompts(rig, conversation) if conversation in names(rig) else []
    lost = [prompt for prompt in reported if prompt not in stored]
    expect(not lost, f"reported commits are lost from '{conversation}': {lost}")


def interleave(
    rig: Rig, host: Host, deed: str, may_reject: bool = False
) -> tuple[list[str], list[str]]:
    """The host and other processes take turns around the deed.

    Gives the prompts that each was told were committed.
    """
    host.commit("host 0")
    host.ask(deed)
    hosts, others = ["host 0"], []
    for number in (1, 2, 3):
        rig.commit("--conversation", "other", f"other {number}")
        others.append(f"other {number}")
        if host.ask(f"turn host {number}") == "stored":
            hosts.append(f"host {number}")
    expect(
        may_reject or len(hosts) == 4,
        f"after {deed}, only {len(hosts) - 1} of the host's 3 turns committed",
    )
    return hosts, others


@trial("read-file", "read-all-files", "second-sqlite", "daemon", "close-in-child")
def commits_outlive_a_killed_host(rig: Rig, deed: str) -> None:
    """Whatever the host did to the files, each reported commit is there after kill -9; a daemon may
    be rejected.
    """
    rig.serve(CHAT, fine)
    host = Host(rig)
    hosts, others = interleave(rig, host, deed, may_reject=deed == "daemon")
    host.kill()
    expect_stored(rig, "main", hosts)
    expect_stored(rig, "other", others)


@trial("read-all-files", "second-sqlite")
def commits_outlive_a_host_that_closes(rig: Rig, deed: str) -> None:
    """The host's clean close overwrites nothing that other processes committed meanwhile."""
    rig.serve(CHAT, fine)
    host = Host(rig)
    hosts, others = interleave(rig, host, deed)
    host.close()
    expect_stored(rig, "main", hosts)
    expect_stored(rig, "other", others)


@trial()
def commits_outlive_a_read_during_the_sync(rig: Rig) -> None:
    """A thread of the host reads the files while its commit syncs and another process writes; all
    commits stay.
    """
    rig.serve(CHAT, fine)
    env, syncs = slow_syncs(rig, 2000)
    host = Host(rig, **env)
    host.commit("host 0")
    host.ask("keep-reading")
    syncs.touch()
    host.tell("turn host 1")
    wait_until(syncs.read_text, "the commit made no sync")
    syncs.unlink()
    rig.commit("--conversation", "other", "other 1")
    expect(host.hear() == "stored", "the host's turn did not commit")
    host.commit("host 2")
    host.kill()
    expect_stored(rig, "main", ["host 0", "host 1", "host 2"])
    expect_stored(rig, "other", ["other 1"])


@trial("file-deleted", "file-replaced", "log-deleted", "log-replaced")
def a_write_to_a_lost_file_fails(rig: Rig, loss: str) -> None:
    """Once the file or its log is deleted or replaced, the host's next turn is not reported as
    committed.
    """
    rig.serve(CHAT, fine)
    host = Host(rig)
    host.commit("before")
    path = Path(rig.history + ("-wal" if loss.startswith("log") else ""))
    if loss.endswith("deleted"):
        path.unlink()
    else:
        Path(shutil.copy(path, rig.home / "copy")).replace(path)
    expect(host.ask("turn after") == "rejected", "a commit was reported into a file that is gone")
