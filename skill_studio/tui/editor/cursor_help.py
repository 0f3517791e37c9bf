"""The lines under the text: the field at the cursor, its completions, or its finding."""

from collections.abc import Callable

from skill_studio.present.lines import Line, line, to_action
from skill_studio.tui.editor.text import SkillText
from skill_studio.tui.paint.findings import SEVERITY_STYLES


def cursor_help(
    text: SkillText, missing_name: Callable[[], str | None], create_key: str
) -> list[Line]:
    field = text.field
    key = f"{field.key} " if field.help else ""
    about = line((key, "primary"), (field.help, "muted"))
    if field.candidates:
        candidates = "  ".join(each.removesuffix(": ") for each in field.candidates)
        return [about, line(("tab ", "key"), (candidates, "accent"))]
    row, _ = text.cursor_location
    if finding := text.findings.get(row):
        style = SEVERITY_STYLES[finding.severity]
        if not field.help:
            about = line((finding.message, style))
        if name := missing_name():
            offer = (create_key, "key", to_action("create_missing"))
            return [about, line(offer, f" creates {name}")]
        return [about, line((finding.advice, style))]
    return [about]
