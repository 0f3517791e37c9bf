"""The XML that several agents list their skills in."""

from html import escape


def tagged(indent: str, inner: str, **tags: object) -> str:
    """One `<skill>` element of a listing."""
    lines = (f"{inner}<{tag}>{text}</{tag}>" for tag, text in tags.items())
    return "\n".join([f"{indent}<skill>", *lines, f"{indent}</skill>"])


def escaped(text: str) -> str:
    """The text, escaped with all five of XML's named entities."""
    return escape(text).replace("&#x27;", "&apos;")


def available_skills(instruction: str, lines: list[str]) -> str:
    if not lines:
        return ""
    return "\n".join([instruction, "", "<available_skills>", *lines, "</available_skills>"])
