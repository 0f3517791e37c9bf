"""Contested names and files reached twice: the winner, the rule, and how the copies differ."""

from textual import on
from textual.app import ComposeResult

from skill_studio.core.skill import Skill
from skill_studio.engine.contests import Contest, difference, find_contests
from skill_studio.present.lines import BLANK, Line, Run, heading, joined, line, to_skill
from skill_studio.present.states import TIER_STYLES, glyph, state_style, state_word
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_TALLEST_LIST = 8
_MOST_DIFFS = 5
_DIFF_STYLES = {"+": "ok", "-": "bad", "@": "muted", "\\": "muted"}


class MergeView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.contests: RowList[Contest] = RowList(
            _contest, lambda each: (each.kind, each.winner.id), id="contests"
        )
        self.verdict = Page(id="contest")

    def compose(self) -> ComposeResult:
        yield from (self.contests, self.verdict)

    def show(self) -> None:
        contests = find_contests(self.state.catalog)
        self.contests.show(contests)
        self.contests.display = bool(contests)
        self.contests.styles.height = min(len(contests), _TALLEST_LIST)
        self.show_selected()

    def show_selected(self) -> None:
        involved = (
            at for at, each in enumerate(self.contests.rows) if self.state.selected_id in _ids(each)
        )
        if not self.contests.has_focus:
            self.contests.move_to(next(involved, self.contests.cursor), quietly=True)
        self._show_verdict()

    @on(RowList.Moved)
    def _show_verdict(self) -> None:
        contest = self.contests.current
        self.verdict.show(self._verdict(contest), contest and contest.winner.id)

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if self.contests.current:
            self.follow(to_skill(self.contests.current.losers[0][0].id))

    def _verdict(self, contest: Contest | None) -> list[Line]:
        catalog = self.state.catalog
        order = joined(
            [(tier.label, TIER_STYLES[tier]) for tier in catalog.rules.about.ranks],
            (" › ", "muted"),
        )
        precedence = [BLANK, heading("Order of the tiers"), line(*order)]
        if contest is None:
            return [
                line(("No two skills want the same name, and no file is reached twice.", "ok")),
                *precedence,
            ]
        lines = [
            heading("No certain winner" if contest.is_race else "Winner"),
            self._copy(contest.winner),
        ]
        for at, (loser, rule) in enumerate(contest.losers):
            lines += [BLANK, heading("Other copy"), self._copy(loser), line("  ", rule, hang=2)]
            if contest.kind == "name" and at < _MOST_DIFFS and contest.winner.path and loser.path:
                changes = difference(catalog, contest.winner, loser)
                lines += [BLANK, heading("Difference", "− first  + other")]
                lines += map(_diff_line, changes)
                if not changes:
                    lines.append(line(("The two files are identical.", "muted")))
        return lines + precedence

    def _copy(self, skill: Skill) -> Line:
        place = self.state.world.pretty(skill.path) if skill.path else skill.name
        tier: Run = (f"{skill.tier.label}  ", f"bold {TIER_STYLES[skill.tier]}")
        return line(
            glyph(skill),
            tier,
            (place, "text", to_skill(skill.id)),
            (f"  {state_word(skill)}", state_style(skill)),
            hang=2,
        )


def _ids(contest: Contest) -> list[str]:
    return [contest.winner.id, *(loser.id for loser, _ in contest.losers)]


def _contest(contest: Contest, width: int) -> Line:
    losers = ", ".join(dict.fromkeys(loser.tier for loser, _ in contest.losers))
    verb = "races" if contest.is_race else "over"
    outcome = f" {contest.winner.tier} {verb} {losers} "
    return spread(
        [(f" same {contest.kind}  ", "muted"), (contest.winner.name, "bold")],
        [(outcome, "muted")],
        width,
        is_name=True,
    )


def _diff_line(text: str) -> Line:
    style = "bold" if text.startswith(("--- ", "+++ ")) else _DIFF_STYLES.get(text[:1], "")
    return line((text, style), hang=1)
