"""The XML that several agents list their skills in."""


def tagged(indent: str, inner: str, **tags: object) -> str:
    """One `<skill>` element of a listing."""
    lines = (f"{inner}<{tag}>{text}</{tag}>" for tag, text in tags.items())
    return "\n".join([f"{indent}<skill>", *lines, f"{indent}</skill>"])


def available_skills(instruction: str, lines: list[str]) -> str:
    return (
        "\n".join([instruction, "", "<available_skills>", *lines, "</available_skills>"])
        if lines
        else ""
    )
