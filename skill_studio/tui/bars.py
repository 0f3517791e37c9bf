"""The lines above and below the panes, and the tabs between."""

from collections import Counter
from collections.abc import Iterable, Mapping

from skill_studio.core.budget import Listing
from skill_studio.core.skill import State
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.tui.actions import VIEWS, Action, key_labels
from skill_studio.tui.paint.lines import Line, Run, line, spread, width_of
from skill_studio.tui.studio import Studio

_GAUGE_CELLS = 10


def status_bar(studio: Studio, catalog: Catalog, width: int) -> list[Line]:
    world = studio.world
    states, model = (
        Counter(skill.state for skill in catalog.skills),
        catalog.rules.lister.model(catalog.survey),
    )
    problems = len(studio.problems)
    window = "" if model is None else f" · {model.window // 1_000}k".replace("1000k", "1M")
    folder = (
        f"~/{world.cwd.relative_to(world.home).as_posix()}"
        if world.home in world.cwd.parents
        else world.pretty(world.cwd)
    )
    # Each part with its importance: the least important go first when there is no room.
    parts: list[tuple[int, list[Run]]] = [
        (5, [(" Skill Studio ", "chip"), " "]),
        (6, [(" demo ", "warn on-warn"), " "] if world.is_demo else []),
        (2, [(f" {folder}  ", "bold")]),
        (9, [(f" {catalog.rules.name}", "secondary bold@do:pick_agent"), (f"{window}  ", "muted")]),
        (4, [(f" ● {states[State.ACTIVE]:,} active ", "ok")]),
        (
            1,
            [(f" ◐ {states[State.NAME_ONLY]:,} name only ", "warn")]
            if states[State.NAME_ONLY]
            else [],
        ),
        (
            0,
            [(f" ○ {states[State.STANDBY]:,} standby ", "accent")] if states[State.STANDBY] else [],
        ),
        (7, [(f" ! {plural(problems, 'problem')} ", "bad@do:next_problem")] if problems else []),
        (8, [(f" ✓ {len(studio.marked_ids)} selected ", "key")] if studio.marked_ids else []),
        (8, [(" what if ", "warn on-warn@do:view_budget")] if studio.is_trying else []),
        (10, _watch_warning(studio)),
    ]
    if not studio.is_loaded:
        return [line(*parts[0][1], (" reading…", "muted"))]
    gauge = _gauge(catalog.listing, _GAUGE_CELLS if width >= 100 else _GAUGE_CELLS // 2)
    while len(parts) > 1 and width_of(*(run for _, runs in parts for run in runs), *gauge) > width:
        parts.remove(min(parts, key=lambda part: part[0]))
    return [spread([*(run for _, runs in parts for run in runs), ""], gauge, width)]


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
    hints: list[list[Run]] = [
        [
            (f" {key_labels(action, keymap)[0]}", f"key@do:{action.id}"),
            (f" {action.hint} ", f"muted@do:{action.id}"),
        ]
        for action in actions
        if action.hint
    ]
    *hints, last = hints
    while hints and width_of(*(run for hint in hints for run in hint), *last) > width:
        hints.pop()
    return [spread([*(run for hint in hints for run in hint), ""], last, width)]


def tabs(current: str, width: int) -> list[Line]:
    """Where the names do not all fit, those furthest from the current view keep only their number."""
    names = list(VIEWS)
    by_distance = sorted(names, key=lambda name: abs(names.index(name) - names.index(current)))
    for count in range(len(names), 0, -1):
        runs: list[Run] = []
        for number, name in enumerate(names, 1):
            link, label = (
                f"@do:view_{name}",
                f" {name.title()} " if name in by_distance[:count] else "",
            )
            styles = ("chip", "chip") if name == current else ("accent", "muted")
            runs += [(f" {number}", styles[0] + link), (label, styles[1] + link)]
        if width_of(*runs) <= width:
            break
    return [line(*runs, wraps=False)]
