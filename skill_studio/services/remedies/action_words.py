"""The word for what the key that fixes would do first. It makes no plan and reads no file."""

from collections.abc import Sequence

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog


def action_word(catalog: Catalog, findings: Sequence[Finding]) -> str:
    """At most 12 cells, ending in "…" where it is a choice among several."""
    found = findings[0]
    skill = catalog.by_id.get(found.skill_id)
    if found.cause is Cause.OVER_BUDGET:
        return "make room"
    if found.cause is Cause.SHADOWED:
        return "keep one…"
    if found.fix:
        return "fix"
    if found.command:
        return "copy command"
    return "switch off" if skill and skill.root.plugin_id else "edit"
