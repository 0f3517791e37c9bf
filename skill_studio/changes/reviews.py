"""The reviews that go before an update."""

from collections.abc import Iterable

from skill_studio.changes.install.update import Update
from skill_studio.diagnosis.review.report import Review, review
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.origins.candidates import Candidate


def update_reviews(catalog: Catalog, updates: Iterable[Update]) -> dict[Candidate, Review]:
    """Of each skill whose files would change, against the copy that is installed."""
    reviews = {}
    for update in updates:
        if update.record and update.candidate and update.status != "current":
            reviews[update.candidate] = review(catalog, update.candidate, update.record.folder)
    return reviews
