from pathlib import Path

import pytest

from skill_studio.agents.claude.shell.approval import ShellRules
from skill_studio.core import limits
from skill_studio.core.snippets import find_near_snippets


def clause(snippet, *allow):
    cwd = Path("/somewhere/project").absolute()
    rules = ShellRules(cwd=cwd, home=cwd.with_name("home"), working_folders=(cwd,), allow=allow)
    objection = rules.objection(snippet)
    return objection.clause if objection else None


def test_harmless_redirects_are_dropped():
    assert clause("ls  > /dev/null 2>&1") is None
    assert "runs make," in clause("ls; make 2>/dev/null")
    assert "writes to out" in clause("ls > out")


def test_the_rule_that_is_offered_for_a_file_allows_it():
    assert "Read(~/notes/style.txt)" in clause("cat ~/notes/style.txt")
    assert clause("cat ~/notes/style.txt", "Read(~/notes/style.txt)") is None


@pytest.mark.parametrize(
    "snippet",
    [
        f"make{' ' * limits.SKILL_BYTES}all",
        'echo "a $(' * 700 + "pwd" + ')"' * 700,
        "true && " * 1_000 + "make",
        "echo 'open",
        "cat a\0b; make \ud800",
    ],
    ids=["long", "nested", "chained", "open-quote", "odd-characters"],
)
def test_what_cannot_be_checked_is_not_approved(snippet):
    assert clause(snippet)


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("State:!`git status`", ["git status"]),
        ("状态：!`make` 和 (!`ls`)", ["make", "ls"]),
        ("State: !`git status`", []),
        ("Use `println!` or `vec!` here", []),
        ("Write `!`cmd`` to run it", []),
    ],
)
def test_near_snippets(text, commands):
    assert [each.command for each in find_near_snippets(text)] == commands
