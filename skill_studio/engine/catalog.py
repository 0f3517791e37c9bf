"""Everything a rule set saw, each with its state and the reason for it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from skill_studio.core.budget import Listing, ListingEntry
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.header import Document
from skill_studio.core.phrases import short_name_list
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.core.text import cells, composed, has_uneven_widths
from skill_studio.engine.globs import is_glob, matcher
from skill_studio.engine.ruleset import RuleSet
from skill_studio.engine.survey import ActivationState, Survey
from skill_studio.sources.reader import Reader, Unreadable, real
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.core.marked import MarkedText


@dataclass(frozen=True, eq=False)
class Catalog:
    rules: RuleSet
    survey: Survey = field(repr=False)
    reader: Reader = field(repr=False)
    skills: tuple[Skill, ...] = field(default=(), repr=False)
    announcements: tuple[Listing, ...] = field(default=(), repr=False)
    """The listing at the start, then what each touch added."""
    announced: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)
    """Each name that the model has heard, with the id of the skill that had it."""
    progress: ActivationState = field(default_factory=ActivationState, repr=False)

    @classmethod
    def of(cls, rules: RuleSet, survey: Survey, reader: Reader) -> "Catalog":
        """The catalog at the start of a conversation."""
        return cls(rules, survey, reader).advanced(survey, ActivationState())

    def advanced(self, survey: Survey, progress: ActivationState) -> "Catalog":
        """The catalog with its skills settled again, and the new names announced."""
        skills = self.rules.lister.settle(survey, progress)
        listed = [skill for skill in skills if skill.state.is_listed]
        known = {skill.name for skill in listed if (skill.name, skill.id) in self.announced}
        fresh = [skill for skill in listed if skill.name not in known]
        listing = self.rules.lister.allocate(survey, fresh)
        # Unlisted skills count too, so that no switch or step changes the word for the unit.
        listing = listing._replace(has_uneven_widths=any(map(is_uneven, skills)))
        announcements = (*self.announcements, listing)
        sent = {entry.skill_id: (entry, each) for each in announcements for entry in each.entries}
        final = tuple(_after_budget(skill, sent.get(skill.id)) for skill in skills)
        announced = self.announced | {(skill.name, skill.id) for skill in fresh}
        return Catalog(self.rules, survey, self.reader, final, announcements, announced, progress)

    @property
    def world(self) -> World:
        return self.survey.world

    @property
    def listing(self) -> Listing:
        """What is sent at the start of a conversation."""
        return self.announcements[0]

    def is_settled_like(self, other: "Catalog") -> bool:
        """Whether the two differ only in bodies, and so have the same names, states and listing."""
        return self.announcements is other.announcements

    @property
    def has_stand_ins(self) -> bool:
        """Whether an entry shows our summary of a bundled skill, at the cost of its real text."""
        return any(
            entry.cost != cells(entry.line)
            for entry in self.listing.entries
            if entry.skill_id.startswith("bundled:")
        )

    @cached_property
    def by_id(self) -> dict[str, Skill]:
        return {skill.id: skill for skill in self.skills}

    @cached_property
    def entries(self) -> dict[str, ListingEntry]:
        """Every entry that has been announced, by skill id."""
        return {entry.skill_id: entry for each in self.announcements for entry in each.entries}

    def build_indexes(self) -> None:
        """Build the indexes that every screen needs, so that the painting thread need not."""
        _ = self.by_id, self.entries, self.survey.use_counts

    @cached_property
    def by_name(self) -> dict[str, list[Skill]]:
        """The skills, by every name that a user might know one by."""
        index: dict[str, list[Skill]] = defaultdict(list)
        for skill in self.skills:
            for name in set(_known_names(skill)) - {""}:
                index[name].append(skill)
        return dict(index)

    @cached_property
    def furthest_copies(self) -> dict[str, Skill]:
        """For each skill's own name, the copy that gets furthest."""
        own = (skill for skill in self.skills if skill.kind is not Kind.SERVER)
        return furthest_of((skill.name, skill) for skill in own)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {composed(name): name for name in sorted(self.by_name)}

    @cached_property
    def by_handle(self) -> dict[str, Skill]:
        """The skill that typing each name or alias reaches."""
        return {handle: skill for skill in reversed(self.skills) for handle in skill.handles}

    @cached_property
    def _by_place(self) -> dict[str, list[Skill]]:
        """The skills, by file and by folder, with accents composed."""
        index: dict[str, list[Skill]] = defaultdict(list)
        for skill in self.skills:
            for place in {skill.path, skill.folder} - {None}:
                index[_place_key(place)].append(skill)
        return dict(index)

    def spelt(self, name: str) -> str:
        """A typed name with its accents as the agent has them. An exact match comes first."""
        bare = name.removeprefix("/")
        if bare in self.by_name:
            return bare
        return self._spellings.get(composed(bare), bare)

    def named(self, name: str) -> list[Skill]:
        """Every copy and near miss of a name or at a path, the one that gets furthest first."""
        bare = self.spelt(name)
        found = self.by_name.get(bare) or self._at(name)
        return sorted(found, key=lambda skill: (skill.state.distance, skill.name != bare))

    def furthest(self, name: str) -> Skill | None:
        """The copy of a name that gets furthest. Failing any, the best that `named` finds."""
        return self.furthest_copies.get(self.spelt(name)) or next(iter(self.named(name)), None)

    def find(self, name: str) -> Skill:
        """The skill that a name means: the one that typing it reaches, if any."""
        found = self.named(name)
        if not found and is_glob(name):
            name = self._only_match(name)
            found = self.named(name)
        bare = self.spelt(name)
        if not found:
            from skill_studio.engine.old_copies import awaiting_update

            prefix, _, own = bare.rpartition(":")
            if awaited := awaiting_update(self, prefix, own):
                old, skill = awaited
                raise StudioError(old.lacking(skill), old.advice)
            near = self.nearest_names(bare)
            if self.survey.sources_for(name):
                missing = no_such_name(name, near, is_certain=False)
                raise StudioError(f"{missing} skill-studio why says where else it may come from.")
            raise StudioError(no_such_name(name, near))
        return self.by_handle.get(bare) or min(found, key=lambda skill: skill.name != bare)

    def matching(self, glob: str) -> list[Skill]:
        """The skills whose names match; there is at least one."""
        matches = matcher(glob)
        found = [skill for skill in self.skills if matches(skill.name)]
        if not found:
            raise StudioError(f'No skill matches "{glob}". See: skill-studio list')
        return found

    def _only_match(self, glob: str) -> str:
        names = list(dict.fromkeys(skill.name for skill in self.matching(glob)))
        if len(names) > 1:
            matches = short_name_list(names)
            raise StudioError(f'One skill is needed here, and "{glob}" matches {matches}.')
        return names[0]

    def nearest_names(self, name: str) -> list[str]:
        from difflib import get_close_matches

        names = {composed(skill.name.lower()): skill.name for skill in self.skills}
        close = get_close_matches(composed(name.lower()[:200]), names, cutoff=0.7)
        return [names[each] for each in close]

    def _at(self, text: str) -> list[Skill]:
        path = self.world.path(text)
        alike = self._by_place.get(_place_key(path), [])
        if exact := [skill for skill in alike if path in (skill.path, skill.folder)]:
            return exact
        targets = {real(path), real(path / "SKILL.md")}
        return [skill for skill in self.skills if skill.real_path in targets] or alike

    def places(self, tier: Tier) -> list[str]:
        return [
            self.world.pretty(root.path)
            for root in self.survey.roots
            if root.tier is tier and root.path
        ]

    def where_it_looked(self, tier: Tier) -> str:
        places = self.places(tier)
        if not places:
            return f"{self.rules.title} has none here"
        return f"Nothing in {' or '.join(places)}"

    def document(self, skill: Skill) -> Document:
        """The skill's file as it is now; empty when there is none to read."""
        data = skill.content
        if data is None and skill.path and skill.kind is not Kind.SERVER:
            read = self.reader.read(skill.path)
            data = None if isinstance(read, Unreadable) else read
        return self.rules.parser.read(data or b"")

    def render(
        self, skill: Skill, typed: str = "", document: Document | None = None
    ) -> "MarkedText":
        return self.rules.runner.render(self.survey, skill, document or self.document(skill), typed)


