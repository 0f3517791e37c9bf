from skill_studio.cli.command import Shown, argument, command, flag
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError
from skill_studio.diagnosis.review.report import Review
from skill_studio.engine.projects import compared_projects, project_name, reaches
from skill_studio.present import show as wording
from skill_studio.present.lines import BLANK, Line, heading
from skill_studio.present.review import quote_records, review_lines
from skill_studio.services import show

EXAMPLES = """\
skill-studio show deploy
skill-studio show release-kit --plugin
skill-studio show .claude/skills/deploy --json"""


@command("show", EXAMPLES, shows=Shown.CALLS)
@argument("name", "NAME", "a skill's name, folder or path, or a plugin")
@flag("--plugin", "mean the plugin, where a skill has its name too")
def run(context: CommandContext) -> int:
    name = context.options.name
    catalog = context.catalog()
    if context.options.plugin or not show.names_a_skill(catalog, name):
        if plugins := show.plugins_meant(catalog, name):
            _show_plugin(context, show.plugin_page(catalog, plugins[0], name=name))
            return 0
        if context.options.plugin:
            raise StudioError(f'No plugin is named "{name}".')
        catalog = context.catalog(nested=True)
    _show_skill(context, show.skill_page(catalog, catalog.find(name), name=name))
    return 0


def _show_plugin(context: CommandContext, page: show.PluginPage) -> None:
    review = show.review_of(page.catalog, page.plugin)
    context.show(
        lambda: [*wording.plugin_lines(page), *_review_section(review)],
        lambda: wording.plugin_page_record(page) | {"review": quote_records(review)},
    )


def _show_skill(context: CommandContext, page: show.SkillPage) -> None:
    out = context.out
    projects = reaches(page.catalog, page.skill, compared_projects(page.catalog))
    review = show.review_of(page.catalog, page.skill)
    if context.options.json:
        out.json(wording.skill_page_record(page, projects) | {"review": quote_records(review)})
        return
    entry = wording.listed_as(page.catalog, page.skill, longest=None)
    details = wording.detail_lines(page, is_printed=True)
    out.lines([*wording.summary_lines(page), BLANK, *entry, *details])
    if projects:
        out.section("Projects")
        home = context.world.home
        out.table([(project_name(home, each.project), each.word) for each in projects], cut=False)
    out.lines(_review_section(review))


def _review_section(review: Review | None) -> list[Line]:
    if review is None:
        return []
    return [BLANK, heading("Review"), *review_lines(review)]
