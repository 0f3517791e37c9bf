"""A conversation, step by step, and the skills that it wakes."""

from collections.abc import Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import plural
from skill_studio.engine.conversation import start_of
from skill_studio.engine.step_suggestions import complete_step, later_steps, suggested_steps
from skill_studio.engine.sub_agents import chosen_agent
from skill_studio.engine.turns import Delegated, Invoked, Touched, Turn
from skill_studio.present.lines import BLANK, Hyperlink, Line, Run, heading, line, to_skill
from skill_studio.present.simulation import start_line, turn_lines
from skill_studio.present.states import glyph
from skill_studio.tui.jobs import warning_of_failure
from skill_studio.tui.paint.layout import fitted, fitted_name, ruled
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner, LinkClicked
from skill_studio.tui.widgets.field import Completer, LabelledInput
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_POOLS = {
    "Undiscovered": (State.UNDISCOVERED,),
    "Standby": (State.STANDBY,),
    "Active": (State.ACTIVE, State.NAME_ONLY),
}
_QUOTED_LINES = 6
_QUOTE = ("  │ ", "faint")
_HINT = "read PATH · mention PATH · /name · call name · agent NAME · /clear · resume"
_INVITATION = "Enter a step above; → completes it. Nothing is really run or written. Try:"
_PATTERNS_SHOWN = 3
_ROOM_FOR_A_TRIGGER = 8


def _title(title: str, count: int, width: int) -> list[Line]:
    return [ruled(heading(f"{title} {count:,}"), width)]


def _trigger(skill: Skill) -> str:
    """What has to be touched for the skill to wake."""
    condition = skill.header.condition if skill.state is State.STANDBY else None
    if condition:
        return ", ".join(condition.written[:_PATTERNS_SHOWN])
    return f"{skill.root.scope}/" if skill.root.is_nested else ""


def _newly_listed(turns: Sequence[Turn]) -> set[str]:
    if turns and isinstance(turns[-1], Touched | Invoked):
        return {entry.skill_id for entry in turns[-1].listing.entries}
    return set()


def _quoted(text: str, most: int | None = None) -> list[Line]:
    rows = [row for row in text.splitlines() if row]
    lines = [line((row, "muted"), gutter=_QUOTE) for row in rows[:most]]
    if more := len(rows) - len(lines):
        lines.append(line((plural(more, "more line"), "muted italic"), gutter=_QUOTE))
    return lines


def _link(step: str) -> Run:
    return step, "primary", Hyperlink("step", step)


class PoolsView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        steps = Completer(lambda typed: complete_step(state.catalog, typed))
        self.step = LabelledInput("›", _HINT, id="step", suggester=steps)
        self.pools: dict[str, RowList[Skill]] = {
            title: RowList(self._skill, lambda each: each.id) for title in _POOLS
        }
        self.titles = {title: Banner() for title in _POOLS}
        self.turns = Page(id="turns")
        self._moved: set[str] = set()
        self._turns_shown = 0
        for pool in self.pools.values():
            pool.rests = False
            pool.placeholder = line(("none", "muted italic"))

    def compose(self) -> ComposeResult:
        yield self.step
        yield Horizontal(
            *(Vertical(self.titles[title], pool) for title, pool in self.pools.items()), id="pools"
        )
        yield self.turns

    def show(self) -> None:
        conversation = self.state.conversation
        self._moved = _newly_listed(conversation.turns)
        at_start = self.state.start.entries
        for title, pool in self.pools.items():
            skills = [each for each in conversation.catalog.skills if each.state in _POOLS[title]]
            skills.sort(key=lambda skill: (skill.id not in self._moved, skill.id in at_start))
            pool.show(skills)
            self.titles[title].show(partial(_title, title, len(skills)))
        self.turns.show(self._conversation())
        if self._turns_shown != len(conversation.turns):
            self._turns_shown = len(conversation.turns)
            self.pools["Active"].move_to(0, quietly=True)
            self.turns.action_jump(1)

    def show_selected(self) -> None:
        """Do nothing: the pools are the same whichever skill is selected."""

    def _skill(self, skill: Skill, width: int) -> Line:
        if skill.id in self._moved:
            return line(("+ ", "value"), (fitted_name(skill.name, width - 2), "value"))
        name = fitted_name(skill.name, width - 2).rstrip()
        trigger = ""
        if width > len(name) + _ROOM_FOR_A_TRIGGER:
            trigger = fitted(f" {_trigger(skill)}", width - 2 - len(name))
        return line(glyph(skill), name, (trigger, "muted"))

    def _conversation(self) -> list[Line]:
        lines = self._start()
        turns = self.state.conversation.turns
        for number, turn in enumerate(turns, 1):
            lines += [BLANK, *self._turn(f"{number} ", turn)]
        if not turns:
            lines += [BLANK, line((_INVITATION, "muted"))]
            lines += [line("  ", _link(step)) for step in suggested_steps(self.state.catalog)]
        elif steps := later_steps(self.state.catalog):
            links = [part for step in steps for part in ("  ", _link(step))]
            lines += [BLANK, line(("To see what lasts, try:", "muted"), *links)]
        return lines

    def _start(self) -> list[Line]:
        start = self.state.start
        if agent := chosen_agent(start.survey):
            return self._turn("", start_of(agent, start, f"Start of {agent.name}"))
        return [start_line(start)]

    def _turn(self, number: str, turn: Turn) -> list[Line]:
        lines = turn_lines(turn, number)
        if isinstance(turn, Invoked | Delegated):
            lines += _quoted(self.state.world.without_scratch(turn.content), _QUOTED_LINES)
        if not turn.listing.entries:
            return lines
        reminder = self.state.catalog.rules.lister.listing_text(turn.listing)
        is_only_news = isinstance(turn, Touched | Invoked)
        return lines + _quoted(reminder, None if is_only_news else _QUOTED_LINES)

    @on(Input.Submitted)
    def _entered(self) -> None:
        with warning_of_failure(self):
            self.state.set_steps([*self.state.steps, self.step.value])
            self.step.set_quietly("")

    @on(LinkClicked)
    def _clicked(self, message: LinkClicked) -> None:
        if message.link.kind == "step":
            message.stop()
            self.state.set_steps([*self.state.steps, message.link.target])

    @on(RowList.Moved)
    def _moved_in_pool(self, message: RowList.Moved) -> None:
        if message.rows.current:
            self.follow(to_skill(message.rows.current.id))

    def do_step_back(self) -> None:
        if not self.state.steps:
            raise StudioError("There is no step to take back.")
        self.state.set_steps(self.state.steps[:-1])

    def do_reset_steps(self) -> None:
        self.state.set_steps([])
