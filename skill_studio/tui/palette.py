"""The command palette: every action, and every skill by name."""

from collections.abc import Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from skill_studio.core.text import searchable
from skill_studio.tui.actions import Action, key_labels
from skill_studio.tui.main_screen import OFFERED, MainScreen
from skill_studio.tui.paint.layout import shown

_MOST_SKILLS = 12
_LONGEST_MATCHED_NAME = 60


class Commands(Provider):
    @property
    def _main(self) -> MainScreen:
        return next(screen for screen in self.app.screen_stack if isinstance(screen, MainScreen))

    def _actions(self) -> Iterator[tuple[Action, str, Content]]:
        for action in OFFERED:
            if action.id == "palette":
                continue
            text = action.help
            if action.scope:
                text = f"{action.scope.title()}: {text}"
            key = key_labels(action, self._main.state.keymap)[0]
            yield action, text, Content.styled(f"{key:>7}  ", "$accent")

    async def discover(self) -> Hits:
        for action, text, key in self._actions():
            yield DiscoveryHit(key + text, partial(self._main.action_perform, action.id), text)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for action, text, key in self._actions():
            if score := matcher.match(text):
                perform = partial(self._main.action_perform, action.id)
                yield Hit(score, key + matcher.highlight(text), perform, text)
        skills = [
            skill
            for skill in self._main.state.catalog.skills
            if searchable(query) in searchable(skill.name)
        ]
        for skill in skills[:_MOST_SKILLS]:
            label = Content.assemble(
                ("  skill  ", "$text-muted"), shown(skill.name), (f"  {skill.tier}", "$text-muted")
            )
            score = matcher.match(skill.name[:_LONGEST_MATCHED_NAME])
            reveal = partial(self._main.show_skill, skill.id)
            yield Hit(score, label, reveal, shown(skill.name))
