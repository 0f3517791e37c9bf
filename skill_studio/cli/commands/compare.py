import shutil
from collections.abc import Sequence

from skill_studio.agents.registry import AGENTS
from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, command
from skill_studio.cli.confirmation import carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import UsageError
from skill_studio.core.text import cells, shortened, visible
from skill_studio.diagnosis.comparison import AgentColumn, AgentRow
from skill_studio.present.compare import NO_SKILLS, comparison_record, reason_lines
from skill_studio.present.lines import BLANK, Run, line
from skill_studio.present.states import skill_label
from skill_studio.services.compare import compare, rows_named

EXAMPLES = """\
skill-studio compare
skill-studio compare deploy                    every agent's reason
skill-studio compare deploy --reach codex      the link or edit that gets it there
skill-studio compare --reach gemini --dry-run"""

_WORDED_CELL = 15
_GLYPH_CELL = 5
_NARROWEST_NAME = 12


@command("compare", EXAMPLES, shows=Shown.LISTING - {"--agent"}, takes_folders=True)
@argument("names", "NAME", "only these skills (default: all)", nargs="*", default=[])
@argument("--reach", "AGENT", "make the skills reach this agent", choices=AGENTS)
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    options = context.options
    if not options.reach and (options.yes or options.dry_run):
        raise UsageError("--yes and --dry-run go with --reach AGENT.")
    if options.reach:
        recover_first(context)
    comparison = compare(context.world, context.inputs)
    named = [row for name in options.names for row in rows_named(comparison, name)]
    rows = named or comparison.rows
    if options.reach:
        from skill_studio.services.reach import reach_plan

        return carry_out(context, reach_plan(comparison, rows, options.reach))
    for catalog in comparison.catalogs.values():
        context.warn_of(catalog.survey.problems)
    columns = comparison.columns
    if options.json:
        context.out.json(comparison_record(columns, rows))
        return 0
    if options.names:
        _print_reasons(context, rows, columns, is_brief=False)
    elif rows:
        _print_grid(context, rows, columns)
        in_use = [column for column in columns if column.is_in_use]
        _print_reasons(context, rows, in_use or columns, is_brief=True)
    else:
        context.out.lines([line(NO_SKILLS), BLANK])
    _print_agents(context, columns)
    return 0


def _print_agents(context: CommandContext, columns: Sequence[AgentColumn]) -> None:
    table = []
    for column in columns:
        use = "in use" if column.is_in_use else ""
        table.append((column.agent, column.title, use, (column.evidence, "muted")))
    context.out.heading("Agents")
    context.out.table(table, indent="  ", cut=False)


def _print_grid(
    context: CommandContext, rows: Sequence[AgentRow], columns: Sequence[AgentColumn]
) -> None:
    titles = [(each.agent, "bold" if each.is_in_use else "muted") for each in columns]
    longest_name = max(cells(row.name) for row in rows)
    screen = shutil.get_terminal_size().columns
    if context.out.is_terminal and screen < longest_name + _WORDED_CELL * len(columns):
        room = max(screen - _GLYPH_CELL * (len(columns) + 1), _NARROWEST_NAME)
        _print_glyphs(context, rows, titles, min(longest_name + 2, room))
    else:
        table: list[list[Run]] = [["", *titles]]
        for row in rows:
            table.append([row.name, *(skill_label(cell.skill) for cell in row.cells.values())])
        context.out.table(table)
    context.out.line()


def _print_glyphs(
    context: CommandContext,
    rows: Sequence[AgentRow],
    titles: list[tuple[str, str]],
    name_width: int,
) -> None:
    """Print a narrow grid. The agents' names are too wide, so they take turns on two lines."""
    for first in (0, 1):
        turn = [(text.ljust(2 * _GLYPH_CELL), style) for text, style in titles[first::2]]
        context.out.line(" " * (name_width + first * _GLYPH_CELL), *turn)
    for row in rows:
        name = shortened(visible(row.name), name_width - 1)
        glyphs = []
        for cell in row.cells.values():
            label, style = skill_label(cell.skill)
            glyphs.append((label[0].ljust(_GLYPH_CELL), style))
        context.out.line(name, " " * (name_width - cells(name)), *glyphs)
    shown = [cell.skill for row in rows for cell in row.cells.values()]
    shown.sort(key=lambda skill: skill.state.distance)
    legend: list[Run] = []
    for entry in dict.fromkeys(map(skill_label, shown)):
        legend += [entry, "  "]
    context.out.line(*legend)


def _print_reasons(
    context: CommandContext,
    rows: Sequence[AgentRow],
    columns: Sequence[AgentColumn],
    *,
    is_brief: bool,
) -> None:
    """Print each agent's reason. `is_brief` leaves out the agents that list the skill."""
    for row in rows:
        agents = [column.agent for column in columns]
        if is_brief:
            agents = [agent for agent in agents if not row.cells[agent].state.is_listed]
        if agents:
            context.out.lines([*reason_lines(row, agents, _reach_flag), BLANK])


def _reach_flag(agent: str, advice: str) -> Run:
    return f"{advice} (--reach {agent})", "accent"
