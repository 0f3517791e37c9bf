import shutil
from argparse import ArgumentParser
from collections.abc import Sequence

from skill_studio.agents.registry import AGENTS
from skill_studio.cli.call import Call
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.output import Part, Styled, state_label
from skill_studio.cli.records import skill_record
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import State
from skill_studio.diagnosis.comparison import Cell, Column, Row, compare

EXAMPLES = """\
skill-studio compare
skill-studio compare deploy                    every agent's reason
skill-studio compare deploy --reach codex      the link or edit that gets it there
skill-studio compare --reach gemini --dry-run"""

_ROOM_FOR_WORDS = 124


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", metavar="NAME", nargs="*", default=[], help="only these skills (default: all)"
    )
    parser.add_argument(
        "--reach", choices=AGENTS, metavar="AGENT", help="make the skills reach this agent"
    )
    add_change_flags(parser)


def run(call: Call) -> int:
    options = call.options
    if not options.reach and (options.yes or options.dry_run):
        raise UsageError("--yes and --dry-run go with --reach AGENT.")
    if options.reach:
        recover_first(call)
    comparison = compare(call.world, call.extras)
    rows = [comparison.find(name) for name in options.names] or comparison.rows
    if options.reach:
        from skill_studio.changes.fixes import reach_plan

        return carry_out(call, reach_plan(comparison, rows, options.reach))
    for problem in dict.fromkeys(
        each for catalog in comparison.catalogs.values() for each in catalog.survey.problems
    ):
        call.out.message(f"warning: {call.world.pretty(problem.path or '')}: {problem.text}")
    columns = comparison.columns
    if options.json:
        agents = [
            {"name": name, "title": title, "evidence": evidence, "in_use": used}
            for name, title, evidence, used in columns
        ]
        skills = [
            {"name": row.name, "agents": {name: _record(cell) for name, cell in row.cells.items()}}
            for row in rows
        ]
        call.out.json({"agents": agents, "skills": skills})
        return 0
    if options.names:
        _print_reasons(call, rows, columns, is_brief=False)
    elif rows:
        _print_grid(call, rows, columns)
        _print_reasons(
            call, rows, [column for column in columns if column.is_in_use] or columns, is_brief=True
        )
    else:
        call.out.line("No agent has a skill here.\n")
    call.out.heading("Agents")
    about = [
        (each.agent, each.title, "in use" * each.is_in_use, Styled(each.evidence, "dim"))
        for each in columns
    ]
    call.out.table(about, indent="  ", cut=False)
    return 0


def _record(cell: Cell) -> dict[str, object]:
    return skill_record(cell.skill) | {"fix": cell.advice or None, "can_fix": cell.can_fix}


def _print_grid(call: Call, rows: Sequence[Row], columns: Sequence[Column]) -> None:
    is_narrow = call.out.is_terminal and shutil.get_terminal_size().columns < _ROOM_FOR_WORDS

    def label(state: State) -> Styled:
        return Styled(state.glyph, state_label(state).style) if is_narrow else state_label(state)

    table: list[list[Part]] = [
        ["", *(Styled(each.agent, "bold" if each.is_in_use else "dim") for each in columns)]
    ]
    table += [[row.name, *(label(cell.state) for cell in row.cells.values())] for row in rows]
    call.out.table(table)
    if is_narrow:
        shown = {cell.state for row in rows for cell in row.cells.values()}
        call.out.line(
            *(part for state in State if state in shown for part in (state_label(state), "  "))
        )
    call.out.line()


def _print_reasons(
    call: Call, rows: Sequence[Row], columns: Sequence[Column], *, is_brief: bool
) -> None:
    """`is_brief` leaves out the agents that list the skill."""
    for row in rows:
        lines: list[tuple[Part, Part, Part]] = []
        for agent, cell in ((column.agent, row.cells[column.agent]) for column in columns):
            if not (is_brief and cell.state.is_listed):
                lines.append((agent, state_label(cell.state), cell.reason))
                advice = cell.advice + (f" (--reach {agent})" if cell.can_fix else "")
                lines += [("", "", Styled(advice, "cyan"))] * bool(advice)
        if lines:
            call.out.heading(row.name)
            call.out.table(lines, indent="  ", cut=False)
            call.out.line()
