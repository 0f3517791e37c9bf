from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.plugin_output import show_plugin
from skill_studio.cli.review_output import print_review_section
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.scalars import shown
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.costs import stands_for_plugin
from skill_studio.diagnosis.plugin_facts import plugins_named
from skill_studio.diagnosis.review.report import review_installed
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.preview import Preview, files_of, preview
from skill_studio.engine.projects import Reach, compared_projects, project_name, reaches
from skill_studio.present.lines import Run
from skill_studio.present.records import plain_value, skill_record
from skill_studio.present.review import quote_records
from skill_studio.present.states import skill_label
from skill_studio.sources.provenance import provenance

EXAMPLES = """\
skill-studio show deploy
skill-studio show release-kit --plugin
skill-studio show .claude/skills/deploy --json"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a skill's name, folder or path, or a plugin")
    parser.add_argument(
        "--plugin", action="store_true", help="mean the plugin, where a skill has its name too"
    )


def run(context: CommandContext) -> int:
    name = context.options.name
    catalog = context.catalog()
    skills = [skill for skill in catalog.named(name) if not stands_for_plugin(skill)]
    if context.options.plugin or not skills:
        if plugins := plugins_named(catalog, name):
            show_plugin(context, catalog, plugins)
            return 0
        if context.options.plugin:
            raise StudioError(f'No plugin is named "{name}".')
        catalog = context.catalog(nested=True)
    skill = catalog.find(context.options.name)
    view = preview(catalog, skill)
    copies = [copy for copy in catalog.named(context.options.name) if copy is not skill]
    projects = reaches(catalog, skill, compared_projects(catalog))
    found = review_installed(catalog, skill)
    if context.options.json:
        reached = [_reach_record(reach) for reach in projects]
        more = {"projects": reached, "review": quote_records(found)}
        context.out.json(_record(catalog, skill, view, copies) | more)
        return 0

    context.out.line((skill.name, "bold"), f"  {skill.tier}  ", skill_label(skill))
    for reason in skill.reasons:
        context.out.line(reason.text)
    _section(context, "", _facts(catalog, skill, view, copies))
    fields = skill.header.frontmatter.values
    _section(context, "Fields", [(key, shown(value)) for key, value in fields.items()])
    home = catalog.world.home
    _section(
        context, "Projects", [(project_name(home, each.project), each.word) for each in projects]
    )
    if files := files_of(catalog, skill):
        context.out.line()
        context.out.heading("Files")
        context.out.table([(name,) for name in files], indent="  ")
    if found:
        print_review_section(context, found)
    return 0


def _record(
    catalog: Catalog, skill: Skill, view: Preview, copies: list[Skill]
) -> dict[str, object]:
    entry = catalog.entries.get(skill.id)
    origin = None
    if source := provenance(catalog.world, skill):
        origin = source.origin._asdict() | {"recorded_in": source.recorded_in}
    return skill_record(skill) | {
        "fields": plain_value(dict(skill.header.frontmatter.values)),
        "files": files_of(catalog, skill),
        "bytes": skill.header.size,
        "tokens": view.tokens,
        "entry": entry.line if entry else None,
        "fork": view.forks,
        "call": view.admission.outcome,
        "read_only": view.is_read_only,
        "copies": [skill_record(copy) for copy in copies],
        "source": origin,
    }


def _reach_record(reach: Reach) -> dict[str, object]:
    return {"path": str(reach.project), "state": reach.state}


def _facts(
    catalog: Catalog, skill: Skill, view: Preview, copies: list[Skill]
) -> list[tuple[str, str]]:
    world = catalog.world
    facts = [("Path", _place(catalog, skill))]
    if source := provenance(world, skill):
        facts.append(("Source", source.describe(world)))
    if skill.header.size:
        facts.append(("Runs", " · ".join(view.facts)))
        facts.append(("Size", f"{skill.header.size:,} bytes, ~{view.tokens:,} tokens"))
    if entry := catalog.entries.get(skill.id):
        facts.append(("Listed as", entry.line))
    elif not skill.header.frontmatter.values:
        facts.append(("About", skill.description))
    for copy in copies:
        facts.append(("Also", f"{world.pretty(copy.path or copy.tier)} ({copy.state})"))
    return facts


def _place(catalog: Catalog, skill: Skill) -> str:
    if skill.path:
        return catalog.world.pretty(skill.path)
    if skill.root.group:
        return f"served by {skill.root.group}"
    if skill.has_cause(Cause.UNPLACED):
        return "in no file that we read"
    return "built into the agent"


def _section(context: CommandContext, title: str, pairs: list[tuple[str, str]]) -> None:
    rows: list[tuple[Run, Run]] = [((label, "muted"), text) for label, text in pairs]
    if rows:
        context.out.line()
        if title:
            context.out.heading(title)
        context.out.table(rows, indent="  " if title else "", cut=False)
