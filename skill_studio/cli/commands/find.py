from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.core.errors import UsageError
from skill_studio.diagnosis.search import Hit, OfferIndex, fetch_sources
from skill_studio.sources.preferences import preferences_file, read_preferences

EXAMPLES = """\
skill-studio find grafana dashboards
skill-studio find 周报 --in owner/repo --in ~/team-skills
skill-studio find pdf --offline --json"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="+", metavar="WORDS", help="what the skill should be about")
    add(
        "--in",
        dest="sources",
        action="append",
        default=[],
        metavar="SOURCE",
        help="also search this folder, archive, git URL or owner/repo; may be repeated",
    )
    add("--offline", action="store_true", help="pass over the sources in settings.toml")
    add("--limit", type=int, default=10, metavar="N", help="how many results (default: 10)")


def run(context: CommandContext) -> int:
    options = context.options
    words = " ".join(options.words).strip()
    if not words:
        raise UsageError("There are no words to search for.")
    if options.limit < 1:
        raise UsageError("--limit must be above 0.")
    named = list(options.sources)
    if not options.offline:
        named += read_preferences(context.world).sources
    catalog = context.catalog()
    context.warn_of_problems(catalog)
    with progress() as tracker:
        sources, errors = fetch_sources(catalog, named, tracker)
    index = OfferIndex(catalog, sources)
    hits = index.search(words, options.limit)

    if options.json:
        results = [_record(index, hit) for hit in hits]
        context.out.json({"results": results, "errors": [str(error) for error in errors]})
    else:
        _print(context, index, hits)
    for error in errors:
        context.out.message(f"skill-studio: {error}")
    if any(isinstance(error, UsageError) for error in errors):
        return 2
    return 1 if errors else 0


def _record(index: OfferIndex, hit: Hit) -> dict[str, object]:
    item = hit.item
    cost = index.cost(item)
    return {
        "name": item.name,
        "source": item.source,
        "installed": item.is_installed,
        "description": item.description,
        "score": round(hit.score, 3),
        "words": hit.words,
        "cost": cost.own,
        "plugin_cost": cost.of_plugin,
        "unit": cost.unit,
        "command": item.command or None,
    }


def _print(context: CommandContext, index: OfferIndex, hits: list[Hit]) -> None:
    out = context.out
    for hit in hits:
        item = hit.item
        standing = (item.standing, "ok" if item.is_installed else "warn")
        out.table([((item.name, "bold"), standing)])
        out.table([(item.description,)], indent="  ")
        facts = {
            "From": context.world.pretty(item.source),
            "Cost": index.cost(item).words,
            "Get it": item.command,
        }
        rows = [((label.ljust(6), "muted"), text) for label, text in facts.items() if text]
        out.table(rows, indent="  ", cut=False)
        out.line()
    listing = index.catalog.listing
    if not index.items:
        out.line("There is nothing to search.")
    elif not hits:
        out.line("Nothing shares a word with that.")
    elif listing.budget is not None:
        out.line(
            f"Your listing wants {listing.wanted:,} of {listing.budget:,} {listing.unit_word}."
        )
    out.line((f"Searched {index.scope}", "muted"))
    if not index.items:
        settings = context.world.pretty(preferences_file(context.world))
        out.line(f"Name a repository with --in SOURCE, or as sources under [find] in {settings}.")
