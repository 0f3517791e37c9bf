from argparse import ArgumentParser

from skill_studio.changes.install.impact import impact
from skill_studio.changes.install.plan import install_plan, taken
from skill_studio.cli.confirmation import (
    add_change_flags,
    agrees,
    ask,
    can_ask,
    carry_out,
    recover_first,
)
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.cli.review_output import print_reviews
from skill_studio.core.skill import Tier
from skill_studio.diagnosis.review.report import Review, declared_capabilities, review
from skill_studio.engine.catalog import Catalog
from skill_studio.present.review import review_record
from skill_studio.sources.origins.address import parse_address
from skill_studio.sources.origins.candidates import Candidate, Fetched, fetch

EXAMPLES = """\
skill-studio install ~/Downloads/pdf.skill --to user
skill-studio install owner/repo --skill pdf --skill docx
skill-studio install https://example.com/team/skills.git --ref v2 --path skills/review --yes"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a folder, a .zip or .skill file, a git URL or owner/repo")
    add("--ref", default="", help="a branch, tag or commit")
    add("--path", default="", metavar="DIR", help="a folder inside the source")
    add(
        "--skill",
        action="append",
        default=[],
        metavar="NAME",
        help="install only this one; may be repeated",
    )
    add(
        "--zip-encoding",
        default="",
        metavar="ENCODING",
        help="of the names in a zip that does not state it, such as gbk (default: utf-8)",
    )
    add("--to", choices=("project", "user"), default="project", help="the tier (default: project)")
    add("--force", action="store_true", help="move a folder of the same name to the trash")
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    options = context.options
    tier = Tier(options.to)
    address = parse_address(
        context.world, options.source, options.ref, options.path, options.zip_encoding
    )
    recover_first(context)
    catalog = context.catalog()
    with progress() as watch:
        fetched = fetch(context.world, address, catalog.rules.parser, watch, names=options.skill)
    picked = fetched.pick(options.skill)
    reviews = {candidate: review(catalog, candidate) for candidate in picked}
    if not options.json:
        print_reviews(context, fetched, reviews)
    elif any(each.refusal for each in picked):
        # No plan can be made, and the review is still the answer to why.
        skills = [_record(catalog, each, reviews[each]) for each in picked]
        context.out.json({"applied": False, "source": fetched.origin._asdict(), "skills": skills})
    if can_ask(context) and not options.skill and len(picked) > 1:
        picked = _chosen(fetched, picked)
    replace = options.force
    if not replace and can_ask(context) and (in_the_way := taken(catalog, picked, tier)):
        names = ", ".join(each.name for each in in_the_way)
        replace = agrees(f"Replace {names}? The old folder goes to the trash.")
    plan = install_plan(catalog, fetched, picked, tier, replace=replace)
    extra: dict[str, object] = {}
    if options.json:
        effect = impact(catalog, picked, tier)
        extra = {
            "source": fetched.origin._asdict(),
            "skills": [_record(catalog, each, reviews[each]) for each in picked],
            "shadows": [
                {"name": old.name, "tier": old.tier, "path": old.path} for _, old in effect.shadowed
            ],
            "lose_description": [skill.name for skill in effect.losers],
        }
    return carry_out(context, plan, extra, shows_diff=options.dry_run)


def _chosen(fetched: Fetched, offered: list[Candidate]) -> list[Candidate]:
    numbered = {str(number): candidate.name for number, candidate in enumerate(offered, 1)}
    answer = ask("Which skills? Numbers or names, or Enter for all:")
    words = answer.replace("，", " ").replace(",", " ").split()
    return fetched.pick([numbered.get(word, word) for word in words])


def _record(catalog: Catalog, candidate: Candidate, found: Review) -> dict[str, object]:
    return {
        "name": candidate.name,
        "path": candidate.path,
        "files": list(candidate.files),
        **review_record(found),
        **declared_capabilities(catalog, candidate, found),
        "notes": candidate.notes,
        "refusal": candidate.refusal or None,
    }
