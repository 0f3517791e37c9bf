"""Remedies that change a few words of the user's own skill, where lint has no certain fix."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.frontmatter import with_field
from skill_studio.changes.plan import Plan, Write, combined
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import plural
from skill_studio.core.tools import split_tools
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.lint.checker import lint_draft
from skill_studio.engine.catalog import Catalog
from skill_studio.services.remedies.action_words import HIDING_FIELDS
from skill_studio.services.remedies.groups import FindingGroup
from skill_studio.services.remedies.remedy import Remedy, RunAction
from skill_studio.services.remedies.settings import switching_on
from skill_studio.sources.json_files import as_texts

_TOOLS = "allowed-tools"
_MOST_AT_ONCE = 100
_MOST_ROUNDS = 10
_OPTIONAL = " (if it is available)"
_LINK = re.compile(r"!?\[(?P<words>[^\[\]]{1,200})\]\([^()]{1,400}\)")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]")
_REST_OF_A_CALL = re.compile(r"[`*_\"')]*(?: (?:skill|command)\b)?")


class OwnFile:
    """A skill's file as it is now, and changes to it."""

    def __init__(self, catalog: Catalog, skill: Skill) -> None:
        data = current_bytes(skill.path) if skill.path else None
        if skill.path is None or data is None or read_only_reason(catalog, skill):
            raise StudioError(f"{skill.name} has no file of yours.")
        self.catalog = catalog
        self.skill = skill
        self.path = skill.path
        self.data = data
        self.fields = catalog.rules.parser.read(data).header.frontmatter

    def with_field(self, key: str, value: str | list[str] | None) -> bytes | None:
        return with_field(self.data, key, value, self.catalog.rules.parser)

    def with_items(self, key: str, items: Sequence[str]) -> bytes | None:
        """The file with more items in a field that is a list, or text parted by commas."""
        old = self.fields.values.get(key)
        if isinstance(old, list):
            return self.with_field(key, [*as_texts(old), *items])
        return self.with_field(key, ", ".join([*filter(None, as_texts(old)), *items]))

    def faults(self, data: bytes, cause: Cause) -> list[Finding]:
        """What lint would find of a cause, if the file held these bytes."""
        findings = lint_draft(self.catalog, self.skill, self.catalog.rules.parser.read(data))
        return [found for found in findings if found.cause is cause]

    def remedy(self, label: str, gain: str, new: bytes | None) -> list[Remedy]:
        """The remedy that saves `new`; none if that could not be made."""
        if new in (None, self.data):
            return []
        write = Write(self.path, self.data, new or b"")
        return [Remedy(label, gain, Plan(f"{label}, in {self.skill.name}", (write,)))]


_TextMender = Callable[[OwnFile, Sequence[Finding]], Iterable[Remedy]]


def for_each_skill(mend: _TextMender) -> Callable[[FindingGroup], Iterable[Remedy]]:
    """The mender for a whole group. Where several skills have the same choice, it is one plan."""

    def remedies(group: FindingGroup) -> Iterator[Remedy]:
        by_label: dict[str, dict[str, Remedy]] = {}
        for skill, findings in group.by_skill[:_MOST_AT_ONCE]:
            with suppress(StudioError):
                for remedy in mend(OwnFile(group.catalog, skill), findings):
                    by_label.setdefault(remedy.label, {})[skill.real_path] = remedy
        for label, by_file in by_label.items():
            first, *others = by_file.values()
            if not others:
                yield first
                continue
            title = f"{label} in {plural(len(by_file), 'skill')}"
            plans = (each.step for each in by_file.values() if isinstance(each.step, Plan))
            yield Remedy(title, f"In the first of them: {first.gain}", combined(title, plans))

    return remedies


def mending_key(text: OwnFile, findings: Sequence[Finding]) -> Iterator[Remedy]:
    """Renaming or removing a key of another tool's, which means something else here."""
    found = findings[0]
    for key, place in text.fields.places.items():
        if place.line != found.line:
            continue
        lines = text.data.split(b"\n")
        lines[place.line - 1] = lines[place.line - 1].replace(key.encode(), found.key.encode(), 1)
        renamed = b"\n".join(lines)
        is_read = found.key in text.catalog.rules.parser.read(renamed).header.frontmatter.values
        value = text.fields.values.get(key)
        gain = f"The agent then reads it as {found.key}."
        if found.key == _TOOLS:
            tools = brief(", ".join(split_tools(value)), 120)
            gain = f"While the skill runs, these need no approval: {tools}. It restricts nothing."
            if text.faults(renamed, Cause.BROAD_TOOLS):
                gain += " That is every command of Bash."
        elif found.key == "paths":
            gain = "The skill then waits until a matching file is touched."
        choices = text.remedy(f"Rename it to {found.key}", gain, renamed if is_read else None)
        gain = f"The skill runs as it does now, since {text.catalog.rules.title} ignores that key."
        removal = text.remedy(f"Remove {brief(key, 25)}", gain, text.with_field(key, None))
        # Whoever writes `tools` likely wants a limit, and the rename would grant the opposite.
        yield from removal + choices if found.key == _TOOLS else choices + removal


