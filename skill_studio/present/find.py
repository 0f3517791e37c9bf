"""What a search for skills to install has found."""

from collections.abc import Sequence

from skill_studio.core.errors import StudioError
from skill_studio.core.text import one_line, plural
from skill_studio.present.costs import whole_budget_text
from skill_studio.present.lines import BLANK, Line, heading, labelled, line
from skill_studio.present.review import review_lines
from skill_studio.services import find
from skill_studio.sources.world import World

_LABEL_CELLS = 8


def fact_lines(world: World, item: find.SearchResult, cost: find.InstallCost) -> list[Line]:
    """Where a result comes from, what it costs in the listing, and how to get it."""
    facts = {
        "From": world.pretty(item.source),
        "Cost": _cost_words(cost),
        "Behind": item.old_copy.sentence if item.old_copy else "",
        "Get it": item.command,
    }
    return [labelled(label, text, _LABEL_CELLS, "accent") for label, text in facts.items() if text]


def preview_lines(world: World, preview: find.OfferPreview) -> list[Line]:
    item = preview.item
    lines = [heading(item.name, item.availability), *fact_lines(world, item, preview.cost)]
    text = preview.text or one_line(item.description)
    lines += [BLANK, *map(line, text.splitlines())]
    if preview.review:
        title = "Review of the whole plugin" if item.offering else "Review"
        lines += [BLANK, heading(title, preview.review.size), *review_lines(preview.review)]
    return lines


def scope_words(index: find.OfferIndex) -> str:
    """What is searched, to end a sentence with."""
    scope = index.scope
    text = (
        f"{plural(scope.skills, 'skill')} in {plural(scope.marketplaces, 'marketplace')} "
        f"and {plural(scope.sources, 'named source')}."
    )
    if index.catalog.rules.market is None:
        text += f" Marketplaces are not modelled for {index.catalog.rules.title}."
    return text


def closing_lines(index: find.OfferIndex, hits: Sequence[find.SearchHit]) -> list[Line]:
    """Why there is no result, or else how much room the listing has; then what was searched."""
    listing = index.catalog.listing
    lines = []
    if not index.items:
        lines.append(line("There is nothing to search."))
    elif not hits:
        lines.append(line("Nothing shares a word with that."))
    elif listing.budget is not None:
        lines.append(line(f"Your listing: {whole_budget_text(listing)}."))
    return [*lines, line((f"Searched {scope_words(index)}", "muted"))]


def search_record(
    index: find.OfferIndex, hits: Sequence[find.SearchHit], errors: Sequence[StudioError]
) -> dict[str, object]:
    return {"results": [_hit_record(index, hit) for hit in hits], "errors": list(map(str, errors))}


def _hit_record(index: find.OfferIndex, hit: find.SearchHit) -> dict[str, object]:
    item = hit.item
    cost = index.cost(item)
    return {
        "name": item.name,
        "source": item.source,
        "installed": item.is_installed,
        "behind": item.old_copy is not None,
        "description": item.description,
        "score": round(hit.score, 3),
        "words": hit.words,
        "cost": cost.own,
        "plugin_cost": cost.of_plugin,
        # Its released values are "characters" and "tokens".
        "unit": "characters" if index.catalog.listing.unit == "cells" else cost.unit,
        "command": item.command or None,
    }


def _cost_words(cost: find.InstallCost) -> str:
    if cost.own is None:
        return "unknown: the marketplace only points to its files"
    text = f"would take {cost.own:,} {cost.unit}"
    if cost.of_plugin in (None, cost.own):
        return text
    return f"{text}; {cost.of_plugin:,} with the rest of its plugin"
