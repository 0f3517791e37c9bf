"""The six-tier lifecycle as it is widely described: Claude Code with these differences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from skill_studio.agents.about import CLASSIC
from skill_studio.agents.claude import ClaudeRules, listing, models, names
from skill_studio.agents.claude.frontmatter import PARSER
from skill_studio.agents.claude.lister import ClaudeLister
from skill_studio.agents.claude.runner import ClaudeRunner
from skill_studio.agents.claude.scanner import HEADING_MARKS, ClaudeScanner
from skill_studio.core.budget import Listing, Offer, even_shares
from skill_studio.core.header import Header
from skill_studio.core.patterns import Condition
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.substitution import Syntax
from skill_studio.core.tools import are_read_only
from skill_studio.engine.ruleset import Model
from skill_studio.engine.survey import Survey
from skill_studio.sources.folders import Found
from skill_studio.sources.world import World


class ClassicScanner(ClaudeScanner):
    lists_served_skills = True

    def name_of(self, found: Found, root: Root, header: Header) -> str:
        name = listing.printable(header.name).strip()
        if not name:
            return super().name_of(found, root, header)
        if root.tier is not Tier.PLUGIN:
            return name
        prefix = f"{root.group}:"
        return prefix + name.removeprefix(prefix)

    def stand_in(self, header: Header) -> str:
        return " ".join(HEADING_MARKS.sub("", header.opening).split())


class ClassicLister(ClaudeLister):
    models = ("claude-sonnet-4-6", "claude-sonnet-4-6[1m]")

    def condition_of(self, skill: Skill) -> Condition | None:
        return skill.header.condition if skill.kind is Kind.SKILL else None

    def contest(self, at_start: list[Skill], later: list[Skill], world: World) -> Iterable[Skill]:
        first: dict[str, Skill] = {}
        skills = [*sorted(at_start, key=self._rank), *later]
        taken = {skill.name for skill in skills}
        for skill in skills:
            if skill.state is not State.ACTIVE:
                yield skill
                continue
            winner = first.setdefault(skill.name, skill)
            if winner is not skill:
                rule = "both stay listed, and the first runs"
                skill = skill.noting(names.lost_to(winner, skill, world, rule))
            handles = [skill.name]
            bare = skill.header.name
            if skill.tier is Tier.PLUGIN and bare and bare not in taken:
                handles.append(bare)
            yield skill._replace(handles=tuple(handles))

    def _rank(self, skill: Skill) -> int:
        return self.about.ranks.index(skill.tier)

    def model(self, survey: Survey) -> Model:
        chosen = models.chosen_name(survey.world, survey.settings)
        name = chosen or self.models[0]
        is_large = name.lower().endswith(models.LARGE_MARK)
        window = models.LARGE_WINDOW if is_large else models.SMALL_WINDOW
        return Model(name, window, 4, "" if chosen else name)

    def fit(self, offers: Sequence[Offer], budget: int) -> Listing:
        return even_shares(offers, budget)


class ClassicRunner(ClaudeRunner):
    syntax = Syntax(first_position=1, keeps_missing=False, appends="unused")

    def tools_need_approval(self, tools: Sequence[str]) -> bool:
        return not are_read_only(tools)


class ClassicRules(ClaudeRules):
    about = replace(CLASSIC, vocabulary=ClaudeRules.about.vocabulary)
    scanner = ClassicScanner(about, PARSER)
    lister = ClassicLister(about)
    runner = ClassicRunner(about)


RULES = ClassicRules()