def dropping_links(text: OwnFile, findings: Sequence[Finding]) -> list[Remedy]:
    """Leaving only the words of the links to files that are not there."""
    lines = text.data.decode("utf-8", "surrogateescape").split("\n")
    places = {(each.line, each.column) for each in findings if each.path == text.path}
    count = 0
    for number, column in sorted(places, reverse=True):
        row = lines[number - 1] if number and number <= len(lines) else ""
        for link in _LINK.finditer(row):
            # Words that are the file's name would still send the model to it.
            is_named = _FILE_NAME.search(link["words"])
            if number and link.end("words") < column <= link.end() and not is_named:
                lines[number - 1] = row[: link.start()] + link["words"] + row[link.end() :]
                count += 1
    gain = "The words stay, and no longer send the model to a file."
    label = "Remove the link" if count == 1 else "Remove the links"
    if left := len(findings) - count:
        gain += f" That leaves {plural(left, 'other fault')}."
    return text.remedy(label, gain, "\n".join(lines).encode("utf-8", "surrogateescape"))


def unhiding(text: OwnFile, findings: Sequence[Finding]) -> list[Remedy]:
    cause = findings[0].cause
    key = HIDING_FIELDS[cause]
    if key not in text.fields.values:
        return []
    if cause is Cause.MODEL_ONLY:
        gain = f"{key} goes, so the skill is in the menu of commands."
        return text.remedy("Let it be typed", gain, text.with_field(key, None))
    gain = f"{key} goes. The skill takes room in the listing, and the model may run it by itself."
    return text.remedy("Let the model call it", gain, text.with_field(key, None))


def approving(text: OwnFile, findings: Sequence[Finding]) -> list[Remedy]:
    """Adding the rules that let the skill's shell snippets run."""
    cause = findings[0].cause
    before = len(text.faults(text.data, cause))
    rules: dict[str, None] = {}
    new = None
    left = findings
    # A snippet of several commands is refused for one at a time.
    for _ in range(_MOST_ROUNDS):
        more = [found.key for found in left if found.key and found.key not in rules]
        rules |= dict.fromkeys(more)
        if not more or (new := text.with_items(_TOOLS, list(rules))) is None:
            break
        left = text.faults(new, cause)
    gain = f"While the skill runs, these need no approval: {brief(', '.join(rules), 160)}."
    return text.remedy("Pre-approve its commands", gain, new) if len(left) < before else []


def mending_call(group: FindingGroup) -> Iterator[Remedy]:
    """Opening the skill that is called, letting the step do without it, or finding it."""
    catalog, name = group.catalog, group.lead.key
    callee = catalog.furthest(name)
    if callee and callee.state is State.OFF:
        yield from switching_on(catalog, [callee])
    elif callee and callee.cause is Cause.USER_ONLY:
        with suppress(StudioError):
            hidden = group.lead._replace(cause=Cause.USER_ONLY)
            for remedy in unhiding(OwnFile(catalog, callee), [hidden]):
                yield remedy._replace(label=f"Let the model call {callee.name}")
    yield from for_each_skill(_making_optional)(group)
    if callee is None:
        gain = f"Search your marketplaces for {name}, and install it."
        yield Remedy(f"Look for {name}", gain, RunAction("find_skills"))


def _making_optional(text: OwnFile, findings: Sequence[Finding]) -> list[Remedy]:
    names = {found.key for found in findings} - {""}
    data = text.data
    # Lint reports a name at its first call only, so the next shows once that is mended.
    for _ in range(_MOST_ROUNDS):
        faults = text.faults(data, Cause.CALLS_HIDDEN)
        found = next((each for each in faults if each.key in names and each.is_problem), None)
        if found is None or found.line is None:
            gain = f"The model is told to use {brief(', '.join(sorted(names)))} only if it can."
            return text.remedy("Make that step optional", gain, data)
        lines = data.decode("utf-8", "surrogateescape").split("\n")
        line = lines[found.line - 1]
        rest = _REST_OF_A_CALL.match(line, found.column - 1 + found.width)
        at = rest.end() if rest else len(line)
        if line.startswith(_OPTIONAL, at) or line.count("`", 0, at) % 2:
            break
        lines[found.line - 1] = line[:at] + _OPTIONAL + line[at:]
        data = "\n".join(lines).encode("utf-8", "surrogateescape")
    return []
