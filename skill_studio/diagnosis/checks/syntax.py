"""Frontmatter that is not valid YAML, and the quoting that would make it so."""

import re
from collections.abc import Iterator

from skill_studio.core import yaml12
from skill_studio.core.cause import Cause
from skill_studio.core.yaml12 import YamlError
from skill_studio.diagnosis.checks.subject import Change, Fault, Subject, quoted
from skill_studio.diagnosis.finding import Finding

_ENTRY = re.compile(r"^[^\s#-][^\n]*(?:\n(?:[\s#-][^\n]*|(?=\n)))*", re.MULTILINE)
_PAIR = re.compile(r"(?P<key>[\w-]+)(?P<colon>[ \t]*[:：][ \t\xa0\u3000]*)(?P<value>[^\r\n]*)")
_INNER_VALUE = re.compile(r"^(?:[ \t]*- +|[ \t]+[\w-]+: +)([^\r\n]+)", re.MULTILINE)
_TABS = re.compile(r"^\t+", re.MULTILINE)
_GUARDS = re.compile(r"^(disable-model-invocation|paths|allowed-tools):", re.MULTILINE)
_MOST_MENDED = 64_000


def yaml_faults(subject: Subject) -> Iterator[Finding]:
    error = subject.frontmatter.error
    if error is None:
        yield from _repeated_keys(subject)
    elif subject.frontmatter.is_repaired:
        yield from _repaired(subject, error)
    else:
        yield from _invalid(subject, error)


def _invalid(subject: Subject, error: YamlError) -> Iterator[Finding]:
    changes = [] if error.is_limit else mending(subject)
    fix = (
        subject.fix(changes)
        if changes and not subject.changed(changes).header.frontmatter.error
        else None
    )
    at = subject.offset(error.line, error.column)
    if changes and not any(
        start <= subject.line_end(at) and end >= at - error.column for start, end, _ in changes
    ):
        at = changes[0].start
    lost = _GUARDS.findall(subject.text, subject.frontmatter.start, subject.frontmatter.end)
    effect = f"Every field is lost{', ' + ' and '.join(dict.fromkeys(lost)) + ' included' if lost else ''}."
    message = f"The frontmatter is not valid YAML: {_plainly(subject, error, at)}."
    advice = "Make the frontmatter smaller and flatter." if error.is_limit else ""
    yield subject.finding(Cause.YAML_INVALID, message, (at, at), fix, advice)._replace(
        effect=effect
    )


def _plainly(subject: Subject, error: YamlError, at: int) -> str:
    line = subject.markdown.before(at) + subject.markdown.after(at)
    if pair := _PAIR.match(line):
        if "：" in pair["colon"]:
            return f"{pair['key']} is followed by a full-width colon, and YAML needs : and a space"
        if odd := re.search(r":([\xa0\u3000])", pair["colon"]):
            return (
                f"{pair['key']}: is followed by U+{ord(odd[1]):04X}, which only looks like a space"
            )
        if pair["colon"].endswith(":") and pair["value"]:
            return f"{pair['key']}: needs a space after its colon"
    if "mapping values" in error.problem:
        return "a colon and a space stand inside a value that is not quoted"
    if "quoted" in error.problem and "end of" in error.problem:
        return "a quote is never closed"
    return error.problem


def _repaired(subject: Subject, error: YamlError) -> Iterator[Finding]:
    """The fix writes down what the agent's repair reads: as little of it as gives the same values."""
    for changes in (mending(subject), _agents_repair(subject)):
        after = subject.changed(changes).header.frontmatter
        if changes and not after.error and repr(after.values) == repr(subject.values):
            faults = (Fault(start, end, _needs_quotes(subject, start)) for start, end, _ in changes)
            yield from subject.line_by_line(
                Cause.YAML_REPAIRED, faults, subject.fix(changes, is_safe=True)
            )
            return
    at = subject.offset(error.line, error.column)
    yield subject.finding(
        Cause.YAML_REPAIRED,
        f"The frontmatter is not valid YAML as written: {error.problem}.",
        (at, at),
    )


