"""A folder that has been made a plugin, and how users get it."""

from skill_studio.present.lines import Line, line, warning_lines
from skill_studio.services.publish import PublishProposal


def published_lines(proposal: PublishProposal) -> list[Line]:
    """What to do next. The warnings are here only if there was no change to show them with."""
    plan = proposal.plan
    warnings = plan.warnings if plan.is_empty else ()
    return [*warning_lines(warnings), *map(line, plan.notes)]


def publish_record(proposal: PublishProposal) -> dict[str, object]:
    return {"commands": proposal.commands}
