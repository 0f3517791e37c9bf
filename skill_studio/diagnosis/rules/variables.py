"""Variables that nobody fills in."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.missing_files import teaches_plugins
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check, lazy_pattern
from skill_studio.diagnosis.rules.subject import Deferred, Fault, Subject, TextChange
from skill_studio.engine.catalog import Catalog

UNKNOWN_VARIABLE = LintRule(
    Cause.UNKNOWN_VARIABLE,
    Severity.WARNING,
    Stage.CALLABLE,
    when="The body has `$SKILL_DIR`, `{baseDir}` or the like, or a real variable in a form or a "
    "place where it is not filled in.",
    effect="The model gets it as written, and a shell turns it into nothing.",
    advice="Write a path relative to the skill's folder.",
    fires=[Example("Read $SKILL_DIR/a.txt.")],
    passes=[Example("```sh\nSKILL_DIR=/opt/x\ncat $SKILL_DIR/a\n```")],
)

_NAMES = conventions()
_PREFIX = _NAMES.variable_prefix
_OWN_FOLDER = rf"(?:{_PREFIX})?SKILLS?_(?:BASE_)?(?:DIR|DIRECTORY|ROOT|PATH|HOME|FOLDER)"
_NAME = (
    rf"{_OWN_FOLDER}|{_NAMES.plugin_root}|{_NAMES.plugin_data}|PLUGIN_ROOT"
    rf"|{_PREFIX}(?:PLUGIN_DIR|PROJECT_ROOT|PROJECT_PATH)"
)
_DOLLAR = lazy_pattern(
    rf"\$(?:({_NAME})\b|\{{({_NAME}|ARGUMENTS)(:?-[^}}\n]{{0,200}})?\}}|(ARGUMENT)\b)"
)
_BRACED = lazy_pattern(r"\{\{? ?((?i:skill[-_]?(?:dir|root|path)|basedir)) ?\}\}?(?=/)")
_EXPLAINS = r"=|[`*}]* *(?:=|:(?![-=])|—|is\b|means\b|refers\b|stands\b|with\b|to the\b|是|为|指)"
_REST_OF_PATH = lazy_pattern(r"\"?(/[\w./-]{1,200})")
_GOES_ON_TO_A_FILE = lazy_pattern(r"\"?/(?:\.\.?/)*\.?\w")
_ENTERS = lazy_pattern(r"\b(?:cd|pushd|ls) \"?\Z")


@check(FilePart.TEXT, order=110)
def unknown_variables(subject: Subject) -> Iterator[Finding | Deferred]:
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
    known = subject.variables
    is_explained = cache(partial(_is_explained, text))
    faults = []
    changes = []
    doubtful = set()
    needed: list[str | None] = []
    for match in sorted(matches, key=lambda match: match.start()):
        name = next(filter(None, match.groups()))
        is_filled = name in known and match[0] == f"${{{name}}}"
        follows_dollar = _is_braced(match) and text[match.start() - 1] == "$"
        is_inside = follows_dollar and name.isupper()
        if is_filled or is_inside or not _is_used(subject, match, name) or is_explained(name):
            continue
        at = match.start() - 1 if follows_dollar else match.start()
        message = _message(subject, text[at : match.end()], name)
        faults.append(Fault(at, match.end(), message))
        if not _breaks_a_step(subject, match, is_misspelt=name in known):
            doubtful.add(faults[-1])
        if better := _better(name, known):
            changes.append(TextChange(at, match.end(), better))
            # Respelling the same variable is always right, unless it loses a default value.
            if ":-" in match[0] or not _is_same_variable(match, better):
                needed.append(_path_meant(subject, match, better))
    can_mend = None not in needed and len(changes) == len(faults)
    fix = subject.fix(changes) if can_mend else None
    advice = ""
    if changes:
        forms = dict.fromkeys(change.text for change in changes)
        advice = f"Write {' or '.join(forms)}."
    elif _NAMES.skill_dir in known:
        advice = f"Keep the files in the skill's folder, and write ${{{_NAMES.skill_dir}}}."
    breaking = [fault for fault in faults if fault not in doubtful]
    findings = list(subject.line_by_line(UNKNOWN_VARIABLE, breaking, fix, advice))
    effect = "The model gets it as written, and has to work out what it stands for."
    for found in subject.line_by_line(UNKNOWN_VARIABLE, sorted(doubtful), fix, advice):
        findings.append(found._replace(severity=Severity.HINT, effect=effect))
    if fix and needed:
        yield _FixedIfThere(tuple(findings), frozenset(filter(None, needed)))
    else:
        yield from findings


class _FixedIfThere(NamedTuple):
    """Findings whose fix is right only if the paths that it writes lead somewhere."""

    findings: tuple[Finding, ...]
    paths: frozenset[str]

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterable[Finding]:
        if all(map(os.path.exists, self.paths)):
            return self.findings
        return [found._replace(fix=None) for found in self.findings]


def _is_braced(match: re.Match[str]) -> bool:
    return match[0].startswith("{")


def _breaks_a_step(subject: Subject, match: re.Match[str], *, is_misspelt: bool) -> bool:
    """Whether a step needs its value, and a shell would put nothing there."""
    if _is_braced(match):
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
    """Whether the skill sets it, or tells the model what to put there."""
    if name.startswith((_PREFIX, "ARGUMENT")):
        return False
    # An assignment, a loop, a parameter and a sentence all name it without its signs.
    return bool(re.search(rf"{name}(?:{_EXPLAINS}|\b(?<![\w${{]{name})(?<!\{{ {name}))", text))


def _is_same_variable(match: re.Match[str], better: str) -> bool:
    return better == "$ARGUMENTS" or better[2:-1] in match.groups()


def _path_meant(subject: Subject, match: re.Match[str], better: str) -> str | None:
    """The file that the text would name with another variable, if that can be told."""
    folder = subject.folder_of(better)
    rest = _REST_OF_PATH.match(subject.text, match.end())
    if folder is None or rest is None or "PROJECT" in better or _is_same_variable(match, better):
        return None
    return f"{folder}{rest[1].rstrip('.')}"


def _is_used(subject: Subject, match: re.Match[str], name: str) -> bool:
    """Whether it is used, and not just mentioned by a skill about writing plugins or hooks."""
    if name.startswith("ARGUMENT"):
        return subject.rules.runner.syntax is not None and "ARGUMENT=" not in subject.text
    if "PLUGIN" in name and teaches_plugins(subject):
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
        wanted = _NAMES.plugin_root
    elif "PROJECT" in name:
        wanted = _NAMES.project_dir
    else:
        wanted = _NAMES.skill_dir
    return f"${{{wanted}}}" if wanted in known else ""


def _message(subject: Subject, written: str, name: str) -> str:
    known = subject.variables
    if name in known:
        return f"{written} is not filled in, because only the exact form ${{{name}}} is."
    if name in (_NAMES.plugin_root, _NAMES.plugin_data) and known:
        return f"{written} is filled in only for a plugin's skills, and this is not one."
    return f"{written} is not a variable that {subject.rules.title} fills in."
