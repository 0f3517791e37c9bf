"""How a skill fares with each agent, and why."""

from collections.abc import Callable, Iterable

from skill_studio.core.text import one_line
from skill_studio.diagnosis.comparison import AgentColumn, AgentRow, Cell
from skill_studio.present.lines import Line, Run, heading, line
from skill_studio.present.records import reported_skill_record
from skill_studio.present.states import glyph, state_style, state_word

NO_SKILLS = "No agent has a skill here."
_AGENT_CELLS = 9
_INDENT = _AGENT_CELLS + 2


def reason_lines(
    row: AgentRow, agents: Iterable[str], fixable: Callable[[str, str], Run]
) -> list[Line]:
    """A skill's state with each of these agents, the reason for it, and what would change it.

    `fixable` takes an agent and advice that we can carry out, and adds the way to ask for that.
    """
    lines = [heading(row.name)]
    for agent in agents:
        cell = row.cells[agent]
        name = (f"{agent:<{_AGENT_CELLS}}", "bold")
        word = (state_word(cell.skill), state_style(cell.skill))
        reason = f"  {one_line(cell.reason)}" if cell.skill.reasons else ""
        lines.append(line(glyph(cell.skill), name, word, (reason, "muted"), hang=_INDENT))
        if cell.advice:
            text = f"→ {one_line(cell.advice)}"
            advice = fixable(agent, text) if cell.can_fix else (text, "accent")
            lines.append(line(" " * _INDENT, advice, hang=_INDENT + 2))
    return lines


def comparison_record(
    columns: Iterable[AgentColumn], rows: Iterable[AgentRow]
) -> dict[str, object]:
    return {"agents": list(map(_column_record, columns)), "skills": list(map(_row_record, rows))}


def _column_record(column: AgentColumn) -> dict[str, object]:
    return {
        "name": column.agent,
        "title": column.title,
        "evidence": column.evidence,
        "in_use": column.is_in_use,
    }


def _row_record(row: AgentRow) -> dict[str, object]:
    cells = {agent: _cell_record(cell) for agent, cell in row.cells.items()}
    return {"name": row.name, "agents": cells}


def _cell_record(cell: Cell) -> dict[str, object]:
    return reported_skill_record(cell.skill) | {"fix": cell.advice or None, "can_fix": cell.can_fix}
