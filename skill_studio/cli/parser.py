"""The table of commands, and the flags that they all take."""

import argparse
import os
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from skill_studio import __version__
from skill_studio.agents.registry import AGENTS, DEFAULT_AGENT
from skill_studio.core.errors import UsageError
from skill_studio.sources.world import PERMISSION_MODES, SETTING_SOURCES

# A command lives in the module of its name under `commands/`.
JOBS = {
    "See what the model is sent": {
        "status": "The overview: what eats the budget, and what needs a look",
        "list": "Every skill, near miss and plugin, with its state",
        "show": "One skill's fields, files and size, or one plugin",
        "budget": "Who keeps a description in the listing",
        "render": "The exact text that the model would get",
        "simulate": "Run a conversation, step by step",
        "trace": "The requests that load a skill",
        "compare": "Skills against agents",
    },
    "Learn why a skill did not fire": {
        "why": "Why a skill did not fire: verdict, line at fault and fix",
        "verify": "Check our answers against the installed agent",
        "history": "What the agent's own logs show for this project",
        "match": "Which skills fit a prompt best",
        "test": "Run the trigger tests in skills' evals folders",
    },
    "Write and publish": {
        "new": "Start a skill from a template",
        "lint": "Every fault of every skill, installed or in a folder",
        "pack": "Make a zip of a skill that can be uploaded",
        "plugin": "Make a folder of skills a plugin and a marketplace",
    },
    "Keep your skills in order": {
        "fit": "Get under the budget without losing a skill in use",
        "enable": "Switch skills or plugins on",
        "disable": "Switch skills or plugins off",
        "set": "Save which skills and plugins are on, and bring that back",
        "move": "Move skills to another tier",
        "copy": "Copy skills to a tier",
        "link": "Link skills into a tier",
        "rename": "Rename a skill",
        "remove": "Move skills to the trash",
        "undo": "Take back the last change",
        "redo": "Make the last undone change again",
        "trash": "List, restore or delete what changes have taken away",
        "completion": "Print the script that completes commands and names",
    },
    "Install and share": {
        "find": "Search your marketplaces, and repositories that you name",
        "install": "Install from a folder, an archive or a git repository",
        "update": "Bring installed skills up to date with their source",
        "lock": "Pin the project's installed skills in skills-lock.json",
        "sync": "Make the project's skills match skills-lock.json",
        "diff": "What the model is sent now, against a commit",
    },
}
COMMANDS = {name: summary for job in JOBS.values() for name, summary in job.items()}
_ABOUT = "Your agent's skills: what is installed, what is sent, and why one did not fire."
_EXAMPLES = """\
skill-studio                       open the app on this folder
skill-studio PATH                  also show the skills there, as if installed
skill-studio --demo                open it on an example, leaving your files alone
skill-studio status
skill-studio list --json
skill-studio list --connect NAME   also list what this MCP server serves
skill-studio render gen-api POST users
skill-studio simulate 'read src/cart.ts' '/ts-checker'
skill-studio COMMAND --help"""
_FLAGS_WITH_A_VALUE = (
    "--agent",
    "--model",
    "--budget",
    "--project",
    "--add-dir",
    "--skills-dir",
    "--managed-dir",
    "--connect",
    "--plugin-dir",
    "--settings",
    "--setting-sources",
    "--permission-mode",
    "--sub-agent",
    "--disallowedTools",
    "--disallowed-tools",
)
_WITHOUT_A_LISTING = ("--bare", "--safe-mode", "--disable-slash-commands")
_TOOL_RULE = re.compile(r"(?:\([^)]*\)|[^\s,])+")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, f"See: {self.prog} --help")


def parse(argv: Sequence[str], cwd: Path | None = None) -> tuple[str, argparse.Namespace]:
    """The module that does the work, and its options."""
    at = command_position(argv)
    if at is None or _is_path(argv[at], cwd):
        return "skill_studio.cli.launch", _app_options(argv)
    if argv[at] not in COMMANDS:
        from difflib import get_close_matches

        near = get_close_matches(argv[at], COMMANDS, 1)
        app_parser().error(
            f'There is no command "{argv[at]}".' + (f" Did you mean {near[0]}?" if near else "")
        )
    words = [*argv[:at], *argv[at + 1 :]]
    parser = command_parser(argv[at])
    return _module(argv[at]), _options(parser, words)


def _options(parser: argparse.ArgumentParser, words: Sequence[str]) -> argparse.Namespace:
    # Intermixed parsing lets flags stand anywhere, but mishandles "--".
    if "--" in words:
        return parser.parse_args(words)
    return parser.parse_intermixed_args(words)


