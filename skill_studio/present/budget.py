"""What the listing costs."""

from skill_studio.core.skill import State
from skill_studio.core.text import plural
from skill_studio.present.lines import Run
from skill_studio.services.costs import BudgetReport

WANT_LEAD: Run = ("Skills want ", "muted")
STAND_IN_NOTE = "Bundled skills show our summary, and cost the width of their real text."


def figure_runs(report: BudgetReport) -> list[Run]:
    """What the skills want of the budget, to follow `WANT_LEAD`."""
    listing = report.catalog.listing
    if listing.budget:
        limit = f" of {listing.budget:,} {listing.unit_word}"
        return [(f"{listing.wanted:,}", "bold"), (limit, "muted")]
    return [(f"{listing.used:,}", "bold"), (f" {listing.unit_word}, with no limit", "muted")]


def verdict_runs(report: BudgetReport) -> list[Run]:
    """Whether all fits, and if not, how much is lost."""
    catalog = report.catalog
    cut = catalog.listing.cut_count
    if report.left_out:
        left_out = f"{plural(len(report.left_out), 'skill')} left out altogether."
        return [(left_out, "warn"), (f"  {cut:,} cut", "muted")]
    if cut:
        sent = f"; {catalog.listing.used:,} {catalog.listing.unit_word} sent"
        return [(f"{plural(cut, 'description')} cut", "warn"), (sent, "muted")]
    if bare := sum(skill.state is State.NAME_ONLY for skill in catalog.skills):
        return [("Nothing is cut. ", "ok"), f"{bare:,} listed by name only."]
    return [("Every description fits.", "ok")]


def budget_record(report: BudgetReport) -> dict[str, object]:
    listing = report.catalog.listing
    skills = [
        {
            "name": skill.name,
            "tier": skill.tier,
            "state": skill.state,
            "cost": entry.cost,
            "wanted": entry.wanted,
        }
        for skill, entry, _ in report.costs
    ]
    return {
        "model": report.model.name if report.model else None,
        "budget": listing.budget,
        "used": listing.used,
        "wanted": listing.wanted,
        "unit": listing.unit,
        "skills": skills,
        "left_out": [skill.name for skill in report.left_out],
        "listing": listing.lines,
    }
