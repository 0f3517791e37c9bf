"""What stands in a view while the cursor is on no skill."""

from collections import Counter

from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import BLANK, Line, heading, line, to_action
from skill_studio.present.states import STATE_STYLES, TIER_STYLES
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


def offer(state: AppState, action_id: str, text: str) -> Line:
    key = state.key(action_id)
    return line(
        (f" {key} ", "key on-accent", to_action(action_id)),
        (f" {text}", "text", to_action(action_id)),
        hang=len(key) + 3,
    )


def has_own_skills(catalog: Catalog) -> bool:
    return any(_is_own(skill) for skill in catalog.skills)


def _is_own(skill: Skill) -> bool:
    return skill.tier is not Tier.BUNDLED and skill.kind is not Kind.SERVER


def no_skill_lines(state: AppState) -> list[Line]:
    catalog = state.catalog
    if not state.is_loaded:
        return [line(("Reading skills…", "muted"))]
    if state.unmatched_name:
        nothing = line((f'No skill matches "{state.unmatched_name}".', "bold"))
        return [
            nothing,
            BLANK,
            line(("Press enter, and then", "muted")),
            offer(state, "view_why", "Ask why, and search further"),
        ]
    if not has_own_skills(catalog):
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
        *_problems(catalog),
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
    for tier in Tier:
        for at, place in enumerate(state.catalog.places(tier)):
            label = "" if at else tier.label
            lead = (label.ljust(_LABEL_WIDTH), TIER_STYLES[tier])
            lines.append(line(lead, (place, "muted"), hang=_LABEL_WIDTH))
    return lines + _problems(state.catalog)


def _problems(catalog: Catalog) -> list[Line]:
    sign = ("! ", "warn bold")
    lines = []
    for problem in catalog.survey.problems:
        place = (catalog.world.pretty(problem.path or ""), "bold")
        lines.append(line(sign, place, f" {problem.text}", hang=2))
    if not catalog.survey.extras.walk.is_complete:
        text = "This folder is too large to walk whole; deep skills may be missing."
        lines.append(line(sign, text, hang=2))
    return [BLANK, heading("Problems"), *lines] if lines else []
