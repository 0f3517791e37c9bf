"""The command as a real process: ended by a signal, short of space, or in a partial clone."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from skill_studio.sources import repository
from skill_studio.sources.processes import git as local_git

STUDIO = [sys.executable, "-m", "skill_studio"]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


def soon(test):
    deadline = time.monotonic() + 20
    while not test():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize(
    "words", ["install --demo file:///nowhere --yes", "list --nested", "list --connect slow"]
)
def test_no_child_and_no_scratch_folder_outlives_it(machine, words, ending):
    started = machine.root / "started"
    slow = machine.write("bin/git", f"#!/bin/sh\nsleep 60 &\ntouch {started}\nwait\n")
    slow.chmod(0o755)
    machine.write("project/.git/HEAD")
    machine.write("project/apps/file")
    machine.write("project/.mcp.json", {"mcpServers": {"slow": {"command": str(slow)}}})
    scratch = machine.root / "tmp"
    scratch.mkdir()
    env = os.environ | {"TMPDIR": str(scratch), "PATH": f"{slow.parent}:{os.environ['PATH']}"}
    with subprocess.Popen([*STUDIO, *words.split()], cwd=machine.cwd, env=env) as studio:
        soon(started.exists)
        children = psutil.Process(studio.pid).children(recursive=True)
        studio.send_signal(signal.Signals[ending])
    assert studio.returncode == -signal.Signals[ending]
    assert len(children) >= 2
    soon(lambda: all(map(has_ended, children)))
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", ["list --json", "render big", "completion bash"])
def test_output_to_a_full_disk_is_one_sentence(machine, words, unbuffered):
    machine.skill("big", body="line\n" * 50_000)
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*STUDIO, *words.split()], cwd=machine.cwd, env=env, stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1
    assert done.stderr.count(b"\n") == 1
    assert done.stderr.endswith(b"No space left on device.\n")


def test_a_demo_that_cannot_be_written_is_one_sentence():
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh"]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([*limited, *STUDIO, "list", "--demo"], env=env, capture_output=True)
    assert done.returncode == 1
    assert done.stderr.startswith(b"skill-studio: The demo could not be laid out")
    assert done.stderr.count(b"\n") == 1


def test_the_demo_is_the_same_without_utf8_mode():
    def listed(mode):
        env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": mode}
        return subprocess.check_output([*STUDIO, "list", "--demo"], env=env)

    assert listed("0") == listed("1")


@pytest.mark.parametrize("knows_no_lazy_fetch", [True, False])
def test_a_partial_clone_runs_nothing_and_still_ignores(machine, monkeypatch, knows_no_lazy_fetch):
    def git(folder, words):
        author = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *author, *words.split()], cwd=folder, check=True)

    if not knows_no_lazy_fetch:
        monkeypatch.delitem(local_git.OFFLINE, "GIT_NO_LAZY_FETCH")
    origin = machine.write("origin/.gitignore", "built\n").parent
    machine.write("origin/apps/.gitignore", "dist\n")
    for words in ("init -q", "add .", "commit -qm first", "config uploadpack.allowFilter true"):
        git(origin, words)
    git(machine.root, f"clone -q --filter=blob:none --sparse {origin.as_uri()} project")
    ran = machine.root / "ran"
    program = machine.write("program", f"#!/bin/sh\ntouch {ran}\n")
    program.chmod(0o755)
    git(machine.cwd, "config protocol.file.allow always")
    for key in ("remote.origin.uploadpack", "core.fsmonitor"):
        git(machine.cwd, f"config {key} {program}")
    assert repository.git_ignored(machine.world, ["apps/new/deep", "built"]) == {"built"}
    assert not ran.exists()
