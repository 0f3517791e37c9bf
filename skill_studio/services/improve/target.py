"""The skill that is to get a new description, and what each description would make of it."""

import os
import shlex

from skill_studio.changes.edits.frontmatter import with_field
from skill_studio.changes.plan import Plan, Write
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import utf16_length
from skill_studio.diagnosis.rules.portable import LONGEST
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.workspace import Workspace
from skill_studio.services.editing import open_file
from skill_studio.triggers.rewrite import cut_at_sentence

SHORTEST_USEFUL = 60
"""In fewer characters, a description can hardly say both what and when."""


class RewriteTarget:
    """A skill whose description is the user's to edit, and is sent to the model.

    For any other, making one raises `StudioError`. `draft` is the file's unsaved text.
    """

    def __init__(self, catalog: Catalog, skill: Skill, draft: bytes | None = None) -> None:
        why = shlex.join(["skill-studio", "why", skill.name])
        reason = read_only_reason(catalog, skill)
        if reason or skill.path is None:
            instructions = catalog.rules.about.instructions_file
            raise StudioError(f"{reason} A line in {instructions} can say when to use it: {why}")
        self.path = skill.path
        if draft is not None:
            catalog = Workspace(catalog).with_drafts({self.path: draft}).catalog
        self.catalog = catalog
        self.skill = catalog.by_id.get(skill.id, skill)
        self._require_described(why)
        self.data = open_file(self.path) if draft is None else draft
        if not os.access(self.path, os.W_OK):
            raise StudioError(f"{catalog.world.pretty(self.path)} is read-only. Make it writable.")
        self._limit = catalog.rules.lister.longest_text(catalog.survey)
        # Measuring makes a trial edit, so a file that cannot be edited fails before any request.
        self.longest = min(1 - self._excess("x"), LONGEST["description"])
        if self.longest < SHORTEST_USEFUL and self.skill.header.when_to_use:
            raise StudioError(
                f"The when_to_use of {skill.name} leaves a description no room. Shorten it first."
            )

    def _require_described(self, why: str) -> None:
        skill = self.skill
        if skill.cause is Cause.OVER_BUDGET and skill.state is not State.ACTIVE:
            fit = shlex.join(["skill-studio", "fit", skill.name])
            raise StudioError(
                f"The budget leaves out the description of {skill.name}, so a new one would "
                f"change nothing. Make room first: {fit}"
            )
        obstacle = next((each for each in skill.reasons if each.cause is Cause.DENIED), None)
        if skill.state is not State.ACTIVE:
            obstacle = skill.reason
        if obstacle:
            raise StudioError(
                f"The model cannot choose {skill.name} by its description. {obstacle.text} "
                f"See: {why}"
            )

    @property
    def room(self) -> int:
        """About how many characters it can have, and cost no skill its description."""
        listing = self.catalog.listing
        entry = self.catalog.entries[self.skill.id]
        if listing.budget is None:
            return self.longest
        spare = max(listing.budget - listing.used, 0) * len(entry.line) // entry.cost
        return min(len(self.skill.description) + spare, self.longest)

    def fitted(self, description: str) -> str:
        """As much of the description as the agent would list whole."""
        text = cut_at_sentence(description, self.longest)
        # An agent may list a character as several, such as `<` as `&lt;`.
        while len(text) > 1 and self._excess(text) > 0:
            text = cut_at_sentence(text, utf16_length(text) - 1)
        return text

    @property
    def title(self) -> str:
        return f"Improve the description of {self.skill.name}"

    def plan(self, description: str | None) -> Plan:
        if description is None or description == self.skill.description:
            return Plan(self.title)
        return Plan(self.title, (Write(self.path, self.data, self._with(description)),))

    def catalog_with(self, description: str) -> Catalog:
        return Workspace(self.catalog).with_drafts({self.path: self._with(description)}).catalog

    def _with(self, description: str) -> bytes:
        data = with_field(self.data, "description", description, self.catalog.rules.parser)
        if data is None:
            shown = self.catalog.world.pretty(self.path)
            raise StudioError(
                f"The description cannot be written in {shown} so that {self.catalog.rules.title} "
                "reads it back. The file needs valid frontmatter, with a field on each line."
            )
        return data

    def _excess(self, description: str) -> int:
        """How far the listed text, with all that the agent adds, would pass the agent's limit."""
        rules = self.catalog.rules
        header = rules.parser.read_header(self._with(description))
        listed = rules.lister.whole_text(
            self.skill._replace(header=header, description=description)
        )
        if self._limit is None:
            return utf16_length(description) - LONGEST["description"]
        return utf16_length(listed) - self._limit
