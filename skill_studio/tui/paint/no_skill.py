"""What stands in a view while the cursor is on no skill: a plugin, a tier or a welcome."""

from collections import Counter
from functools import partial

from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import (
    BLANK,
    Line,
    Run,
    heading,
    line,
    to_action,
    to_skill,
    warning_lines,
)
from skill_studio.present.show import plugin_lines
from skill_studio.present.states import (
    STATE_STYLES,
    TIER_STYLES,
    glyph,
    state_style,
    state_word,
    tiers_by_interest,
)
from skill_studio.services.show import PluginPage, PluginPart
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.state import AppState

_LABEL_WIDTH = 9

_ABOUT = {
    Tier.BUNDLED: "Built into the agent.",
    Tier.MANAGED: "Put on this machine by an administrator.",
    Tier.USER: "Yours, in every project.",
    Tier.PROJECT: "This repository's, shared with everyone who works in it.",
    Tier.PLUGIN: "Installed with plugins, and named plugin:skill.",
    Tier.MCP: "Served by MCP servers. None is started unless you ask.",
}
_WIDEST_LIST = 76


def offer(state: AppState, action_id: str, text: str) -> Line:
    key = state.key_run(action_id)
    return line(key, (f" {text}", "text", to_action(action_id)), hang=len(key[0]) + 1)


def no_skill_lines(state: AppState) -> list[Line]:
    catalog = state.catalog
    if not state.is_loaded:
        return [line(("Reading skills…", "muted"))]
    if not state.has_own_skills:
        return _welcome(state)
    tier = next((tier for tier in Tier if state.selected_id.startswith(tier)), Tier.PROJECT)
    states = Counter(skill.state for skill in catalog.skills if skill.tier is tier)
    name = (tier.label, f"bold {TIER_STYLES[tier]}")
    count = (f"  {plural(states.total(), 'skill')}", "muted")
    lines = [line(name, count), line(_ABOUT[tier]), BLANK]
    ranks = catalog.rules.about.ranks
    if tier in ranks:
        priority = f"Priority {ranks.index(tier) + 1}. When names clash, the lower number wins."
        lines.insert(-1, line((priority, "muted")))
    for each in State:
        if states[each]:
            lines.append(line((f"{each.glyph} {states[each]:>5,} {each}", STATE_STYLES[each])))
    if places := catalog.places(tier):
        if states:
            lines.append(BLANK)
        lines.append(heading("Looked in"))
        lines += [line((place, "muted")) for place in places]
    return [
        *lines,
        BLANK,
        line(("Move to a skill with ↑ and ↓. → opens a tier.", "muted")),
    ]


def _welcome(state: AppState) -> list[Line]:
    lines = [
        line(("No skills are installed here yet.", "bold")),
        BLANK,
        offer(state, "demo", "Open the demo. Your files stay as they are"),
        offer(state, "new", "Write a skill"),
        offer(state, "install", "Install from a folder, a zip or git"),
        BLANK,
        heading("Looked in"),
    ]
    for tier in tiers_by_interest(()):
        for at, place in enumerate(state.catalog.places(tier)):
            label = "" if at else tier.label
            lead = (label.ljust(_LABEL_WIDTH), TIER_STYLES[tier])
            lines.append(line(lead, (place, "muted"), hang=_LABEL_WIDTH))
    return lines


def painted_plugin(state: AppState, page: PluginPage, width: int) -> list[Line]:
    """A plugin's page, with the keys that switch it and a row for each skill."""
    switches = state.catalog.rules.switches
    offers: list[Line] = []
    if state.problems and (problem := state.problems.by_plugin.get(page.plugin.id)):
        from skill_studio.present.problems import problem_sentence

        offers += warning_lines([problem_sentence(state.on_disk, problem)])
        offers.append(offer(state, "fix", "Fix it"))
    if switches and switches.for_plugin:
        level = "on" if page.plugin.state is State.OFF else "off"
        offers.append(offer(state, "toggle", f"Switch it {level} in this project"))
        offers.append(offer(state, "level", "Switch it in every project"))
    return plugin_lines(page, offers, partial(_skill_row, page.catalog, min(width, _WIDEST_LIST)))


def _skill_row(catalog: Catalog, width: int, part: PluginPart, skill: Skill) -> Line:
    right: list[Run] = []
    if part.uses:
        right.append((f" used {part.uses:,}x", "ok"))
    if skill.reason:
        right.append((f" {state_word(skill)}", state_style(skill)))
    if entry := catalog.entries.get(skill.id):
        right.append((f" {entry.cost:>5,}", "muted"))
    name = (part.name, "text", to_skill(skill.id))
    return spread([glyph(skill), name], right, width, is_name=True)
