"""The rest of the Skill view: its entry in the listing, and the text that the model gets."""

from collections.abc import Sequence

from skill_studio.agents.registry import twin_of
from skill_studio.core.secrets.text import redact_text
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import estimate_tokens, one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.preview import Preview, twin_difference
from skill_studio.present.costs import budget_text
from skill_studio.present.duplicates import difference_lines
from skill_studio.present.lines import BLANK, Line, heading, line, warning_lines
from skill_studio.present.show import detail_lines, listed_as, reason_lines
from skill_studio.present.standby import standby_lines
from skill_studio.services.show import SkillPage
from skill_studio.services.standby import StandbyPage
from skill_studio.tui.paint.content import (
    content_lines,
    facts_line,
    has_real_text,
    twin_line,
    without_scratch_home,
    without_secrets,
)
from skill_studio.tui.paint.highlight import source_lines
from skill_studio.tui.paint.layout import width_of
from skill_studio.tui.paint.no_skill import offer
from skill_studio.tui.state import AppState

_MOST_DIFFS = 3
_LONGEST_UNSENT = 1_500


def entry_lines(catalog: Catalog, skill: Skill, width: int) -> list[Line]:
    """The entry, with the whole budget beside its cost where there is room."""
    title, *rest = listed_as(catalog, skill)
    whole = f" ▏{budget_text(catalog.listing)}"
    if skill.id in catalog.entries and width_of(title.text, whole) < width:
        end = len(title.text)
        marks = [*title.marks(), (end, end + len(whole), "muted")]
        title = title._replace(text=title.text + whole, stretches=marks)
    if skill.state is State.NAME_ONLY and skill.description:
        rest.append(line((f"Not sent: {one_line(skill.description[:_LONGEST_UNSENT])}", "muted")))
    return [title, *_redacted(rest)]


def waiting_lines(page: StandbyPage) -> list[Line]:
    return _redacted(standby_lines(page))


def _redacted(lines: Sequence[Line]) -> list[Line]:
    return [each._replace(text=redact_text(each.text, phrases=False)) for each in lines]


def text_lines(
    catalog: Catalog, view: Preview, typed: str, width: int, *, shows_source: bool
) -> list[Line]:
    if not view.document.text:
        return []
    if shows_source:
        text = redact_text(view.document.text, phrases=False)
        source = source_lines("SKILL.md", text, catalog.rules.parser)
        return [heading("The file"), *source]
    content = without_scratch_home(view.content, catalog.world)
    size = f"about {estimate_tokens(content.text):,} tokens" if has_real_text(view.skill) else ""
    can_run = view.skill.handles or view.skill.state.can_wake
    lines = [heading("The model gets" if can_run else "The model would get", size)]
    lines += [*facts_line(view, None, width), *warning_lines(view.warnings)]
    lines += twin_line(twin_difference(catalog, twin_of(catalog.rules), view, typed))
    return lines + content_lines(without_secrets(content))


def file_lines(state: AppState, page: SkillPage) -> list[Line]:
    """The fields, the files, and the other copies with their diff."""
    lines = detail_lines(page._replace(other_copies=[]))
    for copy in page.other_copies[:_MOST_DIFFS]:
        if page.skill.path and copy.path:
            lines += [BLANK, *difference_lines(page.catalog, page.skill, copy)]
    if page.skill.path:
        lines += [BLANK, offer(state, "review", "Review what it downloads, hides, reads and sends")]
    return lines


def server_lines(state: AppState, server: Skill) -> list[Line]:
    return [
        line((server.name, "title"), ("  MCP server", "muted")),
        *reason_lines(server),
        BLANK,
        line((server.description, "accent")),
        line(("From ", "muted"), state.world.pretty(server.path or ""), hang=6),
        BLANK,
        offer(state, "connect", "Connect, and list its skills and prompts"),
    ]
