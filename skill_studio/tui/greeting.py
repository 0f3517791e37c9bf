"""What the app says and selects when it was started on a path."""

from textual.widget import Widget

from skill_studio.engine.opened import no_skill_in, opened_skills, opened_words
from skill_studio.sources.authored import top_of
from skill_studio.tui.state import AppState

_SECONDS = 8


def greet(host: Widget, state: AppState) -> None:
    world = state.world
    catalog = state.on_disk
    for path in world.skills_dirs:
        skills = opened_skills(catalog, path)
        if not skills:
            advice = f"Press {state.key('new')} to write the first one there."
            host.notify(f"{no_skill_in(world, path)} {advice}", timeout=3 * _SECONDS)
            continue
        host.notify(opened_words(world, path, len(skills)), timeout=_SECONDS)
        named = [skill for skill in skills if skill.folder == top_of(path)]
        state.wanted_id = state.wanted_id or (named or skills)[0].id

    faults = [*catalog.survey.problems, *(plugin.reason for plugin in catalog.survey.plugins)]
    tops = {top_of(path) for path in world.skills_dirs}
    for fault in faults:
        if fault and fault.path and tops.intersection(fault.path.parents):
            text = f"{world.pretty(fault.path)}: {fault.text}"
            host.notify(text, severity="warning", timeout=2 * _SECONDS)
