"""What the model has to choose a skill by."""

import re
from collections.abc import Iterator

from skill_studio.core.cause import Cause
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Kind
from skill_studio.core.text import utf16_head, utf16_length
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import Subject, TextChange, quoted

DESCRIPTION_COMMENT = LintRule(
    Cause.DESCRIPTION_COMMENT,
    Severity.WARNING,
    Stage.PARSED,
    when="A space and `#` start a YAML comment inside an unquoted description. The message shows "
    "the lost words.",
    effect="The model never sees the words from the # on.",
    advice="Put the value in double quotes.",
    fires=[Example(description="Posts to the #releases room")],
    passes=[Example(description="Writes C# for the team")],
)
DESCRIPTION_CUT = LintRule(
    Cause.DESCRIPTION_CUT,
    Severity.WARNING,
    Stage.BUDGET,
    when="The description is longer than one entry may be, or goes on in a line that YAML takes "
    "for another key. The message shows the lost words.",
    effect="The model never sees the end.",
    advice="Shorten it, with the triggers first.",
    fires=[Example(description="word " * 400), Example(fields="Use when: a release is due")],
    passes=[Example(description="w" * 1_536), Example(fields="Last updated: 2026-01-05")],
)
GARBLED_DESCRIPTION = LintRule(
    Cause.GARBLED_DESCRIPTION,
    Severity.WARNING,
    Stage.PARSED,
    when="The description was once saved in the wrong encoding, as in `cafÃ©`, or starts with "
    "YAML's `>` or `|` as text.",
    effect="The model has those characters to choose the skill by.",
    advice="Write the description again, and save the file as UTF-8.",
    fires=[Example(description="Orders from the cafÃ©"), Example(description='"> Drafts notes"')],
    passes=[Example(description="Commande au café, à SÃO PAULO"), Example(description=">\n  Hi")],
)
VAGUE_DESCRIPTION = LintRule(
    Cause.VAGUE_DESCRIPTION,
    Severity.HINT,
    Stage.CHOSEN,
    when="The description says too little, or the triggers are only in the body or in a key that "
    "the model never sees. It is a warning where a skill has no description at all.",
    effect="The model chooses by the description alone, and may pass the skill over.",
    advice="Say in the description what it does and when to use it, in the words that users type.",
    fires=[Example(description="A helper.")],
    passes=[Example("## When to use")],
    is_moot=lambda catalog, skill, found: skill.has_cause(Cause.NO_DESCRIPTION),
)

_TRIGGER_KEY = lazy_pattern(
    r"(?:use|activate|invoke)[-_]?when|when(?:[-_]?to[-_]?use)?|trigger(?:s|[-_]\w+)?", re.I
)
_SAYS_WHEN = lazy_pattern(
    r"\b(?:when(?:ever)?|if|trigger\w*|before|after|asks?|asked"
    r"|use[ds]? (?:this|it|for|to|on|in|during))\b"
    r"|[当當时時]|用于|用於|适用|適用|触发|觸發|場合|とき|때"
)
_WHEN_HEADING = lazy_pattern(
    r"# *(?i:when to (?:use|activate|invoke|apply)|triggers?\b|何时使用|使用时机|使用场景|触发)"
)
_OPENS_TRIGGERS = lazy_pattern(
    r"(?:(?:use|activate|invoke)\b.{0,20}\b(?:when|for|if)|when to use|triggers? (?:on|when))\b",
    re.I,
)
_NEXT_LINE = lazy_pattern(r"[ \t]*\r?\n(?P<indent>[ \t]*)(?P<words>[^\r\n]+)")
_STRAY_SIGN = lazy_pattern(r"\A[>|][+-]?(?=\s|\Z)")
_LOST_LETTERS = lazy_pattern(r"\ufffd+|\?{4,}|(?:\\u[0-9a-fA-F]{4}){2,}")
# UTF-8 that was read as Windows-1252: a first byte, then what follows one.
_FOLLOWER = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_AS_WESTERN = lazy_pattern(f"(?:[ÃÐÑ]{_FOLLOWER}|[â-ï]{_FOLLOWER}{{2}})+")
_WIDE_RUN = lazy_pattern("[^\x00-\x7f]{6,60}")
_MISREAD_SHARE = 0.7
_LEAD_IN = 40
# Where a script has no spaces, two characters count as a word.
_WORD = lazy_pattern(r"[A-Za-z0-9À-ӿ]+|\w{1,2}")
_FEWEST_WORDS = 4
_LONGEST_ESCAPE = len("&quot;")


@check(FilePart.FIELDS, order=40)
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
        below = None if comment else _NEXT_LINE.match(subject.text, end)
        if kept and below and below["indent"] and _goes_on_as_comment(below["words"]):
            shown = _shown_end(f"{kept} {below['words']}", below["words"])
            message = _comment_message(key, shown)
            yield subject.finding(DESCRIPTION_COMMENT, message, below.span("words"))
        is_remark = comment.startswith("# ") and (
            kept.endswith((".", "。", "!", "?", "]")) or rest.startswith("  ")
        )
        if comment.startswith("#") and (not is_remark or _goes_on_as_comment(comment)):
            stop = end + len(rest)
            whole = quoted((kept + rest).strip())
            if not kept:
                whole = f" {whole}"
            fix = subject.fix([TextChange(start, stop, whole)]) if "\n" not in kept else None
            shown = _shown_end(kept + rest, comment)
            message = _comment_message(key, shown)
            yield subject.finding(DESCRIPTION_COMMENT, message, (stop - len(comment), stop), fix)


