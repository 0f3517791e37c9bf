"""A plugin's page in the app, with the keys that switch it and a row for each skill."""

from functools import partial

from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line, Run, to_skill
from skill_studio.present.show import plugin_lines
from skill_studio.present.states import glyph, state_style, state_word
from skill_studio.services.show import PluginPage, PluginPart
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.paint.no_skill import offer
from skill_studio.tui.state import AppState

_WIDEST_LIST = 76


def painted_plugin(state: AppState, page: PluginPage, width: int) -> list[Line]:
    skill_row = partial(_skill_row, page.catalog, min(width, _WIDEST_LIST))
    return plugin_lines(page, _offers(state, page), skill_row)


def _offers(state: AppState, page: PluginPage) -> list[Line]:
    switches = state.catalog.rules.switches
    if switches is None or switches.for_plugin is None:
        return []
    level = "on" if page.plugin.state is State.OFF else "off"
    return [
        offer(state, "toggle", f"Switch it {level} in this project"),
        offer(state, "level", "Switch it in every project"),
    ]


def _skill_row(catalog: Catalog, width: int, part: PluginPart, skill: Skill) -> Line:
    right: list[Run] = []
    if part.uses:
        right.append((f" used {part.uses:,}x", "ok"))
    if skill.reason:
        right.append((f" {state_word(skill)}", state_style(skill)))
    if entry := catalog.entries.get(skill.id):
        right.append((f" {entry.wanted:>5,}", "muted"))
    name = (part.name, "text", to_skill(skill.id))
    return spread([glyph(skill), name], right, width, is_name=True)
