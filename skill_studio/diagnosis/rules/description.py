"""What the model has to choose a skill by."""

import re
from collections.abc import Iterator

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import brief
from skill_studio.core.secrets import Redaction, redact_quote
from skill_studio.core.skill import Kind
from skill_studio.core.text import utf16_head, utf16_length
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import Subject, TextChange, quoted

_TRIGGER_KEY = re.compile(
    r"(?:use|activate|invoke)[-_]?when|when(?:[-_]?to[-_]?use)?|trigger(?:s|[-_]\w+)?", re.I
)
_SAYS_WHEN = re.compile(
    r"\b(?:when(?:ever)?|if|trigger\w*|before|after|asks?|asked"
    r"|use[ds]? (?:this|it|for|to|on|in|during))\b"
    r"|[当當时時]|用于|用於|适用|適用|触发|觸發|場合|とき|때"
)
_WHEN_HEADING = re.compile(
    r"# *(?i:when to (?:use|activate|invoke|apply)|triggers?\b|何时使用|使用时机|使用场景|触发)"
)
# Where a script has no spaces, two characters count as a word.
_WORD = re.compile(r"[A-Za-z0-9À-ӿ]+|\w{1,2}")
_FEWEST_WORDS = 4
_LONGEST_ESCAPE = len("&quot;")


def lost_to_comment(subject: Subject) -> Iterator[Finding]:
    if subject.frontmatter.error:
        return
    for key in ("description", "when_to_use"):
        place = subject.frontmatter.places.get(key)
        if not place or place.style or key not in subject.rules.about.fields:
            continue
        start, end = subject.value_range(key)
        rest = subject.text[end : subject.line_end(end)].rstrip()
        comment = rest.lstrip()
        kept = subject.text[start:end]
        is_remark = comment.startswith("# ") and (
            kept.endswith((".", "。", "!", "?", "]")) or rest.startswith("  ")
        )
        if comment.startswith("#") and not is_remark:
            stop = end + len(rest)
            whole = quoted((kept + rest).strip())
            if not kept:
                whole = f" {whole}"
            fix = subject.fix([TextChange(start, stop, whole)]) if "\n" not in kept else None
            shown = Redaction(kept + rest).part(len(kept + rest) - len(comment))
            message = f'A # starts a comment in {key}, which loses "{brief(shown, 200)}".'
            yield subject.finding(
                Cause.DESCRIPTION_COMMENT, message, (stop - len(comment), stop), fix
            )


def cut_short(subject: Subject) -> Iterator[Finding]:
    longest = subject.rules.lister.longest_text(subject.survey)
    skill = subject.skill
    written = len(skill.description) + len(subject.header.when_to_use) + len(skill.suffix)
    if not longest or _LONGEST_ESCAPE * written < longest:
        return
    text = subject.rules.lister.whole_text(skill)
    length = utf16_length(text)
    if length > longest and not subject.header.hidden_from_model:
        lost = text[len(utf16_head(text, longest - 1)) :]
        shown = Redaction(text).part(len(text) - len(lost))
        message = (
            f"Its description has {length:,} characters and is cut at {longest:,}, "
            f'losing "{brief(shown, 200)}".'
        )
        start = subject.key_range("description")[0]
        at = subject.text.rfind(lost[:30], start, subject.frontmatter.end)
        where = (at, at + len(lost)) if at >= 0 else subject.key_range("description")
        yield subject.finding(Cause.DESCRIPTION_CUT, message, where)


def vague(subject: Subject) -> Iterator[Finding]:
    header = subject.header
    frontmatter = subject.frontmatter
    if header.hidden_from_model or (frontmatter.error and not frontmatter.is_repaired):
        return
    fields = subject.rules.about.fields
    text = header.description
    if "when_to_use" in fields:
        text += f" {header.when_to_use}"
    text = text.strip()
    says_when = "when" in text or _SAYS_WHEN.search(text.lower())
    if says_when and text.count(" ") >= _FEWEST_WORDS:
        return
    where = subject.key_range("description")
    unseen = [key for key in subject.values if key not in fields and _TRIGGER_KEY.fullmatch(key)]
    if not text:
        shown = brief(redact_quote(subject.skill.description, header.opening))
        message = f'It has no description, so the model gets "{shown}".'
        if subject.skill.description and subject.skill.kind is Kind.SKILL:
            yield subject.finding(Cause.VAGUE_DESCRIPTION, message, where)
    elif unseen and not says_when:
        message = f"Its triggers are in {unseen[0]}, a key that the model never sees."
        yield subject.finding(Cause.VAGUE_DESCRIPTION, message, subject.key_range(unseen[0]))
    elif len(_WORD.findall(text[:80])) < _FEWEST_WORDS:
        yield subject.finding(
            Cause.VAGUE_DESCRIPTION, f'"{brief(text)}" says too little to choose it by.', where
        )
    elif not says_when and (heading := _WHEN_HEADING.search(subject.text, subject.body_start)):
        message = (
            "Only the body says when to use it, and the model reads the body after it has chosen."
        )
        yield subject.finding(Cause.VAGUE_DESCRIPTION, message, heading.span())
