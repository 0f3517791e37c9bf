"""Writing skills: a new one, the editor, and the user's own editor."""

import time
from functools import partial
from pathlib import Path

from skill_studio.changes.skills.templates import TEMPLATES
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, Root, Tier
from skill_studio.services.editing import (
    OutsideEdit,
    ReadOnlyError,
    editable_path,
    is_users_file,
    open_file,
    read_skill,
    skill_of_file,
)
from skill_studio.services.new_skill import check_name, chosen_template, new_plan, shown_opened_home
from skill_studio.services.remedies.remedy import OpenEditor
from skill_studio.services.transfer import tier_homes
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.editor.outside import edit_outside
from skill_studio.tui.editor.screen import EditorScreen
from skill_studio.tui.editor.unsaved import chosen_draft
from skill_studio.tui.flows.flow import Flows, carry_out, show_notices
from skill_studio.tui.jobs import in_job

# Nobody opens, reads and closes a file in less.
_AT_ONCE_SECONDS = 2
_OPENED = "opened"


class EditFlows(Flows):
    async def do_edit(self) -> None:
        if place := await self._place_to_edit():
            await self.edit_at(place)

    async def do_edit_outside(self) -> None:
        if place := await self._place_to_edit():
            await self.edit_at(place, outside=True)

    async def _place_to_edit(self) -> OpenEditor | None:
        """The line of the problem in sight, or the skill's file; `None` if a copy was offered."""
        finding = self.state.finding_in_sight()
        if finding and finding.is_problem and finding.path and finding.line:
            place = OpenEditor(finding.path, finding.line, finding.skill_id)
            if is_users_file(self.catalog, place.path, place.skill_id):
                return place
        skill = self.one_skill()
        try:
            return OpenEditor(editable_path(self.catalog, skill), skill_id=skill.id)
        except ReadOnlyError as error:
            await self.offer_copy(skill, str(error))
            return None

    async def edit_at(self, place: OpenEditor, *, outside: bool = False) -> None:
        """Open a file at a line, in our editor or with `outside` in the user's own."""
        path = place.path
        skill = self.catalog.by_id.get(place.skill_id)
        if skill is None or skill.path != path:
            skill = await in_job(skill_of_file, self.catalog, path, place.skill_id)
        keeper = await chosen_draft(self.state, path)
        if keeper and keeper.draft:
            opened = keeper.draft.opened
        elif outside:
            await self._edit_outside(place)
            return
        else:
            try:
                opened = open_file(path)
            except StudioError as error:
                await self._offer_outside(place, str(error))
                return
        self.app.push_screen(EditorScreen(self.state, skill, path, opened, keeper, place.line))

    async def _offer_outside(self, place: OpenEditor, reason: str) -> None:
        choices = [Choice("open", "Open it in your own editor"), Choice("copy", "Copy its path")]
        choice = await Menu(place.path.name, choices, about=[reason]).ask()
        if choice == "open":
            await self._edit_outside(place)
        elif choice == "copy":
            self.app.copy_to_clipboard(str(place.path))
            self.app.notify("The path is copied.")

    async def _edit_outside(self, place: OpenEditor) -> None:
        """Open the real file in the user's editor, whose saves are safe whatever becomes of us."""
        path = place.path
        edit = OutsideEdit(self.state.world, path)
        began = time.monotonic()
        exit_code = edit_outside(self.app, self.state.world.env, path, place.line)
        is_back_at_once = time.monotonic() - began < _AT_ONCE_SECONDS
        self.state.reload()
        if exit_code:
            self.app.notify(
                f"The editor ended with status {exit_code}. Whatever it saved is kept.",
                severity="warning",
            )
        elif is_back_at_once and not edit.has_changed:
            self.app.notify(
                "The editor came back at once. If it is still open, its saves will show here. "
                "To be able to undo them, make it wait, as in EDITOR='code --wait'.",
                timeout=10,
            )
        show_notices(self.state, await in_job(edit.record))

    async def offer_drafts(self) -> None:
        keeper = await chosen_draft(self.state)
        if keeper is None or (draft := keeper.draft) is None:
            return
        # The draft may be of another project's skill, or of one that is gone.
        skill = self.catalog.by_id.get(str(draft.skill))
        if skill is None and draft.skill.suffix.lower() == ".md":
            root = Root(Tier.PROJECT, draft.skill.parent.parent)
            skill = read_skill(self.catalog, draft.skill, root)
        self.app.push_screen(EditorScreen(self.state, skill, draft.path, draft.opened, keeper))

    async def do_new(self) -> None:
        # The invitation to press this key has been taken up.
        self.app.clear_notifications()
        homes = await in_job(self._homes)
        place = self.tier_question
        if _OPENED in homes:
            notes = {key: f"In {self.state.world.pretty(home)}/" for key, home in homes.items()}
            place = Question("Place", options=tuple(homes), notes=notes)
        summaries = {name: each.summary for name, each in TEMPLATES.items()}
        questions = [
            Question("Name", placeholder="release-notes"),
            Question("Description", placeholder="What it does. Use when…"),
            place,
            Question("Template", options=tuple(TEMPLATES), notes=summaries),
            Question("Arguments", placeholder="Optional names, such as: file goal"),
            Question("Paths", placeholder="Optional files to wait for, such as: src/**, *.sql"),
        ]

        def check(answers: list[str]) -> str:
            name, _, chosen, kind, arguments, paths = answers
            chosen_template(kind, arguments, paths, self.state.world)
            return check_name(self.catalog, name, _tier(chosen), homes[chosen]).accepted()

        answers = await Form("New skill", questions, check).ask()
        if not answers:
            return
        name, description, chosen, kind, arguments, paths = answers
        template = chosen_template(kind, arguments, paths, self.state.world)
        root = Root(_tier(chosen), homes[chosen])
        make_plan = partial(
            new_plan, self.catalog, name, root.tier, description, template, root.path
        )
        if await carry_out(self.state, make_plan, self._key_after_editing):
            path = homes[chosen] / name / SKILL_FILE
            skill = read_skill(self.catalog, path, root)
            self.state.wanted_id = skill.id
            self.app.push_screen(EditorScreen(self.state, skill, path, open_file(path)))

    def _key_after_editing(self, action_id: str) -> str:
        return f"Outside the editor, {self.state.key(action_id)}"

    def _homes(self) -> dict[str, Path]:
        homes: dict[str, Path] = {}
        if home := shown_opened_home(self.state.world):
            homes[_OPENED] = home
        homes.update(tier_homes(self.catalog).items())
        return homes


def _tier(place: str) -> Tier:
    return Tier.PROJECT if place == _OPENED else Tier(place)
