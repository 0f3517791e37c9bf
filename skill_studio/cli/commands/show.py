from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError
from skill_studio.diagnosis.review.report import Review
from skill_studio.engine.projects import compared_projects, project_name, reaches
from skill_studio.present.lines import BLANK, Line, heading
from skill_studio.present.review import quote_records, review_lines
from skill_studio.present.show import (
    detail_lines,
    plugin_lines,
    plugin_page_record,
    skill_page_record,
    summary_lines,
)
from skill_studio.services.show import (
    PluginPage,
    SkillPage,
    names_a_skill,
    plugin_page,
    plugins_named,
    review_of,
    skill_page,
)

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
    if context.options.plugin or not names_a_skill(catalog, name):
        if plugins := plugins_named(catalog, name):
            _show_plugin(context, plugin_page(catalog, plugins[0], name=name))
            return 0
        if context.options.plugin:
            raise StudioError(f'No plugin is named "{name}".')
        catalog = context.catalog(nested=True)
    _show_skill(context, skill_page(catalog, catalog.find(name), name=name))
    return 0


def _show_plugin(context: CommandContext, page: PluginPage) -> None:
    review = review_of(page.catalog, page.plugin)
    context.show(
        lambda: [*plugin_lines(page), *_review_section(review)],
        lambda: plugin_page_record(page) | {"review": quote_records(review)},
    )


def _show_skill(context: CommandContext, page: SkillPage) -> None:
    out = context.out
    projects = reaches(page.catalog, page.skill, compared_projects(page.catalog))
    review = review_of(page.catalog, page.skill)
    if context.options.json:
        out.json(skill_page_record(page, projects) | {"review": quote_records(review)})
        return
    out.lines([*summary_lines(page), BLANK, *detail_lines(page, is_printed=True)])
    if projects:
        out.lines([BLANK, heading("Projects")])
        home = context.world.home
        out.table([(project_name(home, each.project), each.word) for each in projects], cut=False)
    out.lines(_review_section(review))


def _review_section(review: Review | None) -> list[Line]:
    if review is None:
        return []
    return [BLANK, heading("Review"), *review_lines(review)]
