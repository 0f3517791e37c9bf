"""The command line as a real process: in a C locale, and with nobody reading."""

import json
import os
import subprocess
import sys

import pytest

STUDIO = [sys.executable, "-m", "skill_studio"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and locales")


@posix_only
@pytest.mark.parametrize("extra", [{}, {"PYTHONIOENCODING": "ascii"}])
def test_a_c_locale_changes_nothing(machine, extra):
    machine.skill("退款", "description: 处理退款 café", "退给 $0\n")

    def run(*words):
        return subprocess.run(
            [*STUDIO, *words],
            cwd=machine.cwd,
            env=os.environ | {"LC_ALL": "C"} | extra,
            capture_output=True,
        )

    assert run("render", "退款", "张三").stdout.decode().endswith("退给 张三\n")
    assert "● active  处理退款 café" in run("list").stdout.decode()
    assert json.loads(run("show", "退款", "--json").stdout)["name"] == "退款"
    assert run("show", b"\xff").stderr.decode().startswith("skill-studio: No skill is named")


@posix_only
@pytest.mark.parametrize(
    ("words", "closed"),
    [
        ("list", "stdout"),
        ("render big", "stdout"),
        ("--help", "stdout"),
        ("show nothing", "stderr"),
    ],
)
def test_a_closed_pipe_ends_it_quietly(machine, monkeypatch, words, closed):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    machine.skill("big", body="line\n" * 50_000)
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writing}
    done = subprocess.run([*STUDIO, *words.split()], cwd=machine.cwd, **streams)
    os.close(writing)
    assert done.returncode == 141 and not done.stdout and not done.stderr


@posix_only
def test_no_stdout_at_all(machine):
    done = subprocess.run(
        ["sh", "-c", '"$@" >&-', "sh", *STUDIO, "list"], cwd=machine.cwd, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
