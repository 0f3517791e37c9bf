"""A plugin's page."""

from skill_studio.core.skill import Skill, State
from skill_studio.diagnosis.plugin_facts import KIND_OF_NOUN, PluginFacts, plugin_word
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.counts import use_of
from skill_studio.present.lines import BLANK, Line, Run, heading, line, to_skill
from skill_studio.present.states import STATE_STYLES, glyph, state_style, state_word
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.paint.no_skill import offer
from skill_studio.tui.state import AppState

_LABEL_WIDTH = 13
_WIDEST_LIST = 76


def plugin_lines(state: AppState, facts: PluginFacts, width: int) -> list[Line]:
    plugin = facts.plugin
    style = STATE_STYLES[plugin.state]
    word = (f"{plugin.state.glyph} {plugin_word(plugin)}", style)
    lines = [line((plugin.name, "title"), ("  plugin  ", "muted"), word)]
    if facts.description:
        lines.append(line((facts.description, "muted")))
    if plugin.reason:
        lines.append(line((plugin.reason.text, style)))
    lines.append(BLANK)
    lines += [_fact(label, text) for label, text in facts.rows]
    lines += [BLANK, *_ways_on(state, facts)]
    for nouns, names in facts.brings.items():
        if names:
            lines += [BLANK, heading(nouns.title(), f"{len(names):,}")]
            lines += _members(state.catalog, facts, nouns, min(width, _WIDEST_LIST))
    folder = state.world.pretty(plugin.folder)
    return [*lines, BLANK, heading("Files"), line((folder, "muted"))]


def _fact(label: str, text: Run) -> Line:
    return line((label.ljust(_LABEL_WIDTH), "muted"), text, hang=_LABEL_WIDTH)


def _ways_on(state: AppState, facts: PluginFacts) -> list[Line]:
    if facts.install_command:
        return [_fact("To install", (facts.install_command, "accent"))]
    switches = state.catalog.rules.switches
    if switches is None or switches.for_plugin is None:
        return []
    level = "on" if facts.plugin.state is State.OFF else "off"
    return [
        offer(state, "toggle", f"Switch it {level} in this project"),
        offer(state, "level", "Switch it in every project"),
    ]


def _members(catalog: Catalog, facts: PluginFacts, nouns: str, width: int) -> list[Line]:
    if nouns not in KIND_OF_NOUN:
        return [line(", ".join(facts.brings[nouns]))]
    skills = [skill for skill in facts.cost.skills if skill.kind is KIND_OF_NOUN[nouns]]
    return [_skill_line(catalog, skill, width) for skill in skills]


def _skill_line(catalog: Catalog, skill: Skill, width: int) -> Line:
    label = skill.name.removeprefix(f"{skill.root.group}:")
    right: list[Run] = []
    if times := use_of(catalog, skill).times:
        right.append((f" used {times:,}x", "ok"))
    if skill.reason:
        right.append((f" {state_word(skill)}", state_style(skill)))
    if entry := catalog.entries.get(skill.id):
        right.append((f" {entry.wanted:>5,}", "muted"))
    return spread([glyph(skill), (label, "text", to_skill(skill.id))], right, width, is_name=True)
