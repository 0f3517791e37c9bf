"""Variables that nobody fills in."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, partial

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.subject import Fault, Subject, TextChange

_SKILL_DIR = "CLAUDE_SKILL_DIR"
_OWN_FOLDER = r"(?:CLAUDE_)?SKILLS?_(?:BASE_)?(?:DIR|DIRECTORY|ROOT|PATH|HOME|FOLDER)"
_NAME = rf"{_OWN_FOLDER}|CLAUDE_PLUGIN_(?:ROOT|DATA|DIR)|PLUGIN_ROOT|CLAUDE_PROJECT_(?:ROOT|PATH)"
_DOLLAR = re.compile(
    rf"\$(?:({_NAME})\b|\{{({_NAME}|ARGUMENTS)(:?-[^}}\n]{{0,200}})?\}}|(ARGUMENT)\b)"
)
_BRACED = re.compile(r"\{\{? ?((?i:skill[-_]?(?:dir|root|path)|basedir)) ?\}\}?(?=/)")
_EXPLAINS = r"=|[`*}]* *(?:=|:(?![-=])|—|is\b|means\b|refers\b|stands\b|with\b|to the\b|是|为|指)"
_REST_OF_PATH = re.compile(r"\"?(/[\w./-]{1,200})")
_GOES_ON_TO_A_FILE = re.compile(r"\"?/(?:\.\.?/)*\.?\w")
_ENTERS = re.compile(r"\b(?:cd|pushd|ls) \"?\Z")


def unknown_variables(subject: Subject) -> Iterator[Finding]:
    text = subject.text
    start = subject.body_start
    matches: list[re.Match[str]] = []
    if first := subject.search(_DOLLAR, "$"):
        matches += _DOLLAR.finditer(text, first.start())
    # Looking for one character first is much faster.
    if "}" in text and "}/" in text:
        matches += _BRACED.finditer(text, start)
    if not matches:
        return
    known = subject.rules.runner.variables(subject.survey, subject.skill)
    is_explained = cache(partial(_is_explained, text))
    faults = []
    changes = []
    doubtful = set()
    is_certain = True
    for match in sorted(matches, key=lambda match: match.start()):
        name = next(filter(None, match.groups()))
        is_filled = name in known and match[0] == f"${{{name}}}"
        follows_dollar = match.re is _BRACED and text[match.start() - 1] == "$"
        is_inside = follows_dollar and name.isupper()
        if is_filled or is_inside or not _is_used(subject, match, name) or is_explained(name):
            continue
        at = match.start() - 1 if follows_dollar else match.start()
        message = _message(text[at : match.end()], name, known, subject)
        faults.append(Fault(at, match.end(), message))
        if not _breaks_a_step(subject, match, is_misspelt=name in known):
            doubtful.add(faults[-1])
        if better := _better(name, known):
            changes.append(TextChange(at, match.end(), better))
            is_certain = is_certain and _is_certain(subject, match, better)
    can_mend = is_certain and len(changes) == len(faults)
    fix = subject.fix(changes) if can_mend else None
    advice = ""
    if changes:
        forms = dict.fromkeys(change.text for change in changes)
        advice = f"Write {' or '.join(forms)}."
    elif _SKILL_DIR in known:
        advice = f"Keep the files in the skill's folder, and write ${{{_SKILL_DIR}}}."
    breaking = [fault for fault in faults if fault not in doubtful]
    yield from subject.line_by_line(Cause.UNKNOWN_VARIABLE, breaking, fix, advice)
    effect = "The model gets it as written, and has to work out what it stands for."
    for found in subject.line_by_line(Cause.UNKNOWN_VARIABLE, sorted(doubtful), fix, advice):
        yield found._replace(severity=Severity.HINT, effect=effect)


def _breaks_a_step(subject: Subject, match: re.Match[str], *, is_misspelt: bool) -> bool:
    """A step needs its value, and a shell would put nothing there."""
    if match.re is _BRACED:
        is_shell_variable = subject.text[match.start() - 1] == "$"
    else:
        is_shell_variable = ":-" not in match[0]
    block = subject.markdown.block_at(match.start())
    if not is_shell_variable or (block and not block.may_be_shell):
        return False
    if "ARGUMENT" in match[0] or subject.in_snippet(match.start()):
        return True
    if _GOES_ON_TO_A_FILE.match(subject.text, match.end()):
        return True
    if block and is_misspelt:
        return True
    return bool(_ENTERS.search(subject.markdown.before(match.start())))


def _is_explained(text: str, name: str) -> bool:
    """The skill sets it, or tells the model what to put there."""
    if name.startswith(("CLAUDE_", "ARGUMENT")):
        return False
    # An assignment, a loop, a parameter and a sentence all name it without its signs.
    return bool(re.search(rf"{name}(?:{_EXPLAINS}|\b(?<![\w${{]{name})(?<!\{{ {name}))", text))


def _is_certain(subject: Subject, match: re.Match[str], better: str) -> bool:
    """The better variable leads to what the path goes on to name."""
    if better == "$ARGUMENTS" or better[2:-1] in match.groups():
        return ":-" not in match[0]
    folder = subject.folder_of(better)
    rest = _REST_OF_PATH.match(subject.text, match.end())
    if folder is None or rest is None or "PROJECT" in better:
        return False
    return os.path.exists(f"{folder}{rest[1].rstrip('.')}")


def _is_used(subject: Subject, match: re.Match[str], name: str) -> bool:
    """As opposed to mentioned, by a skill that teaches how to write plugins or hooks."""
    if name.startswith("ARGUMENT"):
        return subject.rules.runner.syntax is not None and "ARGUMENT=" not in subject.text
    if "PLUGIN" in name and ("plugin.json" in subject.text or "hooks.json" in subject.text):
        return False
    is_bare_mention = subject.markdown.span_at(match.start()) == match[0]
    return not is_bare_mention and not subject.text.startswith("\\", match.start() - 1)


def _better(name: str, known: Mapping[str, str | None]) -> str:
    if name.startswith("ARGUMENT"):
        return "$ARGUMENTS"
    if name.startswith("SKILLS"):
        return ""
    if name in known:
        wanted = name
    elif "PLUGIN" in name:
        wanted = "CLAUDE_PLUGIN_ROOT"
    elif "PROJECT" in name:
        wanted = "CLAUDE_PROJECT_DIR"
    else:
        wanted = _SKILL_DIR
    return f"${{{wanted}}}" if wanted in known else ""


def _message(written: str, name: str, known: Mapping[str, str | None], subject: Subject) -> str:
    if name in known:
        return f"{written} is not filled in, because only the exact form ${{{name}}} is."
    if name in ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA") and known:
        return f"{written} is filled in only for a plugin's skills, and this is not one."
    return f"{written} is not a variable that {subject.rules.title} fills in."
