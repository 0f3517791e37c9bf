"""The command line: the table of commands, the flags that they share, and what help shows."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from skill_studio import __version__
from skill_studio.agents.registry import AGENTS, DEFAULT_AGENT
from skill_studio.core.errors import UsageError
from skill_studio.sources.world import PERMISSION_MODES, SETTING_SOURCES

# A command lives in the module of its name under `commands/`.
JOBS = {
    "See what the model is sent": {
        "status": "What eats the budget, and which skills have a problem",
        "list": "Every skill, near miss and plugin, with its state",
        "show": "One skill's fields, files and size, or one plugin",
        "budget": "Who keeps a description in the listing",
        "render": "The exact text that the model would get",
        "simulate": "Run a conversation, step by step",
        "trace": "The requests that load a skill",
        "compare": "Which agents get each skill",
    },
    "Learn why a skill did not fire": {
        "why": "Why a skill did not fire: verdict, line at fault and fix",
        "verify": "Check our answers against the installed agent",
        "history": "What the agent's own logs show for this project",
        "match": "Which skills fit a request best",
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
EVERYDAY = ("status", "why", "fit", "lint", "install", "undo")
_ABOUT = "Your agent's skills: what is installed, what is sent, and why one did not fire."
_EXAMPLES = """\
skill-studio                   open the app on this folder
skill-studio PATH              also show the skills there, as if installed
skill-studio --demo            open it on an example, leaving your files alone
skill-studio why deploy
skill-studio COMMAND --help    its flags and examples"""

# Every command accepts every shared flag, so that one alias can serve them all.
# Its help shows only those that bear on it.
_OUTPUT = {"--json"}
_PROJECT = _OUTPUT | {"--demo", "--project"}
_AGENT = _PROJECT | {"--agent"}
_OWN_SKILLS = _AGENT | {"--add-dir", "--skills-dir"}
_SETTINGS = {"--managed-dir", "--settings", "--setting-sources"}
_ALL_SKILLS = _OWN_SKILLS | _SETTINGS | {"--plugin-dir"}
_BUDGET = {"--model", "--budget"}
_WITHOUT_A_LISTING = {
    "--bare": "no listing; skills of plugins and added folders can be typed",
    "--safe-mode": "no listing, and none of your skills can be typed",
    "--disable-slash-commands": "no listing, and none of your skills can be typed",
}
_START = {"--sub-agent", "--disallowedTools", *_WITHOUT_A_LISTING}
_LISTING = _ALL_SKILLS | _BUDGET | _START | {"--connect"}
_CALLS = _LISTING | {"--permission-mode"}
_SHOWN_FLAGS = {
    "": _CALLS - _OUTPUT,
    **dict.fromkeys(("list", "budget", "match", "test", "diff", "history"), _LISTING),
    **dict.fromkeys(("status", "show", "render", "simulate", "trace", "why", "lint"), _CALLS),
    "compare": _LISTING - {"--agent"},
    "verify": _CALLS - {"--sub-agent", "--connect", "--skills-dir"},
    "fit": _ALL_SKILLS | _BUDGET | {"--sub-agent"},
    "set": _ALL_SKILLS | _BUDGET,
    **dict.fromkeys(("enable", "disable"), _ALL_SKILLS),
    **dict.fromkeys(("move", "rename", "remove"), _OWN_SKILLS),
    **dict.fromkeys(("link", "pack"), _OWN_SKILLS | {"--managed-dir", "--plugin-dir"}),
    "copy": _OWN_SKILLS | {"--managed-dir", "--plugin-dir", "--connect"},
    "new": _AGENT | {"--skills-dir"},
    "plugin": _PROJECT | {"--skills-dir"},
    **dict.fromkeys(("install", "sync"), _AGENT | _BUDGET),
    "update": _AGENT | {"--add-dir"},
    **dict.fromkeys(("find", "lock"), _AGENT),
    **dict.fromkeys(("undo", "redo", "trash", "completion"), _OUTPUT),
}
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
    """Whether the word is a path to open. A folder named like a command is opened as ./NAME."""
    if word in COMMANDS:
        return False
    is_spelt_so = os.path.basename(word) != word or word == "~" or word.lower().endswith(".md")
    return is_spelt_so or (bool(word) and os.path.lexists(os.path.join(cwd or "", word)))


def _app_options(argv: Sequence[str]) -> argparse.Namespace:
    parser = app_parser()
    parser.add_argument("paths", nargs="*", help=argparse.SUPPRESS)
    options = _options(parser, argv)
    options.skills_dir = [*options.paths, *options.skills_dir]
    return options


def command_parser(name: str) -> argparse.ArgumentParser:
    command = import_module(_module(name))
    parser = _parser(f"skill-studio {name}", COMMANDS[name] + ".", command.EXAMPLES)
    command.configure(parser)
    parser.usage = " ".join([parser.prog, *_operands(parser), "[options]"])
    _add_shared_flags(parser, name)
    return parser


def _operands(parser: argparse.ArgumentParser) -> list[str]:
    """Each positional argument as the usage line writes it, such as `[NAME ...]`."""
    forms: dict[object, str] = {"?": "[{}]", "*": "[{} ...]", "+": "{} ..."}
    words = []
    for action in parser._actions:
        if not action.option_strings:
            name = action.metavar or "|".join(action.choices or [action.dest])
            words.append(forms.get(action.nargs, "{}").format(name))
    return words


def _module(command: str) -> str:
    return f"skill_studio.cli.commands.{command}"


def command_position(argv: Sequence[str]) -> int | None:
    """The index of the first word that is neither a flag nor a flag's value."""
    for at, word in enumerate(argv):
        is_value = at > 0 and argv[at - 1] in _FLAGS_WITH_A_VALUE
        if not word.startswith("-") and not is_value:
            return at
    return None


