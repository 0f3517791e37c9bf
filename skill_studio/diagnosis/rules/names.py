"""Tools, hook events, sub-agents and models that the agent does not know, or cannot part."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.lookalikes import ASCII_COMMA, lookalike_name
from skill_studio.core.phrases import brief, short_name_list
from skill_studio.core.skill import Skill
from skill_studio.core.tools import split_tools
from skill_studio.diagnosis.causes import Stage, finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND, Deferred, Subject, TextChange
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import find_commands
from skill_studio.sources.json_files import as_dict, as_text, as_texts
from skill_studio.sources.reader import Unreadable

FULL_WIDTH_SEPARATOR = LintRule(
    Cause.FULL_WIDTH_SEPARATOR,
    Severity.WARNING,
    Stage.PARSED,
    when="A list of tools, arguments or paths is split by `，`, `、` or `；`.",
    effect="The agent reads the list as one item, which matches nothing.",
    advice=f"Type {ASCII_COMMA} in its place.",
    fires=[Example(fields="allowed-tools: Read，Grep、Glob")],
    passes=[Example(fields="allowed-tools: Read, Bash(echo 好，完成)")],
)
UNKNOWN_TOOL = LintRule(
    Cause.UNKNOWN_TOOL,
    Severity.WARNING,
    Stage.PARSED,
    when="A field names a tool, a sub-agent or a hook event that does not exist. It is a hint "
    "where a newer release or the user may have that name.",
    effect="That entry has no effect.",
    advice="Spell the name as the agent does.",
    fires=[Example(fields="allowed-tools: Read, Bsah(git log *)")],
    passes=[Example(fields="allowed-tools: Read Bash(git log *) mcp__tracker__search MultiEdit")],
)
MODEL_PINNED = LintRule(
    Cause.MODEL_PINNED,
    Severity.HINT,
    Stage.CALLABLE,
    when="The skill sets a `model` that the user may not have. A misspelt alias is a warning.",
    effect="The name is sent unchecked, and the turn fails where there is no such model.",
    advice="Remove model, unless the skill needs that one.",
    fires=[Example(fields="model: sonet")],
    passes=[Example(fields="model: inherit")],
)

_TOOL_LISTS = ("allowed-tools", "disallowed-tools")
_SEPARATOR = "[，、；][ \u3000]*"
_WIDE_SEPARATOR = lazy_pattern(_SEPARATOR)
_BRACKETS_OR_SEPARATOR = lazy_pattern(rf"\([^)]*\)|#[^\n]*|({_SEPARATOR})")
# The shapes of a newer release's tool, and of another agent's.
_MAY_EXIST = lazy_pattern(r"[a-z][A-Z]|\w[_/:.]\w")


@lru_cache(maxsize=1_024)
def _nearest(name: str, known: frozenset[str]) -> str:
    """The known name that this one misspells, if there is one."""
    return misspelt(name[:60].lower(), {each.lower(): each for each in sorted(known)}, cutoff=0.8)


def misspelt(letters: str, names: Mapping[str, str], cutoff: float) -> str:
    """Of names by their letters, the one that has these swapped, or else nearly these."""
    for each in names:
        if each[:1] == letters[:1] and sorted(each) == sorted(letters):
            return names[each]
    close = get_close_matches(letters, names, 1, cutoff)
    return names[close[0]] if close else ""


@check(FilePart.FIELDS, order=30)
def wide_separators(subject: Subject) -> Iterator[Finding]:
    for key in (*_TOOL_LISTS, "arguments"):
        value = subject.values.get(key)
        if key not in subject.rules.about.fields or "".join(as_texts(value)).isascii():
            continue
        signs = _BRACKETS_OR_SEPARATOR.finditer(subject.text, *subject.value_range(key))
        separators = [sign for sign in signs if sign[1]]
        if not separators:
            continue
        is_spaced = key == "arguments" and isinstance(value, str)
        better = " " if is_spaced else ", "
        changes = [TextChange(*sign.span(), better) for sign in separators]
        # Within one item of a list, a comma separates tools but not arguments.
        can_mend = (is_spaced or key != "arguments") and not subject.frontmatter.error
        message = f"{key} has {lookalike_name(separators[0][0][0])}, which separates nothing."
        fix = subject.fix(changes) if can_mend else None
        advice = ""
        if is_spaced:
            advice = "Type an ordinary space in its place."
        elif key == "arguments":
            advice = "Make each name an item of its own, as in [first, second], with ASCII commas."
        yield subject.finding(FULL_WIDTH_SEPARATOR, message, separators[0].span(), fix, advice)


@check(FilePart.FIELDS, order=30)
def unknown_tools(subject: Subject) -> Iterator[Finding]:
    vocabulary = subject.rules.about.vocabulary
    if vocabulary is None:
        return
    for key in _TOOL_LISTS:
        if key not in subject.values:
            continue
        tools = split_tools(subject.values[key])
        names = dict.fromkeys(tool.partition("(")[0] for tool in tools)
        unknown = [name for name in names if _is_unknown(name, vocabulary.tools)]
        if unknown:
            from skill_studio.core.secrets import HIDDEN, redact_text

            # A command without Bash(…) around it is split into words, its secrets among them.
            shown = redact_text(" ".join(tools))
            unknown = [name if name in shown else HIDDEN for name in unknown[:MOST_OF_A_KIND]]
            yield _unknown_tools(subject, key, unknown, vocabulary.tools)


def _is_unknown(name: str, tools: frozenset[str]) -> bool:
    if name in tools or name.startswith("mcp__") or _WIDE_SEPARATOR.search(name):
        return False
    return any(map(str.isalpha, name))


def _unknown_tools(
    subject: Subject, key: str, unknown: list[str], tools: frozenset[str]
) -> Finding:
    named = short_name_list(unknown)
    message = f"{key} has {named}, and {subject.rules.title} has no such tool."
    nearest = {name: _nearest(name, tools) for name in unknown}
    meant = list(filter(None, nearest.values()))
    advice = "Name a command as Bash(command *), and a server's tool as mcp__server__tool."
    if meant:
        others = [name for name in unknown if not nearest[name]]
        rest = f", and replace or remove {short_name_list(others)}" if others else ""
        advice = f"Write {short_name_list(meant)}{rest}."
    found = subject.finding(UNKNOWN_TOOL, message, _place(subject, key, unknown[0]))
    verb = "grants" if key == "allowed-tools" else "withholds"
    found = found._replace(effect=f"That entry {verb} nothing.", advice=advice)
    if not meant and any(map(_MAY_EXIST.search, unknown)):
        message = f"{key} has {named}, which we do not know as tools of this agent."
        return found._replace(severity=Severity.HINT, message=message)
    return found


def _place(subject: Subject, key: str, name: str) -> tuple[int, int]:
    word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    found = word.search(subject.text, subject.key_range(key)[1], subject.frontmatter.end)
    return found.span() if found else subject.key_range(key)


@check(FilePart.FIELDS, order=30)
def unknown_events(subject: Subject) -> Iterator[Finding]:
    vocabulary = subject.rules.about.vocabulary
    if vocabulary is None:
        return
    events = as_dict(subject.values.get("hooks"))
    unknown = [event for event in events if event not in vocabulary.hook_events]
    for event in unknown[:MOST_OF_A_KIND]:
        meant = _nearest(event, vocabulary.hook_events)
        advice = "Put the hook under an event, such as PreToolUse."
        if meant:
            advice = f"Write {meant}."
        message = f"{brief(event)} is not a hook event of {subject.rules.title}."
        found = subject.finding(UNKNOWN_TOOL, message, _place(subject, "hooks", event))
        yield found._replace(effect="The hook never fires.", advice=advice)


@check(FilePart.FIELDS, order=30)
def pinned_model(subject: Subject) -> Iterator[Finding]:
    vocabulary = subject.rules.about.vocabulary
    model = as_text(subject.values.get("model")).strip()
    alias = model.lower().removesuffix("[1m]")
    if vocabulary is None or alias in ("", "inherit", "default"):
        return
    where = subject.value_range("model")
    meant = "" if alias in vocabulary.models else _nearest(alias, vocabulary.models)
    if meant:
        message = f"model is {brief(model)}, which is no model's alias."
        found = subject.finding(MODEL_PINNED, message, where, advice=f"Write {meant}.")
        yield found._replace(severity=Severity.WARNING)
    else:
        message = f"It asks for the model {brief(model)}, which a user may not have."
        yield subject.finding(MODEL_PINNED, message, where)


@check(FilePart.TEXT, order=150)
def unknown_agent(subject: Subject) -> Iterator[Deferred]:
    vocabulary = subject.rules.about.vocabulary
    name = as_text(subject.values.get("agent")).strip()
    if vocabulary and name and subject.header.forks:
        yield _NamedAgent(name, vocabulary.sub_agents)


class _NamedAgent(NamedTuple):
    name: str
    built_in: frozenset[str]

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        cast = catalog.survey.cast
        known = self.built_in.union(cast.names if cast else _agents_beside(catalog, skill))
        if _bare(self.name) in map(_bare, known):
            return
        meant = _nearest(self.name, known)
        message = f"agent is {brief(self.name)}, and no sub-agent here has that name."
        advice = "Define that sub-agent, or remove agent."
        if meant:
            advice = f"Write {meant}."
        found = finding_of(Cause.UNKNOWN_TOOL, message, skill.id, skill.path)._replace(
            line=skill.header.line_of("agent"),
            effect="The fork does not get the agent that was meant.",
            advice=advice,
        )
        # Whoever installs the skill may have agents that its repository lacks.
        is_certain = bool(meant) or cast is not None
        yield found if is_certain else found._replace(severity=Severity.HINT)


def _bare(name: str) -> str:
    return re.sub(r"[ _-]", "", name.rpartition(":")[2].lower())


def _agents_beside(catalog: Catalog, skill: Skill) -> Iterator[str]:
    folders: list[Path] = []
    if skill.root.plugin_dir:
        folders.append(skill.root.plugin_dir / "agents")
    if skill.root.path:
        folders.append(skill.root.path.parent / "agents")
    for folder in folders:
        for found in find_commands(folder, catalog.reader):
            header = catalog.reader.parsed(found.path, catalog.rules.parser.read_header)
            if not isinstance(header, Unreadable):
                yield header.name or found.path.stem
