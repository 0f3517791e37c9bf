import argparse
import importlib
import pkgutil
import shlex

import pytest

from skill_studio.cli import commands
from skill_studio.cli.command import DECLARED
from skill_studio.cli.parser import COMMANDS, EVERYDAY, JOBS, app_parser, command_parser
from skill_studio.cli.suggestions import candidates
from tests.machine import HEALTHY, skill_text
from tests.upstream import Upstream

# Each shared flag, with a value that matters in the `crowded` set-up.
SHARED = {
    "--agent": "codex",
    "--model": "claude-haiku-4-5",
    "--budget": "50",
    "--skills-dir": "../opened",
    "--add-dir": "../added",
    "--managed-dir": "../policy",
    "--plugin-dir": "../kit",
    "--settings": """'{"skillOverrides": {"other": "off"}}'""",
    "--setting-sources": "user,project",
    "--permission-mode": "dontAsk",
    "--sub-agent": "Explore",
    "--disallowedTools": "'Skill(pdf)'",
}
# These switch every skill off, which bears only on a command that reports what is sent.
ALL_OFF = {"--bare", "--safe-mode", "--disable-slash-commands"}
CALLS = (
    "list",
    "budget",
    "match changelog",
    "test",
    "history",
    "diff",
    "compare",
    "fit --dry-run",
    "set save lean --dry-run",
    "disable alpha --dry-run",
    "enable off --dry-run",
    "move alpha --to user --dry-run",
    "copy alpha --to user --dry-run",
    "link alpha --to user --dry-run",
    "rename alpha beta --dry-run",
    "remove alpha --dry-run",
    "pack alpha --dry-run",
    "new fresh --dry-run",
    "plugin init ../opened --dry-run",
    "install ../opened --dry-run",
    "update --dry-run",
    "lock --dry-run",
    "sync --check",
    "find changelog --in ../offered",
    "undo --dry-run",
    "trash list",
    "completion bash",
)


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def shown(command):
    actions = command_parser(command)._actions
    return {f for each in actions if each.help != argparse.SUPPRESS for f in each.option_strings}


def test_help_leads_with_the_everyday_commands():
    section = app_parser().format_help().split("\n\n")[2]
    names = [line.split()[0] for line in section.splitlines()[1:]]
    assert names == ["status", "why", "fit", "lint", "install", "undo"]


def test_each_other_command_stands_once_under_its_job():
    assert sum(map(len, JOBS.values())) == len(COMMANDS)
    for job, names in JOBS.items():
        line = app_parser().format_help().partition(f"{job}\n")[2].splitlines()[0]
        assert line.split() == [name for name in names if name not in EVERYDAY]


def test_the_index_and_the_modules_name_the_same_commands():
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    assert DECLARED.keys() == COMMANDS.keys()


def test_the_commands_fit_the_first_screen_of_a_small_terminal():
    lines = app_parser().format_help().partition("\n\noptions:")[0].splitlines()
    assert max(map(len, lines)) <= 80 and len(lines) <= 24


@pytest.mark.parametrize(
    ("command", "usage"),
    [("why", "NAME"), ("set", "[list|save|use|remove] [SET]"), ("remove", "NAME ...")],
)
def test_the_usage_is_one_line(command, usage):
    assert command_parser(command).format_usage() == (
        f"usage: skill-studio {command} {usage} [options]\n"
    )


def test_a_commands_own_flags_come_first():
    text = command_parser("why").format_help()
    places = [text.index(f"  {flag} ") for flag in ("--file", "--live", "--json", "--plugin-dir")]
    assert places == sorted(places)


def test_help_leaves_out_what_does_not_bear_on_the_command():
    assert shown("undo") == {
        "-h",
        "--help",
        "--force",
        "--skip",
        "--list",
        "--to",
        "--dry-run",
        "--yes",
        "-y",
        "--json",
    }
    assert "how Claude Code was started" not in command_parser("install").format_help()
    assert "--sub-agent" not in shown("verify")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("undo --d", ["--dry-run"]),
        (
            "list --d",
            ["--demo", "--disable-slash-commands", "--disallowed-tools", "--disallowedTools"],
        ),
        ("undo --agent co", ["codex", "copilot"]),
        ("trash --model x ", ["empty", "list", "restore"]),
    ],
)
def test_completion_offers_the_shown_flags_and_understands_the_hidden(machine, line, expected):
    assert candidates(f"skill-studio {line}", machine.world) == expected


@pytest.fixture
def crowded(machine):
    """A project with a skill behind each flag that adds a place, and a change to undo."""
    machine.cwd.rmdir()
    project = Upstream(machine, "project")
    machine.skill("alpha", f"name: alpha\ndescription: {HEALTHY}", "!`touch x`\n")
    machine.skill("other")
    machine.skill("off")
    tests = [{"query": "write the changelog", "should_trigger": True}]
    machine.write("project/.claude/skills/alpha/evals/triggers.json", tests)
    machine.write("project/.claude/settings.json", {"skillOverrides": {"off": "off"}})
    for folder in ("opened/a", "added/.claude/skills/b", "policy/.claude/skills/c", "kit/skills/d"):
        machine.write(f"{folder}/SKILL.md", skill_text())
    machine.write("offered/e/SKILL.md", skill_text())
    machine.write("kit/.claude-plugin/plugin.json", {"name": "kit"})
    upstream = Upstream(machine)
    upstream.commit({"pdf/SKILL.md": skill_text("name: pdf\ndescription: Fills in forms")})
    machine.run("install", upstream.url, "--yes")
    machine.run("lock", "--yes")
    project.commit({})
    return machine


@pytest.mark.parametrize("call", CALLS)
def test_a_hidden_flag_is_accepted_and_leaves_the_answer_alone(crowded, call):
    def answer(flags=""):
        result = crowded.run(*shlex.split(f"{call} {flags} --json"))
        # The warnings beside a change speak of the whole listing. What it writes is the answer.
        return result.code, result.json.get("diff", result.json)

    plain = answer()
    hidden = SHARED.keys() - shown(call.split()[0])
    assert {flag for flag in hidden if answer(f"{flag} {SHARED[flag]}") != plain} == set()


@pytest.mark.parametrize("command", ["status", "list", "budget", "why", "simulate", "diff"])
def test_a_command_that_reports_the_listing_shows_all_that_shapes_it(command):
    assert (SHARED.keys() | ALL_OFF) - {"--permission-mode"} <= shown(command)
