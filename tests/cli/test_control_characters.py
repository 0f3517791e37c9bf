"""No name steers the terminal or forges a line, whichever command prints it."""

import io
import re
import sys
import unicodedata
from pathlib import Path

import pytest

import skill_studio
from skill_studio.cli.parser import COMMANDS, command_parser
from tests.machine import Machine, skill_text
from tests.upstream import Upstream

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such names.")

CONTROLS = "\x1b[2J\x1b]0;x\x07\r\x08\x7f\x85\x9b\u061c\u200f\u2028\u202e\u2066\U000e0041"
NAME = f"a{CONTROLS}\nFORGED\r\nFORGED\tz"
SKILL = ".claude/skills/{name}"
# In an order in which each finds what it needs. `{name}` is the folder's name.
CALLS = (
    "status",
    "list --nested",
    "show {name}",
    "budget",
    "render {name}",
    "simulate /{name}",
    "trace {name}",
    "trace loaded",
    "compare",
    "compare {name} --reach codex --dry-run",
    "why {name}",
    "why {name}x",
    "verify --client {name}",
    "history {name}",
    "match release --json",
    "match {name}",
    "test",
    "improve {name}",
    "new {name}",
    "lint --all",
    "lint --format github",
    "lint --format sarif",
    "pack {name}",
    "plugin init",
    "fit {name} --budget 50",
    "disable {name}",
    "disable loaded",
    "show loaded",
    "why loaded",
    "set save {name}.toml",
    "enable {name}",
    "set use {name}.toml",
    "set list",
    "find release --in .",
    "install . --to user --dry-run",
    "update {name}",
    "lock",
    "sync",
    "diff",
    "diff --format markdown",
    "check",
    "check --base HEAD",
    "check --base HEAD --format markdown",
    "check --base HEAD --format github",
    "link {name} --to user",
    "undo",
    "move {name} --to user --dry-run",
    "rename {name} plain --dry-run",
    "copy {name} --to user",
    "remove {name}",
    f"remove {SKILL}",
    "trash list",
    "trash restore {name} --into ~/.claude/skills",
    "undo",
    "redo",
    "trash empty",
    "completion bash --line=skill-studio",
    "list --{name}",
)
_COLOUR = re.compile(r"\x1b\[[0-9;]+m")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def hostile(root):
    """The project's folder has the name too, so every absolute path does."""
    machine = Machine(root)
    project = Upstream(machine, f"project/{NAME}")
    project.commit({})
    machine.cwd = project.path
    folder = project.path / SKILL.format(name=NAME)
    machine.write(folder / "SKILL.md", skill_text())
    machine.write(folder.with_name("loaded") / "SKILL.md", skill_text())
    machine.write(folder / "evals/triggers.json", [{"query": "notes", "should_trigger": True}])
    machine.write(folder / f"b{CONTROLS}\nFORGED.md")
    return machine


def test_every_command_is_called():
    assert {call.split()[0] for call in CALLS} == set(COMMANDS)


@pytest.mark.parametrize("way", ["piped", "json", "terminal"])
def test_every_command_spells_out_a_names_control_characters(tmp_path, monkeypatch, way):
    machine = hostile(tmp_path.resolve())
    monkeypatch.setattr("sys.stdin", Terminal("y\n" * len(CALLS)))
    if way == "terminal":
        monkeypatch.setattr("tests.machine.io", type("Streams", (), {"StringIO": Terminal}))
    spelt = set()
    for call in CALLS:
        words = [word.format(name=NAME) for word in call.split()]
        is_change = "--dry-run" in command_flags(words[0]) and words[0] not in ("lint", "compare")
        if is_change and way != "terminal":
            words.append("--yes")
        if way == "json" and "--format" not in words:
            words.append("--json")
        result = machine.run(*words)
        assert result.code != 2 or call.startswith(("verify", "list --{")), call
        printed = f"{result.out}\n{result.err}"
        if way == "terminal":
            # Ours: colours, and the progress line that rewrites itself.
            printed = _COLOUR.sub("", re.sub(r"\r([^\r\n]*)\r", r"\1", printed))
        raw = {char for char in printed if unicodedata.category(char) in ("Cc", "Cf", "Zl")}
        if words[0] in ("render", "simulate"):
            # They print the text that the model gets, in which the folder's path has its breaks.
            assert raw <= {"\n", "\t"}, call
            continue
        assert raw <= {"\n"}, call
        assert not re.search(r"^\W*FORGED", printed, re.MULTILINE), call
        if "␊FORGED␍␊FORGED␉z" in printed or r"\nFORGED\r\nFORGED\tz" in printed:
            spelt.add(words[0])
    assert {"list", "remove", "undo", "redo", "trash", "plugin"} <= spelt


def command_flags(name):
    return [flag for action in command_parser(name)._actions for flag in action.option_strings]


def test_a_text_keeps_its_lines_and_tabs_and_so_does_an_error(machine):
    machine.skill("notes", body="One\n\ttwo\n")
    assert "One\n\ttwo\n" in machine.run("render", "notes").out
    machine.skill("tabs", "name: tabs\n#\tKept")
    assert " #\tKept\n" in machine.run("rename", "tabs", "other", "--dry-run").out
    machine.skill("notes", tier="user")
    assert len(machine.run("remove", "notes").err.splitlines()) == 3


def test_only_the_output_module_writes_to_the_terminal():
    """The progress line is cut to one safe line, and the keeper's streams are pipes."""
    top = Path(skill_studio.__file__).parent
    writes = re.compile(r"sys\.std(?:out|err)(?:\.buffer)?\.write|(?<![\w.])(?:print|input)\(")
    writers = {path for path in top.rglob("*.py") if writes.search(path.read_text("utf-8"))}
    allowed = ("cli/output.py", "cli/progress.py", "sources/processes/keeper.py")
    assert writers <= {top / name for name in allowed}
