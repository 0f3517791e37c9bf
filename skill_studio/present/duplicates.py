"""Copies of one name, and rivals, side by side."""

from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import Contest, difference, other_files
from skill_studio.present.lines import BLANK, Line, Run, heading, joined, line, to_skill
from skill_studio.present.states import TIER_STYLES, glyph

_MOST_DIFFS = 5
_MOST_FILES_NAMED = 8
_LONGEST_DESCRIPTION = 1_500
_DIFF_STYLES = {"+": "ok", "-": "bad", "@": "muted", "\\": "muted"}


def contest_lines(catalog: Catalog, contest: Contest) -> list[Line]:
    """The tiers in their order, the rule that decided, and how the copies differ."""
    lines = [order_line(catalog, contest)]
    for at, (loser, rule) in enumerate(contest.losers):
        lines.append(line(rule))
        if contest.kind == "name" and at < _MOST_DIFFS and contest.winner.path and loser.path:
            lines += [*difference_lines(catalog, contest.winner, loser), BLANK]
    return lines


def order_line(catalog: Catalog, contest: Contest | None = None) -> Line:
    """The order in which tiers win a name. Those that hold one of the copies stand out."""
    holding = {skill.tier for skill in contest.copies} if contest else set()
    tiers: list[Run] = [
        (tier.label, f"bold {TIER_STYLES[tier]}" if tier in holding else "muted")
        for tier in catalog.rules.about.ranks
    ]
    return line(("First wins: ", "muted"), *joined(tiers, (" › ", "muted")), hang=2)


def difference_lines(catalog: Catalog, first: Skill, second: Skill) -> list[Line]:
    changes = difference(catalog, first, second)
    lines = [heading("How the copies differ")]
    for sign, skill in (("-", first), ("+", second)):
        place = catalog.world.pretty(skill.path) if skill.path else skill.name
        lines.append(line((f"{sign} {place}", f"bold {_DIFF_STYLES[sign]}"), hang=2))
    files = other_files(first, second)
    for words, names, style in (
        ("- only", files.only_in_first, "bad"),
        ("+ only", files.only_in_second, "ok"),
        ("Not the same", files.changed, "warn"),
    ):
        if names:
            lines.append(line((f"{words}: {first_few(names, _MOST_FILES_NAMED)}", style), hang=2))
    if files.is_partial:
        lines.append(line(("They have too many files to compare them all.", "warn")))
    if not changes:
        text = "The skill's own text is the same in both."
        if State.SHADOWED in (first.state, second.state) and not any(files):
            text = "The copies are the same, which does no harm until one is edited."
        return [*lines, line((text, "muted"))]
    return lines + [line((text, _DIFF_STYLES.get(text[:1], "")), hang=1) for text in changes]


def rival_lines(first: Skill, second: Skill, reason: str) -> list[Line]:
    lines = [line((f"They may fit the same requests: {reason}.", "muted"))]
    for skill in (first, second):
        name = (skill.name, "bold", to_skill(skill.id))
        lines.append(line(glyph(skill), name, (f"  {skill.tier}", TIER_STYLES[skill.tier])))
        lines.append(line("  ", one_line(skill.description[:_LONGEST_DESCRIPTION]), hang=2))
    return lines