def _comment_message(key: str, lost: str) -> str:
    lost = lost.removesuffix(".")
    return f'A # starts a comment in {key}, so the model never sees "{lost}".'


def _goes_on_as_comment(text: str) -> bool:
    """Whether it is a comment that reads as more of the description: "#12 …" or "# Use when …"."""
    if text.startswith("# "):
        return bool(_OPENS_TRIGGERS.match(text, len("# ")))
    return text.startswith("#") and text[1:2].isalnum()


@check(FilePart.FIELDS, order=40)
def lost_to_a_key(subject: Subject) -> Iterator[Finding]:
    keys = list(subject.values)
    if subject.header.hidden_from_model or "description" not in keys[:-1]:
        return
    key = keys[keys.index("description") + 1]
    if " " in key and _OPENS_TRIGGERS.match(key) and key in subject.frontmatter.places:
        start = subject.key_range(key)[0]
        end = subject.line_end(start)
        lost = brief(subject.text[start:end], 200)
        message = f'YAML takes the line after the description for a key, which loses "{lost}".'
        advice = "Join the lines into one description, in double quotes."
        yield subject.finding(DESCRIPTION_CUT, message, (start, end), advice=advice)


@check(FilePart.FIELDS, order=40)
def garbled(subject: Subject) -> Iterator[Finding]:
    text = subject.header.description
    if text.startswith((">", "|")) and (sign := _STRAY_SIGN.match(text)):
        message = f"Its description starts with {sign[0]} as text, and not as a sign of YAML."
        advice = f"Remove the {sign[0]}, or start the text on the next line, indented."
        where = subject.value_range("description")
        yield subject.finding(GARBLED_DESCRIPTION, message, where, advice=advice)
    elif damage := _damaged_part(text, subject.data):
        message = f'Its description is garbled: the model gets "{_shown_end(text, damage)}".'
        yield subject.finding(GARBLED_DESCRIPTION, message, subject.value_range("description"))


def _damaged_part(text: str, data: bytes | None) -> str:
    """The text from a little before a wrong encoding shows in it; empty if none does."""
    if text.isascii() and "????" not in text and "\\u" not in text:
        return ""
    found = _AS_WESTERN.search(text) or _LOST_LETTERS.search(text)
    if found and found[0].startswith("\ufffd") and data and "\ufffd".encode() not in data:
        # Bytes that are not UTF-8 have a rule of their own.
        return ""
    if found is None and (run := _WIDE_RUN.search(text)) and _is_utf8_read_as_gbk(run[0]):
        found = run
    return text[max(found.start() - _LEAD_IN, 0) :] if found else ""


def _is_utf8_read_as_gbk(run: str) -> bool:
    data = run.encode("gb18030", "ignore")
    meant = data.decode("utf-8", "ignore")
    chinese = sum("\u3000" <= each <= "\u9fff" or "\uff00" <= each <= "\uffef" for each in meant)
    # A letter takes three bytes in UTF-8, and two in GBK.
    return chinese * 3 > len(run) * 2 * _MISREAD_SHARE


@check(FilePart.FIELDS, order=40)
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
        shown = _shown_end(text, lost)
        message = (
            f"Its description has {length:,} characters and is cut short at {longest:,}, "
            f'losing "{shown}".'
        )
        start = subject.key_range("description")[0]
        at = subject.text.rfind(lost[:30], start, subject.frontmatter.end)
        where = (at, at + len(lost)) if at >= 0 else subject.key_range("description")
        yield subject.finding(DESCRIPTION_CUT, message, where)


@check(FilePart.FIELDS, order=40)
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
        from skill_studio.core.secrets import redact_quote

        shown = brief(redact_quote(subject.skill.description, header.opening))
        message = f'It has no description, so the model gets "{shown}".'
        if subject.skill.description and subject.skill.kind is Kind.SKILL:
            found = subject.finding(VAGUE_DESCRIPTION, message, where)
            yield found._replace(severity=Severity.WARNING)
    elif unseen and not says_when:
        message = f"Its triggers are in {unseen[0]}, a key that the model never sees."
        yield subject.finding(VAGUE_DESCRIPTION, message, subject.key_range(unseen[0]))
    elif len(_WORD.findall(text[:80])) < _FEWEST_WORDS:
        yield subject.finding(
            VAGUE_DESCRIPTION, f'"{brief(text)}" says too little to choose it by.', where
        )
    elif not says_when and (heading := _WHEN_HEADING.search(subject.text, subject.body_start)):
        message = (
            "Only the body says when to use it, and the model reads the body after it has chosen."
        )
        yield subject.finding(VAGUE_DESCRIPTION, message, heading.span())


def _shown_end(text: str, end: str) -> str:
    """The end of a text, kept short, without any secret that the whole text gives away."""
    from skill_studio.core.secrets import Redaction

    return brief(Redaction(text).part(len(text) - len(end)), 200)
