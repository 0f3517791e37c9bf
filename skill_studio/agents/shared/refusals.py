"""Why an agent passes over a file, or refuses it."""

from skill_studio.core.cause import Cause, FileFault, Reason, Refusal
from skill_studio.core.header import Header
from skill_studio.sources.folders import Found

_TYPE_WORDS: dict[type, str] = {
    bool: "true or false",
    float: "a number",
    list: "a list",
    dict: "a mapping",
    str: "text",
}


def refused(title: str, because: str, refusal: Refusal, key: str = "") -> Reason:
    text = f"{title} refuses the file, because {because}."
    return Reason(Cause.AGENT_REJECTS, text, key=key, facts=refusal)


def bad_value(title: str, because: str, key: str) -> Reason:
    return refused(title, because, Refusal(FileFault.BAD_VALUE), key)


def misencoded(title: str, header: Header) -> Reason | None:
    fault = header.encoding_fault
    if fault is None:
        return None
    if fault is FileFault.BYTE_ORDER_MARK:
        return refused(title, "it starts with a byte order mark", Refusal(fault))
    return refused(title, "it is not saved as UTF-8", Refusal(fault))


def unparsed(title: str, header: Header) -> Reason | None:
    frontmatter = header.frontmatter
    if not frontmatter.is_present:
        because = "it does not start with frontmatter between two --- lines"
        return refused(title, because, Refusal(FileFault.NO_FRONTMATTER))
    error = frontmatter.error
    if error and not frontmatter.is_repaired:
        because = f"its frontmatter is not valid YAML ({error.problem}, line {error.line})"
        return refused(title, because, Refusal(FileFault.BAD_YAML))
    return None


def missing(title: str, header: Header, key: str) -> Reason | None:
    if key in header.frontmatter.values:
        return None
    return refused(title, f"it has no {key}", Refusal(FileFault.MISSING_KEY), key)


def mistyped(title: str, header: Header, wanted: type, *keys: str) -> Reason | None:
    """The first of these fields that is there, with a value of another type."""
    values = header.frontmatter.values
    for key in keys:
        if key in values and not isinstance(values[key], wanted):
            found = _TYPE_WORDS.get(type(values[key]), "empty")
            because = f"{key} is {found}, and must be {_TYPE_WORDS[wanted]}"
            return refused(title, because, Refusal(FileFault.WRONG_TYPE, wanted), key)
    return None


def too_long(title: str, key: str, length: int, longest: int) -> Reason | None:
    if length <= longest:
        return None
    because = f"its {key} has {length:,} characters, and the limit is {longest:,}"
    return bad_value(title, because, key)


def empty(title: str, header: Header, key: str) -> Reason | None:
    if header.text(key).strip():
        return None
    return missing(title, header, key) or bad_value(title, f"its {key} is empty", key)


def hidden_folder(title: str, found: Found, *also: str) -> Reason | None:
    for part in found.name.split("/"):
        if part in also:
            return Reason(Cause.HIDDEN_FOLDER, f"{title} skips a folder named {part}.")
        if part.startswith("."):
            text = f"{title} skips a folder whose name starts with a dot, as {part} does."
            return Reason(Cause.HIDDEN_FOLDER, text)
    return None