def _needs_quotes(subject: Subject, at: int) -> str:
    pair = _PAIR.match(subject.markdown.before(at) + subject.markdown.after(at))
    if pair is None:
        return "The line is indented with a tab, which YAML does not allow."
    sign = (
        '": "'
        if ": " in pair["value"] and pair["value"][0].isalnum()
        else "signs that YAML reads as its own"
    )
    return f"The value of {pair['key']} holds {sign} and is not quoted, which is not valid YAML."


def _agents_repair(subject: Subject) -> list[Change]:
    changes, at = [], subject.frontmatter.start
    source = subject.text[at : subject.frontmatter.end]
    for old, new in zip(
        source.split("\n"), subject.rules.parser.repair(source).split("\n"), strict=True
    ):
        changes += [Change(at, at + len(old), new)] if old != new else []
        at += len(old) + 1
    return changes


def mending(subject: Subject) -> list[Change]:
    """Changes to each top-level entry that does not parse on its own."""
    start, end = subject.frontmatter.start, subject.frontmatter.end
    entries = _ENTRY.finditer(subject.text, start, end) if end - start < _MOST_MENDED else ()
    return [
        Change(entry.start() + first, entry.start() + last, text)
        for entry in entries
        if not _parses(entry[0])
        for first, last, text in _mended(entry[0].rstrip(), subject.newline)
    ]


def _mended(entry: str, newline: str) -> list[Change]:
    if (pair := _PAIR.match(entry)) is None:
        return []
    value, rest = pair["value"].rstrip(), entry[pair.end() :]
    colon = (
        []
        if re.fullmatch(r":[ \t]+", pair["colon"])
        else [Change(*pair.span("colon"), ": " if value else ":")]
    )
    if not value or value[0] in "|>":
        inner = [Change(*tabs.span(), "  " * len(tabs[0])) for tabs in _TABS.finditer(entry)]
        items = () if value else _INNER_VALUE.finditer(entry)
        inner += [
            Change(*item.span(1), _requoted(item[1].rstrip()))
            for item in items
            if not _parses(f"k: {item[1]}")
        ]
        return sorted(inner + colon * ("：" in pair["colon"]))
    start = pair.start("value")
    if re.search(r"\n[ \t]+[^\s#]", rest):
        indent = re.search(r"\n( +)", rest)
        return [*colon, Change(start, start, f">-{newline}{indent[1] if indent else '  '}")]
    return (
        colon
        if _parses(f"k: {value}")
        else [*colon, Change(start, start + len(value), _requoted(value))]
    )


def _requoted(value: str) -> str:
    quote = value[:1]
    if quote in ("'", '"') and (value.endswith(quote) or value.count(quote) == 1):
        value = value[1:].removesuffix(quote).replace('\\"', '"')
    return quoted(value)


def _parses(entry: str) -> bool:
    try:
        return isinstance(yaml12.parse(entry).value, dict)
    except YamlError as error:
        # Its anchor may be in another entry.
        return "undefined alias" in error.problem and bool(re.search(r"\*[\w-]+\s*$", entry))


def _repeated_keys(subject: Subject) -> Iterator[Finding]:
    frontmatter = subject.frontmatter
    for key in list(dict.fromkeys(frontmatter.repeated_keys))[:10]:
        entries = _ENTRY.finditer(subject.text, frontmatter.start, frontmatter.end)
        copies = [entry for entry in entries if entry[0].startswith(f"{key}:")]
        if len(copies) > 1:
            message = (
                f"{key} is set again on line {subject.header.line_of(key)}, so this value is lost."
            )
            yield subject.finding(
                Cause.REPEATED_KEY, message, (copies[0].start(), copies[0].start() + len(key))
            )