def app_parser() -> argparse.ArgumentParser:
    """The parser for a line with no command, whose help is that of the whole program."""
    lines = [_ABOUT, "With no command, it opens the app.", "", "everyday commands:"]
    lines += (f"  {name:<10}{COMMANDS[name]}" for name in EVERYDAY)
    lines += ["", "more commands:"]
    for job, commands in JOBS.items():
        lines += [f"  {job}", "    " + " ".join(name for name in commands if name not in EVERYDAY)]
    parser = _parser("skill-studio", "\n".join(lines), _EXAMPLES)
    parser.usage = "skill-studio [COMMAND | PATH] [options]"
    parser.add_argument("--version", action="version", version=f"skill-studio {__version__}")
    _add_shared_flags(parser, "")
    return parser


def _parser(program: str, description: str, examples: str) -> argparse.ArgumentParser:
    epilog = "examples:\n" + "\n".join(f"  {line}" for line in examples.splitlines())
    style = argparse.RawDescriptionHelpFormatter
    return _Parser(
        program, description=description, epilog=epilog, formatter_class=style, allow_abbrev=False
    )


def _add_shared_flags(parser: argparse.ArgumentParser, command: str) -> None:
    parser.set_defaults(command_name=command)
    add = _flag_adder(parser, "common options", command)
    add("--json", action="store_true", help="print JSON")
    add("--project", metavar="DIR", help="the folder that the agent starts in (default: this one)")
    add(
        "--agent",
        choices=AGENTS,
        default=DEFAULT_AGENT,
        metavar="NAME",
        help=f"whose rules apply: {', '.join(AGENTS)} (default: {DEFAULT_AGENT})",
    )
    add("--model", help="the model, which sets the budget")
    add("--budget", type=_positive, metavar="N", help="the listing's budget, whatever the model")
    add("--skills-dir", repeats=True, metavar="PATH", help="read the skills there as if installed")
    add("--add-dir", repeats=True, metavar="DIR", help="a folder added to the agent")
    add("--managed-dir", metavar="DIR", help="the managed folder (also SKILL_STUDIO_MANAGED_DIR)")
    add("--connect", repeats=True, metavar="SERVER", help="start or call an MCP server")
    add("--demo", action="store_true", help="use a scratch copy of the built-in example")

    add = _flag_adder(parser, "how Claude Code was started", command)
    add("--plugin-dir", repeats=True, metavar="DIR", help="a plugin, or a folder of plugins")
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
        repeats=True,
        type=_TOOL_RULE.findall,
        metavar="RULES",
        help="tools that are denied",
    )
    for flag, effect in _WITHOUT_A_LISTING.items():
        add(flag, dest="skills_off_by", action="store_const", const=flag, help=effect)


def _flag_adder(parser: argparse.ArgumentParser, title: str, command: str) -> Callable[..., None]:
    """An `add_argument` for a new group, which hides each flag that does not bear on `command`."""
    group = parser.add_argument_group(title)

    def add(*flags: str, repeats: bool = False, **details: Any) -> None:
        if repeats:
            details.update(action="append", default=[], help=f"{details['help']}; may be repeated")
        if flags[0] not in _SHOWN_FLAGS[command]:
            details["help"] = argparse.SUPPRESS
        group.add_argument(*flags, **details)

    return add


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and 0 < int(text[:16]) < 10**15):
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


def _sources(text: str) -> tuple[str, ...]:
    names = [name.strip() for name in text.split(",")] if text else []
    for name in names:
        if name not in SETTING_SOURCES:
            raise argparse.ArgumentTypeError(f'"{name}" is none of {", ".join(SETTING_SOURCES)}')
    return tuple(names)
