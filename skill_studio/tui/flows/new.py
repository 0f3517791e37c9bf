"""Starting a skill, in a tier or in the folder that was opened."""

from functools import partial
from pathlib import Path

from skill_studio.changes.skills.templates import TEMPLATES
from skill_studio.core.skill import SKILL_FILE, Root, Tier
from skill_studio.services.editing import open_file, read_skill
from skill_studio.services.new_skill import check_name, new_plan, shown_opened_home
from skill_studio.services.transfer import tier_homes
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.editor.screen import EditorScreen
from skill_studio.tui.flows.confirm import carry_out
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job

_OPENED = "opened"


class NewSkillFlows(Flows):
    async def do_new(self) -> None:
        # The invitation to press this key has been taken up.
        self.app.clear_notifications()
        homes = await in_job(self.app, self._homes)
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
        ]
        form = Form("New skill", questions, partial(self._check, homes))
        answers = await self.app.push_screen_wait(form)
        if not answers:
            return
        name, description, chosen, template = answers
        root = Root(_tier(chosen), homes[chosen])
        make_plan = partial(
            new_plan, self.catalog, name, root.tier, description, template, root.path
        )
        if await carry_out(self.app, self.state, make_plan, self._key_after_editing):
            self._edit(homes[chosen] / name / SKILL_FILE, root)

    def _key_after_editing(self, action_id: str) -> str:
        return f"Outside the editor, {self.state.key(action_id)}"

    def _homes(self) -> dict[str, Path]:
        homes: dict[str, Path] = {}
        if home := shown_opened_home(self.state.world):
            homes[_OPENED] = home
        homes.update(tier_homes(self.catalog).items())
        return homes

    def _check(self, homes: dict[str, Path], answers: list[str]) -> str:
        name, _, chosen, _ = answers
        return check_name(self.catalog, name, _tier(chosen), homes[chosen]).accepted()

    def _edit(self, path: Path, root: Root) -> None:
        skill = read_skill(self.catalog, path, root)
        self.state.wanted_id = skill.id
        self.app.push_screen(EditorScreen(self.state, skill, path, open_file(path)))


def _tier(place: str) -> Tier:
    return Tier.PROJECT if place == _OPENED else Tier(place)
