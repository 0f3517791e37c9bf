"""The counts that the overview, `status` and the top bar lead with."""

from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.funnel import funnel
from skill_studio.engine.per_catalog import per_catalog


def funnel_labels(catalog: Catalog) -> dict[str, str]:
    """The words for each part, by its field. A part in the middle that is 0 is left out."""
    counts = funnel(catalog)
    labels = {"found": f"{counts.found:,} found"}
    if counts.duplicates:
        labels["duplicates"] = plural(counts.duplicates, "duplicate")
    if counts.not_offered:
        labels["not_offered"] = f"{counts.not_offered:,} not offered"
    if counts.standby:
        labels["standby"] = f"{counts.standby:,} on standby"
    return labels | {"listed": f"{counts.listed:,} listed"}


@per_catalog
def loss_label(catalog: Catalog) -> str:
    """How many skills are sent with less than their description; empty if none is."""
    clauses = []
    if name_only := funnel(catalog).name_only:
        clauses.append(f"{name_only:,} name only")
    if shortened := sum(entry.is_cut and bool(entry.text) for entry in catalog.listing.entries):
        clauses.append(f"{shortened:,} cut short")
    return ", ".join(clauses)