def furthest_of(named: Iterable[tuple[str, Skill]]) -> dict[str, Skill]:
    """For each name, the one of its skills that gets furthest; of equals, the first."""
    copies: dict[str, Skill] = {}
    for name, skill in sorted(named, key=lambda pair: pair[1].state.distance):
        copies.setdefault(name, skill)
    return copies


def is_uneven(skill: Skill) -> bool:
    """Whether the width of its entry is no count of characters."""
    return has_uneven_widths(f"{skill.name}{skill.description}{skill.header.when_to_use}")


def no_such_name(name: str, near: Sequence[str], *, is_certain: bool = True) -> str:
    subject = "No skill" if is_certain else "No skill that we can see"
    suggestion = f" Did you mean {' or '.join(near)}?" if near else ""
    return f'{subject} is named "{name}".{suggestion}'


def _place_key(place: object) -> str:
    return composed(os.path.normcase(str(place)))


def _known_names(skill: Skill) -> list[str]:
    field_name = skill.header.name
    names = [skill.name, skill.alias, field_name, *skill.handles]
    if skill.path is None or skill.kind is Kind.SERVER:
        return names
    if folder := skill.folder:
        own = folder.name
    else:
        own = skill.path.stem
        names.append(skill.path.name)
    names.append(own)
    if prefix := skill.root.group or skill.root.scope:
        names += (f"{prefix}:{name}" for name in (own, field_name) if name)
    return names


def _after_budget(skill: Skill, sent: tuple[ListingEntry, Listing] | None) -> Skill:
    if not skill.state.is_listed:
        return skill
    if sent is None:
        text = f"Another skill was already announced as {skill.name}."
        return skill.because(State.SHADOWED, Reason(Cause.SHADOWED, text))
    entry, listing = sent
    if not entry.is_cut or skill.state is State.NAME_ONLY:
        return skill
    state = State.ACTIVE if entry.text else State.NAME_ONLY
    return skill.because(state, _over_budget(entry.loss_clause, listing.budget, listing.unit_word))


@lru_cache(maxsize=16)
def _over_budget(loss: str, budget: int | None, unit: str) -> Reason:
    """The reason for a cut. It is cached, since nearly all of a large catalog may share it."""
    text = f"{loss}, because the listing does not fit in its budget of {budget:,} {unit}."
    return Reason(Cause.OVER_BUDGET, text)
