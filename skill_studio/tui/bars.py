"""The lines above and below the panes, and the tabs between."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.phrases import brief
from skill_studio.core.skill import State
from skill_studio.core.text import plural, shortened
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.projects import project_name
from skill_studio.present.lines import Line, Run, line, to_action
from skill_studio.tui.actions import VIEWS, Action, key_labels
from skill_studio.tui.paint.layout import spread, width_of
from skill_studio.tui.state import AppState

if TYPE_CHECKING:
    from skill_studio.evidence.observation import Observation

_GAUGE_CELLS = 10
_WIDEST_SET = 16
_WIDE_SCREEN = 100
_FOLDER_SHARE = 5
_TITLE: list[Run] = [(" Skill Studio ", "title")]


class _Part(NamedTuple):
    importance: int
    """Its rank. The least important parts go first when there is no room."""
    runs: list[Run]


def status_bar(state: AppState, catalog: Catalog, width: int) -> list[Line]:
    if not state.is_loaded:
        return [line(*_TITLE, (" reading…", "muted"))]
    gauge = _budget(catalog.listing, width)
    parts = list(_status_parts(state, catalog, width))
    while len(parts) > 1 and width_of(*_runs(parts), *gauge) > width:
        parts.remove(min(parts, key=lambda part: part.importance))
    return [spread([*_runs(parts), ""], gauge, width)]


def _runs(parts: list[_Part]) -> Iterable[Run]:
    return chain.from_iterable(part.runs for part in parts)


def _status_parts(state: AppState, catalog: Catalog, width: int) -> Iterator[_Part]:
    yield _Part(5, _TITLE)
    if state.world.is_demo:
        yield _Part(6, [(" demo ", "warn on-warn"), " "])
    if opened := state.world.skills_dirs:
        from skill_studio.sources.authored import top_of

        name = brief(top_of(opened[0]).name, longest=20)
        yield _Part(8, [(f" {name} as if installed ", "warn on-warn", to_action("publish")), " "])
    folder = project_name(state.world.home, state.world.cwd)
    if width < _WIDE_SCREEN:
        folder = state.world.cwd.name or folder
    folder = shortened(folder, width // _FOLDER_SHARE)
    yield _Part(6, [(f" {folder} ", "bold", to_action("project"))])
    agent = (f" {catalog.rules.name}", "secondary bold", to_action("pick_agent"))
    yield _Part(9, [agent, (f"{_context_window(catalog)}  ", "muted")])
    if state.set_in_use:
        yield _Part(
            8, [(f"set: {shortened(state.set_in_use, _WIDEST_SET)} ", "ok", to_action("sets"))]
        )
    states = Counter(skill.state for skill in catalog.skills)
    yield _Part(3, [(f" ● {states[State.ACTIVE]:,} active ", "ok")])
    if states[State.NAME_ONLY]:
        yield _Part(1, [(f" ◐ {states[State.NAME_ONLY]:,} name only ", "warn")])
    if states[State.STANDBY]:
        yield _Part(0, [(f" ○ {states[State.STANDBY]:,} standby ", "accent")])
    if state.problems and (count := _problem_count(state, catalog)):
        problems = plural(count, "problem")
        yield _Part(4, [(f" ! {problems} ", "bad", to_action("next_problem"))])
    if state.observation:
        yield _Part(8, [_badge(state.observation)])
    if state.marked_ids:
        yield _Part(8, [(f" ✓ {len(state.marked_ids)} selected ", "key")])
    if state.is_trying:
        yield _Part(8, [(" what if ", "warn on-warn", to_action("view_budget"))])
    if state.disk.trouble and state.disk.trouble.is_polling:
        yield _Part(10, [" ", (" no watch: polling ", "warn on-warn")])
    elif state.disk.trouble:
        yield _Part(10, [(" not following the disk ", "bad")])


def _problem_count(state: AppState, catalog: Catalog) -> int:
    # The first frame has no problems yet, and need not import this.
    from skill_studio.services.overview import needs_a_look

    count = 0
    for findings in state.problems.values():
        count += any(needs_a_look(catalog, finding) for finding in findings)
    return count


def _badge(observation: "Observation") -> Run:
    if observation.agrees:
        return " ✓ verified ", "ok"
    if not observation.differences:
        return " ? partly verified ", "warn"
    return f" ✗ {plural(len(observation.differences), 'difference')} ", "bad"


def _context_window(catalog: Catalog) -> str:
    model = catalog.rules.lister.model(catalog.survey)
    if model is None:
        return ""
    return f" · {model.window // 1_000}k".replace("1000k", "1M")


def _budget(listing: Listing, width: int) -> list[Run]:
    """The gauge of what the skills want. What is sent would never exceed the budget."""
    link = to_action("view_budget")
    if not listing.budget:
        return [(f"{listing.used:,} {listing.unit_word} ", "muted", link)]
    figures = f" {listing.wanted:,} of {listing.budget:,}"
    cut = listing.cut_count
    if cut and width >= _WIDE_SCREEN:
        return [(f"{figures}: {plural(cut, 'description')} cut ", "warn", link)]
    if cut:
        return [(f"{figures}: {cut:,} cut ", "warn", link)]
    size = _GAUGE_CELLS if width >= _WIDE_SCREEN else _GAUGE_CELLS // 2
    full = min(round(size * listing.wanted / listing.budget), size)
    gauge: list[Run] = [("━" * full, "ok", link), ("─" * (size - full), "faint")]
    return [*gauge, (f"{figures} ", "muted", link)]


def key_bar(actions: Iterable[Action], keymap: Mapping[str, str], width: int) -> list[Line]:
    """The hints that fit. The last, which leads to help or out, stays at any width."""
    *hints, last = [_hint(action, keymap) for action in actions if action.hint]
    while hints and width_of(*chain(*hints), *last) > width:
        hints.pop()
    return [spread([*chain(*hints), ""], last, width)]


def _hint(action: Action, keymap: Mapping[str, str]) -> list[Run]:
    key = key_labels(action, keymap)[0]
    return [
        (f" {key}", "key", to_action(action.id)),
        (f" {action.hint} ", "muted", to_action(action.id)),
    ]


def tabs(current: str, width: int) -> list[Line]:
    """The views' tabs. At 80 columns they just fit, with one space between them."""
    runs: list[Run] = []
    is_roomy = width >= _WIDE_SCREEN
    follows_current = False
    for number, name in enumerate(VIEWS):
        link = to_action(f"view_{name}")
        if is_roomy or not (follows_current or name == current):
            runs.append(" ")
        padding = " " if is_roomy or name == current else ""
        follows_current = name == current
        number_style = "chip" if name == current else "accent"
        name_style = "chip" if name == current else "muted"
        runs.append((f"{padding}{number}", number_style, link))
        runs.append((f" {name.title()}{padding}", name_style, link))
    return [line(*runs, wraps=False)]