def _is_path(word: str, cwd: Path | None) -> bool:
    """A command comes first: a folder named like one is opened as ./NAME."""
    if word in COMMANDS:
        return False
    is_spelt_so = os.path.basename(word) != word or word == "~" or word.lower().endswith(".md")
    return is_spelt_so or (bool(word) and os.path.lexists(os.path.join(cwd or "", word)))


def _app_options(argv: Sequence[str]) -> argparse.Namespace:
    parser = app_parser()
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a SKILL.md, a skill's folder, a plugin, a marketplace or a repository of skills",
    )
    options = _options(parser, argv)
    options.skills_dir = [*options.paths, *options.skills_dir]
    return options


def command_parser(name: str) -> argparse.ArgumentParser:
    command = import_module(_module(name))
    parser = _parser(f"skill-studio {name}", COMMANDS[name] + ".", command.EXAMPLES)
    parser.set_defaults(command_name=name)
    command.configure(parser)
    return parser


def _module(command: str) -> str:
    return f"skill_studio.cli.commands.{command}"


def command_position(argv: Sequence[str]) -> int | None:
    for at, word in enumerate(argv):
        is_value = at > 0 and argv[at - 1] in _FLAGS_WITH_A_VALUE
        if not word.startswith("-") and not is_value:
            return at
    return None


def app_parser() -> argparse.ArgumentParser:
    lines = [_ABOUT]
    for job, commands in JOBS.items():
        lines += ["", f"{job}:"]
        lines += (f"  {name:<10} {summary}" for name, summary in commands.items())
    parser = _parser("skill-studio", "\n".join(lines), _EXAMPLES)
    parser.usage = "skill-studio [COMMAND | PATH] [options]"
    parser.set_defaults(command_name="")
    parser.add_argument("--version", action="version", version=f"skill-studio {__version__}")
    return parser


def _parser(program: str, description: str, examples: str) -> argparse.ArgumentParser:
    epilog = "examples:\n" + "\n".join(f"  {line}" for line in examples.splitlines())
    style = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        program, description=description, epilog=epilog, formatter_class=style, allow_abbrev=False
    )
    add = parser.add_argument_group("common options").add_argument
    add(
        "--agent",
        choices=AGENTS,
        default=DEFAULT_AGENT,
        metavar="NAME",
        help=f"the rule set: {', '.join(AGENTS)}",
    )
    add("--model", help="the model, which sets the budget")
    add("--budget", type=_positive, metavar="N", help="the listing's budget, whatever the model")
    add("--project", metavar="DIR", help="the folder that the agent starts in (default: this one)")
    add(
        "--add-dir",
        action="append",
        default=[],
        metavar="DIR",
        help="a folder added to the agent; may be repeated",
    )
    add(
        "--skills-dir",
        action="append",
        default=[],
        metavar="PATH",
        help="also read the skills there, as if installed; may be repeated",
    )
    add("--managed-dir", metavar="DIR", help="the managed folder (also SKILL_STUDIO_MANAGED_DIR)")
    add(
        "--connect",
        action="append",
        default=[],
        metavar="SERVER",
        help="start or call an MCP server; may be repeated",
    )
    add("--demo", action="store_true", help="use a scratch copy of the built-in example")
    add("--json", action="store_true", help="print JSON")
    _add_start_flags(parser)
    return parser


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and 0 < int(text[:16]) < 10**15):
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


def _add_start_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how Claude Code was started").add_argument
    add(
        "--plugin-dir",
        action="append",
        default=[],
        metavar="DIR",
        help="a plugin, or a folder of plugins; may be repeated",
    )
    add("--settings", metavar="FILE", help="one more settings file, or the JSON itself")
    add(
        "--setting-sources",
        type=_sources,
        metavar="LIST",
        help=f"which of {','.join(SETTING_SOURCES)} are read",
    )
    add(
        "--permission-mode",
        choices=PERMISSION_MODES,
        metavar="MODE",
        help=f"one of {', '.join(PERMISSION_MODES)}",
    )
    add("--sub-agent", metavar="NAME", help="show what this sub-agent is offered")
    add(
        "--disallowedTools",
        "--disallowed-tools",
        dest="disallowed_tools",
        action="append",
        type=_TOOL_RULE.findall,
        default=[],
        metavar="RULES",
        help="tools that are denied",
    )
    for flag in _WITHOUT_A_LISTING:
        add(flag, dest="skills_off_by", action="store_const", const=flag, help="sends no listing")


def _sources(text: str) -> tuple[str, ...]:
    names = [name.strip() for name in text.split(",")] if text else []
    for name in names:
        if name not in SETTING_SOURCES:
            raise argparse.ArgumentTypeError(f'"{name}" is none of {", ".join(SETTING_SOURCES)}')
    return tuple(names)
