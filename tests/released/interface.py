"""What programs may rely on, read off the running code.

`interface.json` holds this for the released commit. After a release, remake it there:
python -m tests.released.interface > tests/released/interface.json
"""

import json
import shlex
import tempfile
from pathlib import Path

from skill_studio.cli.parser import COMMANDS, app_parser, command_parser
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.tui.actions import ACTIONS, MOVEMENT
from tests.machine import Machine

CALLS = (
    "list",
    "show alpha",
    "render alpha one",
    "budget",
    "simulate 'read a.ts' /alpha",
    "why typed",
    "why alpha --prompt changelog --file a.ts",
    "why nothing",
    "lint",
    "lint --fix --unsafe --dry-run",
    "match changelog",
    "test",
    "history",
    "trace alpha",
    "compare",
    "compare alpha --reach codex --dry-run",
    "new fresh --dry-run",
    "disable alpha --dry-run",
    "enable alpha --dry-run",
    "move alpha --to user --dry-run",
    "copy alpha --to user --dry-run",
    "link alpha --to user --dry-run",
    "rename alpha beta --dry-run",
    "remove alpha --dry-run",
    "pack alpha --dry-run",
    "fit --dry-run",
    "install ../source --yes",
    "update --dry-run",
    "undo --dry-run",
)


def flags():
    parsers = {"": app_parser()} | {name: command_parser(name) for name in COMMANDS}
    return {
        name: sorted(flag for action in parser._actions for flag in action.option_strings)
        for name, parser in parsers.items()
    }


def key_paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from key_paths(item, f"{prefix}.{key}")


def answers(machine):
    """The exit code and the JSON keys of each call."""
    about = "description: Drafts release notes. Use when asked for a changelog."
    machine.skill("alpha", f"name: alpha\n{about}", "Write $0.\n")
    machine.skill("typed", "description: Checks types: all of them\npaths: '*.ts'")
    tests = [{"query": "write the changelog", "should_trigger": True}]
    machine.write("project/.claude/skills/alpha/evals/triggers.json", tests)
    machine.write("source/gamma/SKILL.md", f"---\n{about}\nallowed-tools: Read\n---\nBody.\n")
    found = {}
    for call in CALLS:
        result = machine.run(*shlex.split(call), "--json")
        found[call] = {"exit": result.code, "keys": sorted(set(key_paths(result.json)))}
    return found


def names():
    actions = [*ACTIONS, *(action.id for action in MOVEMENT)]
    return {"causes": sorted(CAUSES), "actions": sorted(actions)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        answered = answers(Machine(Path(scratch).resolve()))
    print(json.dumps({"flags": flags(), "answers": answered, "names": names()}, indent=1))
