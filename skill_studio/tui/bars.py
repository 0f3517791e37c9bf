"""The lines above and below the panes, and the tabs between."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.phrases import brief
from skill_studio.core.skill import State
from skill_studio.core.text import plural, shortened
from skill_studio.diagnosis.overview import needs_a_look
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.projects import project_name
from skill_studio.sources.authored import top_of
from skill_studio.tui.actions import VIEWS, Action, key_labels
from skill_studio.tui.paint.lines import Line, Run, line, spread, width_of
from skill_studio.tui.studio import Studio

if TYPE_CHECKING:
    from skill_studio.evidence.observation import Observation

_GAUGE_CELLS = 10
_WIDEST_SET = 16
_WIDE_SCREEN = 100
_FOLDER_SHARE = 5
_TITLE: list[Run] = [(" Skill Studio ", "title")]


class _Part(NamedTuple):
    importance: int
    """The least important go first when there is no room."""
    runs: list[Run]


def status_bar(studio: Studio, catalog: Catalog, width: int) -> list[Line]:
    if not studio.is_loaded:
        return [line(*_TITLE, (" reading…", "muted"))]
    gauge = _budget(catalog.listing, width)
    parts = list(_status_parts(studio, catalog, width))
    while len(parts) > 1 and width_of(*_runs(parts), *gauge) > width:
        parts.remove(min(parts, key=lambda part: part.importance))
    return [spread([*_runs(parts), ""], gauge, width)]


def _runs(parts: list[_Part]) -> Iterable[Run]:
    return chain.from_iterable(part.runs for part in parts)


def _status_parts(studio: Studio, catalog: Catalog, width: int) -> Iterator[_Part]:
    yield _Part(5, _TITLE)
    if studio.world.is_demo:
        yield _Part(6, [(" demo ", "warn on-warn"), " "])
    if opened := studio.world.skills_dirs:
        name = brief(top_of(opened[0]).name, longest=20)
        yield _Part(8, [(f" {name} as if installed ", "warn on-warn@do:publish"), " "])
    folder = project_name(studio.world.home, studio.world.cwd)
    if width < _WIDE_SCREEN:
        folder = studio.world.cwd.name or folder
    folder = shortened(folder, width // _FOLDER_SHARE)
    yield _Part(6, [(f" {folder} ", "bold@do:project")])
    agent = (f" {catalog.rules.name}", "secondary bold@do:pick_agent")
    yield _Part(9, [agent, (f"{_context_window(catalog)}  ", "muted")])
    if studio.set_in_use:
        yield _Part(8, [(f"set: {shortened(studio.set_in_use, _WIDEST_SET)} ", "ok@do:sets")])
    states = Counter(skill.state for skill in catalog.skills)
    yield _Part(3, [(f" ● {states[State.ACTIVE]:,} active ", "ok")])
    if states[State.NAME_ONLY]:
        yield _Part(1, [(f" ◐ {states[State.NAME_ONLY]:,} name only ", "warn")])
    if states[State.STANDBY]:
        yield _Part(0, [(f" ○ {states[State.STANDBY]:,} standby ", "accent")])
    if count := _problem_count(studio, catalog):
        problems = plural(count, "problem")
        yield _Part(4, [(f" ! {problems} ", "bad@do:next_problem")])
    if studio.observation:
        yield _Part(8, [_badge(studio.observation)])
    if studio.marked_ids:
        yield _Part(8, [(f" ✓ {len(studio.marked_ids)} selected ", "key")])
    if studio.is_trying:
        yield _Part(8, [(" what if ", "warn on-warn@do:view_budget")])
    yield _Part(10, _watch_warning(studio))


def _problem_count(studio: Studio, catalog: Catalog) -> int:
    count = 0
    for findings in studio.problems.values():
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


def _watch_warning(studio: Studio) -> list[Run]:
    if studio.watch_trouble is None:
        return []
    if studio.watch_trouble.is_polling:
        return [" ", (" no watch: polling ", "warn on-warn")]
    return [(" not following the disk ", "bad")]


def _budget(listing: Listing, width: int) -> list[Run]:
    """What the skills want, and not what is sent, which never exceeds the budget."""
    link = "@do:view_budget"
    if not listing.budget:
        return [(f"{listing.used:,} {listing.unit_word} ", f"muted{link}")]
    figures = f" {listing.wanted:,} of {listing.budget:,}"
    cut = sum(entry.is_cut for entry in listing.entries)
    if cut and width >= _WIDE_SCREEN:
        return [(f"{figures}: {plural(cut, 'description')} cut ", f"warn{link}")]
    if cut:
        return [(f"{figures}: {cut:,} cut ", f"warn{link}")]
    size = _GAUGE_CELLS if width >= _WIDE_SCREEN else _GAUGE_CELLS // 2
    full = min(round(size * listing.wanted / listing.budget), size)
    gauge: list[Run] = [("━" * full, f"ok{link}"), ("─" * (size - full), "faint")]
    return [*gauge, (f"{figures} ", f"muted{link}")]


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
    """At 80 columns they just fit, with one space between them."""
    runs: list[Run] = []
    is_roomy = width >= _WIDE_SCREEN
    follows_current = False
    for number, name in enumerate(VIEWS):
        link = f"@do:view_{name}"
        if is_roomy or not (follows_current or name == current):
            runs.append(" ")
        padding = " " if is_roomy or name == current else ""
        follows_current = name == current
        number_style = "chip" if name == current else "accent"
        name_style = "chip" if name == current else "muted"
        runs.append((f"{padding}{number}", number_style + link))
        runs.append((f" {name.title()}{padding}", name_style + link))
    return [line(*runs, wraps=False)]
