"""What may give way so that other skills keep their descriptions, and why."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from skill_studio.changes.edits.settings import catalog_after
from skill_studio.changes.switches.requests import plugin_request, requests_plan
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import cells, plural
from skill_studio.diagnosis.rules.copies import look_alikes
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.levels import NAME_ONLY, has_own_switch
from skill_studio.engine.ruleset import OFF, ON
from skill_studio.evidence.counts import keeps_counts, plugin_uses
from skill_studio.sources.plugins import Plugin

_SHARED_OPENING = 40
_SHARED_LINES = 0.6
# By its key in a manifest: where else a plugin may have it, and what we call it.
_UNCOUNTED = {
    "hooks": ("hooks", "hooks"),
    "agents": ("agents", "agents"),
    "mcpServers": (".mcp.json", "MCP servers"),
    "lspServers": (".lsp.json", "language servers"),
    "apps": (".app.json", "apps"),
}


class FitGroup(Enum):
    """A kind of step, in the order of a proposal. The value is its heading."""

    RESTORE = "Give descriptions back"
    COPY = "Switch off rivals that copy another skill"
    PLUGIN = "Switch off unused plugins"
    NAME = "List unused skills by name only"
    BUDGET = "Raise the budget"

    @property
    def is_saving(self) -> bool:
        return self not in (FitGroup.RESTORE, FitGroup.BUDGET)


_LEVELS = {FitGroup.RESTORE: ON, FitGroup.COPY: OFF, FitGroup.PLUGIN: OFF, FitGroup.NAME: NAME_ONLY}


class FitStep(NamedTuple):
    group: FitGroup
    id: str
    """Of the skill or the plugin."""
    name: str
    why: str
    saves: int = 0
    """How much less the whole listing would take, with the line breaks that go."""
    sent: int = 0
    """What the skill or the plugin sends before the step."""
    wanted: int = 0
    """What it would take with every description."""

    @property
    def level(self) -> str:
        return _LEVELS[self.group]


def near_copies(
    catalog: Catalog, offered: list[Skill], wanted: Sequence[Skill], uses: Counter[str]
) -> dict[str, str]:
    """The name of the original, by the id of each copy that shares most of its body too."""

    def originals_first(skill: Skill) -> tuple[bool, int, bool, int]:
        # A plugin's copy may go with its plugin, so it is never the one that is relied on.
        return skill.id not in named, -uses[skill.name], bool(skill.root.plugin_id), len(skill.name)

    named = {skill.id for skill in wanted}
    originals: dict[str, tuple[Skill, set[str]]] = {}
    found = {}
    alike = look_alikes(catalog)
    for skill in sorted((each for each in offered if each.id in alike), key=originals_first):
        own = _body_lines(catalog, skill)
        opening = skill.description[:_SHARED_OPENING].lower()
        original, theirs = originals.setdefault(opening, (skill, own))
        shares_body = len(own & theirs) >= _SHARED_LINES * max(len(own), len(theirs))
        if original is not skill and shares_body:
            found[skill.id] = original.name
    return found


def _body_lines(catalog: Catalog, skill: Skill) -> set[str]:
    """The lines of the body, from where the header says, so no frontmatter is parsed again."""
    data = catalog.reader.read(skill.path) if skill.path else skill.content
    if not isinstance(data, bytes):
        return set()
    body = data.decode(errors="replace")[skill.header.frontmatter.body_start :]
    return set(map(str.strip, body.splitlines())) - {""}


def spare_skills(
    catalog: Catalog, offered: list[Skill], kept_names: Collection[str], copies: Mapping[str, str]
) -> list[FitStep]:
    """The steps for skills that may give way, in the order to try: near-copies, then the largest.

    Settings may go by name, and then reach every skill of that name.
    """
    levels = catalog.rules.levels
    namesakes = Counter(skill.name for skill in offered)
    steps = []
    for skill in offered:
        if skill.name in kept_names or skill.tier is Tier.MANAGED:
            continue
        if not has_own_switch(catalog, skill):
            continue
        size, sent, wanted = _sizes(catalog, [skill])
        if skill.id in copies and OFF in levels and namesakes[skill.name] == 1:
            why = f"nearly the same as {copies[skill.id]}"
            steps.append(FitStep(FitGroup.COPY, skill.id, skill.name, why, size, sent, wanted))
        elif NAME_ONLY in levels and size:
            saves = max(wanted - cells(f"- {skill.name}"), 0)
            why = "never used" if keeps_counts(catalog) else "no use is recorded"
            steps.append(FitStep(FitGroup.NAME, skill.id, skill.name, why, saves, sent, wanted))
    return sorted(steps, key=lambda step: (step.group is not FitGroup.COPY, -step.saves))


def spare_plugins(
    catalog: Catalog, kept_names: Collection[str], kept_ids: Collection[str], scope: Tier
) -> list[FitStep]:
    """The plugins with no skill to keep, the largest first.

    Those that bring more than skills come last, since nothing counts the use of the rest.
    """
    if not keeps_counts(catalog):
        return []
    counts = plugin_uses(catalog)
    members: dict[str, list[Skill]] = defaultdict(list)
    for skill in catalog.skills:
        members[skill.root.plugin_id].append(skill)
    unused = []
    for plugin in catalog.survey.plugins:
        is_used = plugin.id in counts and counts[plugin.id].times
        is_kept = any(skill.name in kept_names for skill in members[plugin.id])
        if plugin.state is State.ACTIVE and not (is_used or is_kept or plugin.id in kept_ids):
            unused.append(plugin)
    steps = []
    with_more = set()
    for plugin in _switchable(catalog, unused, scope):
        size, sent, wanted = _sizes(catalog, members[plugin.id])
        why = f"{plural(len(members[plugin.id]), 'skill')}, never used"
        if more := uncounted_parts(plugin):
            why += f"; its {more} go too"
            with_more.add(plugin.id)
        if size:
            steps.append(FitStep(FitGroup.PLUGIN, plugin.id, plugin.id, why, size, sent, wanted))
    return sorted(steps, key=lambda step: (step.id in with_more, -step.saves))


def uncounted_parts(plugin: Plugin) -> str:
    """What it brings besides skills, in words."""
    parts = []
    for key, (place, word) in _UNCOUNTED.items():
        if plugin.manifest.data.get(key) or (plugin.folder / place).exists():
            parts.append(word)
    return " and ".join(parts)


def _sizes(catalog: Catalog, skills: Sequence[Skill]) -> tuple[int, int, int]:
    """What switching the skills off saves, what they send, and what they would take."""
    entries = [catalog.entries[skill.id] for skill in skills if skill.id in catalog.entries]
    wanted = sum(entry.wanted for entry in entries)
    saves = wanted + catalog.listing.separator * len(entries)
    return saves, sum(entry.cost for entry in entries), wanted


def _switchable(catalog: Catalog, plugins: list[Plugin], scope: Tier) -> list[Plugin]:
    """The plugins that our switch would turn off. A stronger settings file may overrule ours."""
    requests = []
    for plugin in plugins:
        request = plugin_request(catalog, plugin, False, scope)
        try:
            request(catalog.survey)
        except StudioError:
            continue
        requests.append(request)
    if not requests:
        return []
    after = catalog_after(catalog, requests_plan(catalog, "", requests))
    off = {plugin.id for plugin in after.survey.plugins if plugin.state is State.OFF}
    return [plugin for plugin in plugins if plugin.id in off]
