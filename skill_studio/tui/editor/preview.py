"""The preview that follows unsaved text."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.message import Message
from textual.widgets import Input

from skill_studio.agents.registry import twin_of
from skill_studio.core.skill import Skill
from skill_studio.core.text import estimate_tokens, plural
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.lint.checker import lint_draft
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.conversation import Conversation
from skill_studio.engine.preview import Preview, preview, twin_difference
from skill_studio.engine.workspace import Workspace
from skill_studio.present.lines import BLANK, Line, heading, line
from skill_studio.services.editing import edited_bytes
from skill_studio.tui.editor.pages import FollowingPage
from skill_studio.tui.editor.preview_patch import Cursor, echo, shift
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.content import content_lines, sent_line, without_scratch_home
from skill_studio.tui.paint.details import argument_hint, facts_line, listed_as, twin_line
from skill_studio.tui.paint.findings import finding_title
from skill_studio.tui.state import AppState
from skill_studio.tui.widgets.field import LabelledInput
from skill_studio.tui.widgets.panel import Panel

# Short enough to feel live, and long enough that a burst of keys is painted first.
_PATIENCE = 0.01
# Lint takes as long as the preview and seldom changes, so it waits until that is painted.
_LINT_PATIENCE = 0.05
_MOST_FINDINGS = 6
_LONG_TEXT_LINES = 500
# In a long text, plain typing is echoed, and the whole is rendered and linted at the next pause.
_PAUSE = 0.4


class Typed(NamedTuple):
    path: Path
    opened: bytes
    cursor: Cursor
    """With a copy of the lines, which threads read."""


class DraftPreview(NamedTuple):
    """What the agent would make of the text."""

    request: int
    typed: Typed | None
    catalog: Catalog
    based_on: Catalog
    drafted: Workspace
    """At the start of a conversation."""
    view: Preview
    findings: list[Finding]
    content: list[Line]
    sent: str
    tokens: int
    difference: str | None
    losers: list[str]
    """The skills that this text would cost their description."""


class LivePreview(Panel):
    BORDER_TITLE = "As the model gets it"

    class Followed(Message):
        pass

    def __init__(self, state: AppState, skill: Skill) -> None:
        super().__init__()
        self.state = state
        self.skill = skill
        self.arguments = LabelledInput(
            f"/{skill.name}", id="draft-arguments", value=state.typed.get(skill.id, "")
        )
        self.page = FollowingPage(id="draft")
        self.outlook: DraftPreview | None = None
        self._typed: Typed | None = None
        self._requests = 0
        self._confirming: Job[DraftPreview] = Job(self, self._followed, _PAUSE)
        self._following: Job[DraftPreview] = Job(self, self._followed, _PATIENCE)
        self._linting: Job[list[Finding]] = Job(self, self._linted, _LINT_PATIENCE)

    def compose(self) -> ComposeResult:
        yield from (self.arguments, self.page)

    def follow(self, typed: Typed | None) -> None:
        """`None` for the saved file."""
        on_disk = self.state.on_disk
        last = self.outlook
        # Only an outlook that is up to date can be built on.
        is_current = last and last.request == self._requests and last.based_on is on_disk
        if is_current and typed is None and self._typed is None:
            return
        self._typed = typed
        self._requests += 1
        work = partial(self._outlook, self._requests, on_disk, typed, self.arguments.value)
        is_long = typed is not None and len(typed.cursor.lines) > _LONG_TEXT_LINES
        if typed and last and is_long and is_current and (echoed := _echoed(last, typed)):
            self._show(echoed._replace(request=self._requests))
            self._confirming.run(work)
        else:
            self._following.run(work)

    def follow_cursor(self, cursor: Cursor | None) -> None:
        """`None` while another file is edited."""
        if cursor is None or self.outlook is None:
            self.page.point_at(None)
        elif cursor.row < cursor.body_start:
            self.page.point_at(None)
            self.page.go_to(0)
        else:
            content = self.outlook.content
            at = cursor.row + shift(cursor.lines, cursor.body_start, content)
            self.page.point_at(min(max(len(content) - at, 1), len(content)))

    @on(Input.Changed)
    def _arguments_typed(self) -> None:
        self.state.typed[self.skill.id] = self.arguments.value
        # No outlook answers this request, so the next is not echoed.
        self._requests += 1
        self.follow(self._typed)

    def _outlook(
        self, request: int, on_disk: Catalog, typed: Typed | None, arguments: str
    ) -> DraftPreview:
        drafts = {}
        if typed:
            path = typed.path
            drafts[path] = edited_bytes(typed.opened, "\n".join(typed.cursor.lines))
            document = on_disk.rules.parser.read(drafts[path])
        else:
            document = on_disk.document(self.skill)
        # From the last draft, typing in the body settles nothing again.
        last = self.outlook
        workspace = Workspace(on_disk)
        if last and last.based_on is on_disk:
            workspace = last.drafted
        drafted = workspace.with_drafts(drafts)
        catalog = Conversation(drafted.catalog).through(self.state.steps).catalog
        skill = catalog.by_id.get(self.skill.id, self.skill)
        view = preview(catalog, skill, arguments, document)
        content = without_scratch_home(view.content, catalog.world)
        return DraftPreview(
            request=request,
            typed=typed,
            catalog=catalog,
            based_on=on_disk,
            drafted=drafted,
            view=view,
            findings=[],
            content=content_lines(content),
            sent=content.text,
            tokens=estimate_tokens(content.text),
            difference=twin_difference(catalog, twin_of(catalog.rules), view, arguments),
            losers=_losers(on_disk, catalog),
        )

    def _followed(self, outlook: DraftPreview) -> None:
        if self.outlook and outlook.request < self.outlook.request:
            return
        view = outlook.view
        self._linting.run(partial(lint_draft, outlook.catalog, view.skill, view.document))
        # The last findings stand until the new ones arrive, so that they do not blink.
        if self.outlook:
            outlook = outlook._replace(findings=self.outlook.findings)
        self._show(outlook)

    def _linted(self, findings: list[Finding]) -> None:
        if self.outlook and findings != self.outlook.findings:
            self._show(self.outlook._replace(findings=findings))

    def _show(self, outlook: DraftPreview) -> None:
        self.outlook = outlook
        self.arguments.describe(
            f"/{outlook.view.skill.name}", argument_hint(outlook.view.document.header)
        )
        self.page.show(partial(_lines, outlook))
        self.post_message(self.Followed())


def _echoed(outlook: DraftPreview, typed: Typed) -> DraftPreview | None:
    """The outlook with a small edit copied in, which costs far less than rendering it all."""
    before = outlook.typed
    if before is None or before.path != typed.path:
        return None
    edit = echo(before.cursor.lines, typed.cursor, outlook.content)
    if edit is None:
        return None
    content = outlook.content.copy()
    new_lines = [sent_line(text, typed.cursor.language) for text in edit.new]
    content[edit.at : edit.at + len(edit.old)] = new_lines
    sent = outlook.sent.replace("\n".join(edit.old), "\n".join(edit.new), 1)
    return outlook._replace(typed=typed, content=content, sent=sent, tokens=estimate_tokens(sent))


def _losers(before: Catalog, after: Catalog) -> list[str]:
    if after.is_settled_like(before):
        return []
    whole = (key for key, entry in before.entries.items() if not entry.is_cut)
    return [
        after.by_id[key].name for key in whole if key in after.entries and after.entries[key].is_cut
    ]


def _lines(outlook: DraftPreview, width: int) -> list[Line]:
    catalog = outlook.catalog
    findings = sorted(outlook.findings, key=lambda each: each.severity.rank)
    lines = [
        *facts_line(outlook.view, outlook.tokens, width),
        *twin_line(outlook.difference),
        BLANK,
    ]
    for finding in findings[:_MOST_FINDINGS]:
        place = (f"line {finding.line}  " if finding.line else "", "muted")
        lines.append(line(*finding_title(finding), place, finding.message, hang=2))
    if len(findings) > _MOST_FINDINGS:
        lines.append(
            line((f"and {plural(len(findings) - _MOST_FINDINGS, 'more finding')}", "muted"))
        )
    if findings:
        lines.append(BLANK)
    lines += listed_as(catalog, outlook.view.skill, width)
    if losers := outlook.losers:
        lines.append(
            line(
                (
                    f"With this text, the description of {', '.join(losers[:8])} no longer fits.",
                    "warn",
                )
            )
        )
    return [*lines, BLANK, heading("Sent"), *outlook.content]
