"""The lines above and below the panes, and the tabs between."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.skill import State
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.world import World
from skill_studio.tui.actions import VIEWS, Action, key_labels
from skill_studio.tui.paint.lines import Line, Run, line, spread, width_of
from skill_studio.tui.studio import Studio

if TYPE_CHECKING:
    from skill_studio.evidence.observation import Observation

_GAUGE_CELLS = 10
_WIDE_SCREEN = 100
_TITLE: list[Run] = [(" Skill Studio ", "chip"), " "]


class _Part(NamedTuple):
    importance: int
    """The least important go first when there is no room."""
    runs: list[Run]


def status_bar(studio: Studio, catalog: Catalog, width: int) -> list[Line]:
    if not studio.is_loaded:
        return [line(*_TITLE, (" reading…", "muted"))]
    cells = _GAUGE_CELLS if width >= _WIDE_SCREEN else _GAUGE_CELLS // 2
    gauge = _gauge(catalog.listing, cells)
    parts = list(_status_parts(studio, catalog))
    while len(parts) > 1 and width_of(*_runs(parts), *gauge) > width:
        parts.remove(min(parts, key=lambda part: part.importance))
    return [spread([*_runs(parts), ""], gauge, width)]


def _runs(parts: list[_Part]) -> Iterable[Run]:
    return chain.from_iterable(part.runs for part in parts)


def _status_parts(studio: Studio, catalog: Catalog) -> Iterator[_Part]:
    yield _Part(5, _TITLE)
    if studio.world.is_demo:
        yield _Part(6, [(" demo ", "warn on-warn"), " "])
    yield _Part(2, [(f" {_folder(studio.world)}  ", "bold")])
    agent = (f" {catalog.rules.name}", "secondary bold@do:pick_agent")
    yield _Part(9, [agent, (f"{_context_window(catalog)}  ", "muted")])
    states = Counter(skill.state for skill in catalog.skills)
    yield _Part(4, [(f" ● {states[State.ACTIVE]:,} active ", "ok")])
    if states[State.NAME_ONLY]:
        yield _Part(1, [(f" ◐ {states[State.NAME_ONLY]:,} name only ", "warn")])
    if states[State.STANDBY]:
        yield _Part(0, [(f" ○ {states[State.STANDBY]:,} standby ", "accent")])
    if studio.problems:
        problems = plural(len(studio.problems), "problem")
        yield _Part(7, [(f" ! {problems} ", "bad@do:next_problem")])
    if studio.observation:
        yield _Part(8, [_badge(studio.observation)])
    if studio.marked_ids:
        yield _Part(8, [(f" ✓ {len(studio.marked_ids)} selected ", "key")])
    if studio.is_trying:
        yield _Part(8, [(" what if ", "warn on-warn@do:view_budget")])
    yield _Part(10, _watch_warning(studio))


def _badge(observation: "Observation") -> Run:
    if observation.agrees:
        return " ✓ verified ", "ok"
    return f" ✗ {plural(len(observation.differences), 'difference')} ", "bad"


def _folder(world: World) -> str:
    if world.home in world.cwd.parents:
        return f"~/{world.cwd.relative_to(world.home).as_posix()}"
    return world.pretty(world.cwd)


def _context_window(catalog: Catalog) -> str:
    model = catalog.rules.lister.model(catalog.survey)
    if model is None:
        return ""
    return f" · {model.window // 1_000}k".replace("1000k", "1M")


def _watch_warning(studio: Studio) -> list[Run]:
    if studio.watch_trouble is None:
        return []
    if studio.watch_trouble.is_polling:
        return [" ", (" no watch: polling ", "warn on-warn")]
    return [(" not following the disk ", "bad")]


def _gauge(listing: Listing, cells: int) -> list[Run]:
    if not listing.budget:
        return [(f"{listing.used:,} {listing.unit} ", "muted@do:view_budget")]
    full = min(round(cells * listing.used / listing.budget), cells)
    style = "warn" if listing.wanted > listing.budget else "ok"
    figures = (f" {listing.used:,} / {listing.budget:,} ", "muted@do:view_budget")
    return [("━" * full, f"{style}@do:view_budget"), ("─" * (cells - full), "faint"), figures]


def key_bar(actions: Iterable[Action], keymap: Mapping[str, str], width: int) -> list[Line]:
    """The last hint, which leads to help or out, stays however narrow the screen is."""
    *hints, last = [_hint(action, keymap) for action in actions if action.hint]
    while hints and width_of(*chain(*hints), *last) > width:
        hints.pop()
    return [spread([*chain(*hints), ""], last, width)]


def _hint(action: Action, keymap: Mapping[str, str]) -> list[Run]:
    key = key_labels(action, keymap)[0]
    return [(f" {key}", f"key@do:{action.id}"), (f" {action.hint} ", f"muted@do:{action.id}")]


def tabs(current: str, width: int) -> list[Line]:
    """Where the names do not all fit, those furthest from the current view keep only a number."""
    names = list(VIEWS)
    named = sorted(names, key=lambda name: abs(names.index(name) - names.index(current)))
    while len(named) > 1 and width_of(*_tab_runs(current, named)) > width:
        named.pop()
    return [line(*_tab_runs(current, named), wraps=False)]


def _tab_runs(current: str, named: list[str]) -> Iterator[Run]:
    for number, name in enumerate(VIEWS, 1):
        number_style = "chip" if name == current else "accent"
        name_style = "chip" if name == current else "muted"
        yield f" {number}", f"{number_style}@do:view_{name}"
        if name in named:
            yield f" {name.title()} ", f"{name_style}@do:view_{name}"
