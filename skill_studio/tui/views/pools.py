"""A conversation, step by step, and the skills that it wakes."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import plural
from skill_studio.engine.conversation import Invoked, Touched
from skill_studio.engine.ruleset import Outcome
from skill_studio.engine.step_suggestions import complete_step, suggested_steps
from skill_studio.tui.paint.lines import BLANK, Line, fitted, heading, line
from skill_studio.tui.paint.states import glyph
from skill_studio.tui.studio import Studio
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.banner import Banner
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.field import Completer, Field
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_POOLS = {
    "Undiscovered": (State.UNDISCOVERED,),
    "Standby": (State.STANDBY,),
    "Active": (State.ACTIVE, State.NAME_ONLY),
}
_OUTCOME_STYLES = {Outcome.RAN: "ok", Outcome.ASKS: "warn"}
_QUOTED_LINES = 6
_QUOTE = ("  │ ", "faint")


def _title(title: str, count: int, width: int) -> list[Line]:
    return [heading(f"{title} {count:,}", width)]


class PoolsView(View):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        steps = Completer(lambda typed: complete_step(studio.catalog, typed))
        self.step = Field(
            "›", "read PATH · /name args · call name args", id="step", suggester=steps
        )
        self.pools: dict[str, RowList[Skill]] = {
            title: RowList(self._skill, lambda each: each.id) for title in _POOLS
        }
        self.titles = {title: Banner() for title in _POOLS}
        self.turns = Page(id="turns")
        self._moved: set[str] = set()
        self._turns_shown = 0
        for pool in self.pools.values():
            pool.rests, pool.placeholder = False, line(("none", "muted italic"))

    def compose(self) -> ComposeResult:
        yield self.step
        yield Horizontal(
            *(Vertical(self.titles[title], pool) for title, pool in self.pools.items()), id="pools"
        )
        yield self.turns

    def show(self) -> None:
        conversation = self.studio.conversation
        last = next(
            (turn for turn in reversed(conversation.turns[-1:]) if isinstance(turn, Touched)), None
        )
        self._moved = {entry.skill_id for entry in last.listing.entries} if last else set()
        at_start = self.studio.start.entries
        for title, pool in self.pools.items():
            skills = [
                skill for skill in conversation.catalog.skills if skill.state in _POOLS[title]
            ]
            pool.show(
                sorted(
                    skills, key=lambda skill: (skill.id not in self._moved, skill.id in at_start)
                )
            )
            self.titles[title].show(partial(_title, title, len(skills)))
        self.turns.show(self._conversation)
        if self._turns_shown != len(conversation.turns):
            self._turns_shown = len(conversation.turns)
            self.pools["Active"].move_to(0, quietly=True)
            self.turns.action_jump(1)

    def show_selected(self) -> None:
        """The pools are the same whichever skill is selected."""

    def _skill(self, skill: Skill, width: int) -> Line:
        if skill.id in self._moved:
            return line(("+ ", "value"), (fitted(skill.name, width - 2), "value"))
        condition = skill.header.condition if skill.state is State.STANDBY else None
        trigger = (
            ", ".join(condition.patterns[:3])
            if condition
            else f"{skill.root.scope}/" * skill.root.is_nested
        )
        name = fitted(skill.name, width - 2).rstrip()
        return line(
            glyph(skill),
            name,
            (
                fitted(f" {trigger}", width - 2 - len(name)) if width > len(name) + 8 else "",
                "muted",
            ),
        )

    def _conversation(self, _width: int) -> list[Line]:
        listing, turns = self.studio.start.listing, self.studio.conversation.turns
        lines = [
            line(("Start", "bold"), (f"  {plural(len(listing.entries), 'skill')} listed", "muted"))
        ]
        for number, turn in enumerate(turns, 1):
            lines += [
                BLANK,
                *(
                    self._touch(number, turn)
                    if isinstance(turn, Touched)
                    else self._invocation(number, turn)
                ),
            ]
        if not turns:
            lines += [
                BLANK,
                line(
                    (
                        "Enter a step above; → completes it. Nothing is really run or written. Try:",
                        "muted",
                    )
                ),
            ]
            lines += [
                line("  ", (step, f"primary@step:{step}"))
                for step in suggested_steps(self.studio.catalog)
            ]
        return lines

    def _touch(self, number: int, turn: Touched) -> list[Line]:
        lines = [line((f"{number} ", "key"), (turn.step, "bold"))]
        lines += [
            line("  ", (event, "ok" if turn.listing.entries else "muted"), hang=2)
            for event in turn.events
        ]
        reminder = (
            self.studio.catalog.rules.lister.listing_text(turn.listing)
            if turn.listing.entries
            else ""
        )
        return lines + [
            line((text, "muted"), gutter=_QUOTE) for text in reminder.split("\n") if text
        ]

    def _invocation(self, number: int, turn: Invoked) -> list[Line]:
        lines = [
            line(
                (f"{number} ", "key"),
                (turn.step, "bold"),
                "  ",
                (turn.summary, _OUTCOME_STYLES.get(turn.outcome, "bad")),
            )
        ]
        lines += [line("  ", turn.reason.text, hang=2)] if turn.reason else []
        content = [
            text for text in self.studio.world.without_scratch(turn.content).splitlines() if text
        ]
        lines += [line((text, "muted"), gutter=_QUOTE) for text in content[:_QUOTED_LINES]]
        more = len(content) - _QUOTED_LINES
        return (
            [*lines, line((f"{plural(more, 'more line')}", "muted italic"), gutter=_QUOTE)]
            if more > 0
            else lines
        )

    @on(Input.Submitted)
    def _entered(self) -> None:
        try:
            self.studio.set_steps([*self.studio.steps, self.step.value])
        except StudioError as error:
            self.notify(str(error), severity="warning")
        else:
            self.step.set_quietly("")

    @on(LinkClicked)
    def _clicked(self, message: LinkClicked) -> None:
        if message.link.startswith("step:"):
            message.stop()
            self.studio.set_steps([*self.studio.steps, message.link.removeprefix("step:")])

    @on(RowList.Moved)
    def _moved_in_pool(self, message: RowList.Moved) -> None:
        if message.rows.current:
            self.reveal(message.rows.current.id)

    def do_step_back(self) -> None:
        if not self.studio.steps:
            raise StudioError("There is no step to take back.")
        self.studio.set_steps(self.studio.steps[:-1])

    def do_reset_steps(self) -> None:
        self.studio.set_steps([])
