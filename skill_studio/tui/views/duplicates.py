"""Copies of one name or file, and then rivals. Each row is one skill."""

from functools import partial
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult

from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import Contest, find_contests
from skill_studio.present.duplicates import contest_lines, order_line, rival_lines
from skill_studio.present.lines import BLANK, Line, heading, line, to_skill
from skill_studio.present.states import TIER_STYLES, state_style
from skill_studio.services.remedies.remedy import Remedy
from skill_studio.services.rivals import RivalPair, find_rivals
from skill_studio.tui.fixables import Fixable, of_skill
from skill_studio.tui.hints import ENTER
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import spread, width_of
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList, SectionedList

_NO_DUPLICATES = "No name or file is there twice."
_NO_RIVALS = "No two descriptions share enough words."


class _Row(NamedTuple):
    title: Line = BLANK
    skill: Skill | None = None
    group: Contest | RivalPair | None = None
    bracket: str = ""
    key: str = ""


class _Found(NamedTuple):
    contests: list[Contest]
    rivals: list[RivalPair] | None


class DuplicatesView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.copies: SectionedList[_Row] = SectionedList(_paint, lambda row: row.key, id="copies")
        self.verdict = Page(id="contest")
        self._asked: Catalog | None = None
        self._found = _Found([], None)
        self._finding: Job[list[RivalPair]] = Job(self, self._rivals_found)

    def compose(self) -> ComposeResult:
        yield from (self.copies, self.verdict)

    @property
    def subject(self) -> str | None:
        row = self.copies.current
        if not self.has_focus_within:
            return None
        return row.skill.id if row and row.skill else ""

    def fixable(self) -> Fixable | None:
        row = self.copies.current
        if row is None or row.skill is None or row.skill.id != self.state.selected_id:
            return super().fixable()
        if isinstance(row.group, Contest):
            is_loser = row.skill is not row.group.winner
            return of_skill(self.state, row.skill if is_loser else row.group.losers[0][0])
        assert row.group
        title = f"{row.group.first.name} and {row.group.second.name}"
        about = f"They may fit the same requests: {row.group.reason}."
        return Fixable(title, about, partial(_remedies, row.group))

    def hints(self) -> dict[str, str]:
        return {ENTER: "open"} if self.subject else {}

    def show(self) -> None:
        catalog = self.state.catalog
        if not (self._asked and self._asked.is_settled_like(catalog)):
            self._asked = catalog
            self._found = self._found._replace(contests=find_contests(catalog))
            self.call_after_refresh(self._finding.run, partial(find_rivals, catalog))
            self._fill()
        self.show_selected()

    def _rivals_found(self, rivals: list[RivalPair]) -> None:
        self._found = self._found._replace(rivals=rivals)
        self._fill()
        self._show_verdict()
        self.post_message(self.Changed())

    def _fill(self) -> None:
        contests, rivals = self._found
        rows = [_Row(heading("Duplicates", f"{len(contests):,}"))]
        for contest in contests:
            rows += _bracketed(contest.copies, contest, contest.kind)
        if not contests:
            rows.append(_Row(line((_NO_DUPLICATES, "muted"))))
        rows.append(
            _Row(heading("Likely rivals", "looking…" if rivals is None else f"{len(rivals):,}"))
        )
        for pair in rivals or ():
            rows += _bracketed([pair.first, pair.second], pair, pair.second.id)
        if rivals == []:
            rows.append(_Row(line((_NO_RIVALS, "muted"))))
        self.copies.show(rows)
        self.copies.styles.height = len(rows)

    def show_selected(self) -> None:
        if not self.has_focus_within:
            wanted = self.state.selected_id
            rows = enumerate(self.copies.rows)
            at = next((at for at, row in rows if row.skill and row.skill.id == wanted), None)
            if at is not None:
                self.copies.move_to(at, quietly=True)
        self._show_verdict()

    @on(RowList.Moved)
    def _show_verdict(self) -> None:
        catalog = self.state.catalog
        group = self.copies.current.group if self.copies.current else None
        if isinstance(group, Contest):
            self.verdict.show(contest_lines(catalog, group), group.winner.id)
        elif group:
            self.verdict.show(rival_lines(*group), (group.first.id, group.second.id))
        else:
            self.verdict.show([order_line(catalog)])

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if self.subject:
            self.follow(to_skill(self.subject))


def _remedies(pair: RivalPair, catalog: Catalog) -> list[Remedy]:
    from skill_studio.services.rivals import rival_remedies

    return rival_remedies(catalog, pair)


def _bracketed(skills: list[Skill], group: Contest | RivalPair, tag: str) -> list[_Row]:
    brackets = ["┌", *"│" * (len(skills) - 2), "└"]
    return [
        _Row(BLANK, skill, group, bracket, f"{skills[0].id} {tag} {skill.id}")
        for skill, bracket in zip(skills, brackets, strict=True)
    ]


def _paint(row: _Row, width: int) -> Line:
    skill = row.skill
    if skill is None:
        return row.title
    left = [(f"{row.bracket} ", "muted"), (skill.name, "bold")]
    right = [(f" {skill.tier:<8}", TIER_STYLES[skill.tier])]
    if isinstance(row.group, Contest):
        right.append((f"{_outcome(row.group, skill):<10}", state_style(skill)))
    elif width_of(*left, *right) > width:
        right = []
    return spread(left, right, width, is_name=True)


def _outcome(contest: Contest, skill: Skill) -> str:
    if contest.is_race:
        return "may win"
    if skill is contest.winner:
        return "wins"
    if contest.kind == "file":
        return "same file"
    return "is listed" if skill.state.is_listed else "is hidden"
