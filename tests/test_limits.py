"""Each limit refuses in words, in a process with too little memory to take in what it refuses."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.machine import skill_text

MEMORY = 192 * 2**20
HUGE = 4 * MEMORY
CAPPED = f"""
import resource, runpy
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY}, {MEMORY}))
runpy.run_module("skill_studio", run_name="__main__")
"""
ALIASES = "\n".join(
    ["a0: &a0 x", *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30))]
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")


def refusal(machine, *words):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *words], cwd=machine.cwd, capture_output=True, text=True
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("command", ["why", "render"])
def test_a_huge_skill_file(machine, command):
    os.truncate(machine.skill("big"), HUGE)
    assert f"has {HUGE:,} bytes, and the limit is 1,000,000" in refusal(machine, command, "big")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (f"a: {'[' * 400_000}{']' * 400_000}", "more than 32 levels deep"),
        (f"a:\n{'- ' * 400_000}x", "more than 32 levels deep"),
        (ALIASES, "more than 10,000 values"),
        (f"paths: '{'{a,b}' * 800}'", "more than 1,000 patterns"),
        (f"paths: {','.join(map(str, range(100_000)))}", "more than 1,000 patterns"),
    ],
    ids=["brackets", "dashes", "aliases", "braces", "commas"],
)
def test_frontmatter_that_would_grow_without_end(machine, fields, message):
    machine.skill("big", fields)
    assert message in refusal(machine, "why", "big")


def test_a_huge_settings_file(machine):
    os.truncate(machine.write("project/.claude/settings.json"), HUGE)
    assert "the limit is 64,000,000" in refusal(machine, "why", "anything")


def test_a_folder_too_large_to_install(machine):
    machine.write("source/a/SKILL.md", skill_text())
    os.truncate(machine.write("source/a/big"), HUGE)
    assert "larger than the limit of 200 MB" in refusal(machine, "install", "../source", "--yes")


@pytest.mark.parametrize(
    ("count", "size", "message"), [(21, 10_000_000, "200 MB"), (20_000, 0, "20,000 files")]
)
def test_an_archive_too_large_to_install(machine, count, size, message):
    with zipfile.ZipFile(
        machine.root / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("a/SKILL.md", skill_text())
        for number in range(count):
            archive.writestr(f"a/{number}", bytes(size))
    assert f"the limit of {message}" in refusal(machine, "install", "../a.zip", "--yes")
