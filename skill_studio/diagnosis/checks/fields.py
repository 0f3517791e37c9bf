"""Keys and values that the agent reads differently from their author, or not at all."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from skill_studio.core.cause import Cause
from skill_studio.core.fields import FIELDS
from skill_studio.core.header import FALSE_WORDS, TRUE_WORDS
from skill_studio.core.phrases import brief
from skill_studio.core.scalars import shown
from skill_studio.core.skill import Kind, Tier
from skill_studio.core.tools import parse_rule
from skill_studio.diagnosis.checks.subject import MOST_OF_A_KIND, Change, Subject
from skill_studio.diagnosis.finding import Finding

# What other tools call the same thing.
_OTHER_NAMES = {
    "tools": "allowed-tools",
    "globs": "paths",
    "applyto": "paths",
    "desc": "description",
}
_INERT = frozenset({"license", "metadata", "compatibility"})
_SWITCHES = ("disable-model-invocation", "user-invocable")
_LISTS = ("allowed-tools", "disallowed-tools", "paths", "arguments")
_TEXTS = ("description", "model", "agent")


def misspelt_keys(subject: Subject) -> Iterator[Finding]:
    fields, values = subject.rules.about.fields, subject.values
    for key in [key for key in values if key not in fields and key not in FIELDS][:MOST_OF_A_KIND]:
        if (
            (meant := _meant(key, fields))
            and meant not in values
            and (meant != "paths" or subject.folder)
        ):
            where = subject.key_range(key)
            fix = (
                subject.fix([Change(*where, meant)]) if subject.text[slice(*where)] == key else None
            )
            message = f"{brief(key)} is not a field; {subject.rules.title} reads {meant}."
            yield subject.finding(
                Cause.MISSPELT_KEY, message, where, fix, f"Rename the key to {meant}."
            )
    for key, value in values.items():
        for switch in _SWITCHES if isinstance(value, dict) else ():
            if (
                isinstance(value, dict)
                and switch in value
                and switch in fields
                and switch not in values
            ):
                at = max(subject.text.find(switch, subject.key_range(key)[0]), 0)
                message = (
                    f"{switch} is indented under {brief(key)}, and counts only at the top level."
                )
                yield subject.finding(
                    Cause.MISSPELT_KEY, message, (at, at + len(switch)), advice="Remove the indent."
                )


@lru_cache(maxsize=1_024)
def _meant(key: str, fields: frozenset[str]) -> str | None:
    known = {_letters(field): field for field in fields - _INERT}
    letters = _letters(key[:60])
    if _OTHER_NAMES.get(letters) in fields:
        return _OTHER_NAMES[letters]
    if letters in ("agents", "models", "names", "contexts"):
        # Catalogs of skills keep lists of their own under these.
        return None
    swapped = [name for name in known if name[0] == letters[:1] and sorted(name) == sorted(letters)]
    close = swapped or get_close_matches(letters, known, 1, 0.86)
    return known[close[0]] if close else None


def _letters(key: str) -> str:
    return re.sub(r"[\s_.-]", "", key.lower())


def invalid_values(subject: Subject) -> Iterator[Finding]:
    for key, value in subject.values.items():
        if (
            key in subject.rules.about.fields
            and key in FIELDS
            and (wanted := _wanted(key, value, subject.header.text(key)))
        ):
            where, text = subject.value_range(key), "" if value is None else shown(value)
            close = get_close_matches(text.lower()[:40], FIELDS[key].choices, 1, 0.75)
            fix = (
                subject.fix([Change(*where, close[0])])
                if close and not subject.frontmatter.error
                else None
            )
            message = f"{key} is {brief(text, 40) or 'empty'}, and must be {wanted}."
            advice = f"Write {key}: {close[0]}." if close else f"Make it {wanted}."
            found = subject.finding(Cause.INVALID_VALUE, message, where, fix, advice)
            yield found._replace(effect="It counts as false.") if FIELDS[key].is_switch else found


def _wanted(key: str, value: object, text: str) -> str | None:
    """What the value should have been, when it is something else."""
    field = FIELDS[key]
    if value is None or value == "":
        return "true or false" if key == "user-invocable" else None
    if field.is_switch:
        return None if text.strip().lower() in TRUE_WORDS | FALSE_WORDS else "true or false"
    if field.choices:
        is_known = (text if key == "context" else text.lower()) in field.choices
        return None if is_known else f"{', '.join(field.choices[:-1])} or {field.choices[-1]}"
    if key in _LISTS:
        items = value if isinstance(value, list) else [value]
        return None if all(isinstance(item, str) for item in items) else "text, or a list of texts"
    if key == "hooks":
        return None if isinstance(value, dict) else "a table of events"
    is_wrong = (
        isinstance(value, list | dict) if key == "description" else not isinstance(value, str)
    )
    return "text" if key in _TEXTS and is_wrong else None


def ignored_keys(subject: Subject) -> Iterator[Finding]:
    header, rules = subject.header, subject.rules
    if subject.values.get("agent") and "agent" in rules.about.fields and not header.forks:
        message = "agent names a sub-agent, but without context: fork the skill runs inline."
        advice = "Add context: fork, or remove agent."
        yield subject.finding(Cause.IGNORED_KEY, message, subject.key_range("agent"), advice=advice)
    for key in ("disable-model-invocation", "paths", "when_to_use"):
        if subject.values.get(key) and key not in rules.about.fields:
            yield subject.finding(
                Cause.IGNORED_KEY, f"{rules.title} does not read {key}.", subject.key_range(key)
            )


def broad_tools(subject: Subject) -> Iterator[Finding]:
    if "allowed-tools" in subject.rules.about.fields and "Bash" in subject.header.text(
        "allowed-tools"
    ):
        for tool in subject.header.allowed_tools:
            if parse_rule(tool) in (("Bash", None), ("Bash", ":*"), ("Bash", "*:*")):
                where = subject.key_range("allowed-tools")
                yield subject.finding(
                    Cause.BROAD_TOOLS,
                    f"allowed-tools has {tool}, which covers every command.",
                    where,
                )
                return


def unusable_name(subject: Subject) -> Iterator[Finding]:
    skill, name = subject.skill, subject.header.name.strip()
    if skill.kind is not Kind.SKILL or subject.folder is None:
        name = ""
    folder = subject.folder.name if subject.folder else ""
    if folder.isascii() and len(f"{name}{skill.name}".split()) == 1:
        return
    where = subject.value_range("name")
    own = skill.name.rpartition(":")[2]
    if (
        skill.tier is Tier.PLUGIN
        and own.isascii()
        and not folder.isascii()
        and len(own) >= len(folder)
        and "-" in own
    ):
        message = f"A plugin's skill keeps only the ASCII letters of its folder, so {folder} becomes {skill.name}."
        yield subject.finding(
            Cause.NAME_UNUSABLE, message, where, advice="Give the folder an ASCII name."
        )
    elif len(name.split()) > 1:
        can_mend = re.fullmatch(r"[^\W\d][\w.-]*", folder) and not subject.frontmatter.error
        fix = subject.fix([Change(*where, folder)]) if can_mend else None
        result = (
            "it cannot be typed as a command"
            if name in skill.name
            else f"the skill goes only by {skill.name}"
        )
        message = f'The name "{brief(name)}" has a space, so {result}.'
        yield subject.finding(
            Cause.NAME_UNUSABLE, message, where, fix, f"Write name: {folder}." if can_mend else ""
        )
    elif len(own.split()) > 1:
        message = f'The name "{brief(skill.name)}" has a space, so it cannot be typed as a command.'
        yield subject.finding(
            Cause.NAME_UNUSABLE, message, (0, 0), advice="Rename it with hyphens for spaces."
        )
