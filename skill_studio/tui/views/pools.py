"""A conversation, step by step, and the skills that it wakes."""

from collections.abc import Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.steps import Touch, parse_step
from skill_studio.core.text import plural
from skill_studio.engine.conversation import Conversation, start_of
from skill_studio.engine.funnel import funnel
from skill_studio.engine.step_suggestions import (
    complete_step,
    later_steps,
    step_for,
    suggested_steps,
)
from skill_studio.engine.sub_agents import chosen_agent
from skill_studio.engine.turns import Delegated, Invoked, Touched, Turn
from skill_studio.present.lines import BLANK, Hyperlink, Line, Run, heading, line
from skill_studio.present.simulation import start_line, turn_lines
from skill_studio.present.states import glyph
from skill_studio.tui.fixables import Fixable, of_missed_file
from skill_studio.tui.hints import ENTER
from skill_studio.tui.jobs import in_action, in_job, warning_of_failure
from skill_studio.tui.paint.layout import fitted, fitted_name, ruled
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner, LinkClicked
from skill_studio.tui.widgets.field import Completer, LabelledInput
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_WAITING = "Standby"
_LISTED = "Active"
_SIDE_BY_SIDE = 70
_QUOTED_LINES = 6
_QUOTE = ("  │ ", "faint")
_HINT = "read PATH · mention PATH · /name · call name · agent NAME · /clear · resume"
_INVITATION = (
    "Enter on a skill that waits plays the step that wakes it. {key} lets you type any step, "
    "which → completes. Nothing is really run or written. Try:"
)
_MISSED = "Should it have woken a skill? Move to that one, and {key} mends its paths."
_PATTERNS_SHOWN = 3
_ROOM_FOR_A_TRIGGER = 8


def _title(title: str, note: str, width: int) -> list[Line]:
    return [ruled(heading(title, note), width)]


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


def _opens_turn(shown: Line, number: str) -> bool:
    return shown.gutter != _QUOTE and shown.text.startswith(number)


def _link(step: str) -> Run:
    return step, "primary", Hyperlink("step", step)


class PoolsView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        steps = Completer(lambda typed: complete_step(state.catalog, typed))
        self.step = LabelledInput("Step", _HINT, id="step", suggester=steps)
        self.pools: dict[str, RowList[Skill]] = {
            title: RowList(self._skill, lambda each: each.id) for title in (_WAITING, _LISTED)
        }
        self.titles = {title: Banner() for title in self.pools}
        self.turns = Page(id="turns")
        self._moved: set[str] = set()
        self._turns_shown = 0
        self._shown: Conversation | None = None
        for pool in self.pools.values():
            pool.rests = False
            pool.placeholder = line(("none", "muted italic"))

    def compose(self) -> ComposeResult:
        yield Horizontal(
            *(Vertical(self.titles[title], pool) for title, pool in self.pools.items()), id="pools"
        )
        yield self.step
        yield self.turns

    def on_resize(self) -> None:
        # Side by side, a narrow pane would cut the names.
        self.set_class(self.size.width < _SIDE_BY_SIDE, "narrow")

    @property
    def subject(self) -> str | None:
        for pool in self.pools.values():
            if self.screen.focused is pool:
                return pool.current.id if pool.current else ""
        return None

    @property
    def _missed_file(self) -> str:
        """The file that the last step touched, if that woke nothing."""
        turns = self.state.conversation.turns
        if not (turns and isinstance(turns[-1], Touched)) or turns[-1].changes:
            return ""
        step = parse_step(turns[-1].step)
        return step.path if isinstance(step, Touch) else ""

    def fixable(self) -> Fixable | None:
        skill, file = self.state.selected, self._missed_file
        if skill and file and skill.state is State.STANDBY:
            return of_missed_file(skill, file)
        return super().fixable()

    def hints(self) -> dict[str, str]:
        skill = self.state.selected
        hints = {}
        if skill and self.subject:
            hints[ENTER] = "wake it" if skill.state.can_wake else "call it"
        hints["type_arguments"] = "type a step"
        return hints | ({"step_back": "step back"} if self.state.steps else {})

    def show(self) -> None:
        conversation = self.state.conversation
        if conversation is self._shown:
            return
        self._shown = conversation
        catalog = conversation.catalog
        self._moved = _newly_listed(conversation.turns)
        at_start = self.state.start.entries
        waiting = [each for each in catalog.skills if each.state.can_wake]
        waiting.sort(key=lambda skill: skill.state.distance)
        listed = [
            each for each in catalog.skills if each.id in catalog.entries and each.state.is_listed
        ]
        listed.sort(
            key=lambda each: (
                each.id not in self._moved,
                each.id in at_start,
                each.tier is Tier.BUNDLED,
            )
        )
        counts = funnel(catalog)
        note = f"{counts.standby:,}"
        if undiscovered := sum(skill.state is State.UNDISCOVERED for skill in waiting):
            note += f", {undiscovered:,} of them undiscovered"
        self.pools[_WAITING].show(waiting)
        self.pools[_LISTED].show(listed)
        self.titles[_WAITING].show(partial(_title, _WAITING, note))
        self.titles[_LISTED].show(partial(_title, _LISTED, f"{counts.listed:,} listed"))
        lines = self._conversation()
        self.turns.show(lines)
        if self._turns_shown != len(conversation.turns):
            self._turns_shown = len(conversation.turns)
            self.pools[_LISTED].move_to(0, quietly=True)
            # The last step comes to the top, with what it woke.
            last = f"{len(conversation.turns)} "
            starts = (at for at, each in enumerate(lines) if _opens_turn(each, last))
            self.turns.go_to_line(next(starts, 0))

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
            lines += [
                BLANK,
                line((_INVITATION.format(key=self.state.key("type_arguments")), "muted")),
            ]
            lines += [line("  ", _link(step)) for step in suggested_steps(self.state.catalog)]
        elif self._missed_file and self.pools[_WAITING].rows:
            lines.append(line("  ", (_MISSED.format(key=self.state.key("fix")), "muted"), hang=2))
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

    @on(RowList.Chosen)
    def _chosen(self, message: RowList.Chosen) -> None:
        if skill := message.rows.current:
            in_action(self, self._play(skill))

    async def _play(self, skill: Skill) -> None:
        step = await in_job(step_for, self.state.catalog, skill)
        self.state.set_steps([*self.state.steps, step])

    def do_type_arguments(self) -> None:
        self.step.input.focus()

    def do_step_back(self) -> None:
        if not self.state.steps:
            raise StudioError("There is no step to take back.")
        self.state.set_steps(self.state.steps[:-1])
