"""What touching a file would do for one skill."""

from itertools import islice
from typing import NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.conversation import Conversation
from skill_studio.engine.turns import Touched
from skill_studio.engine.waking import FILES_TRIED, waking_files
from skill_studio.sources.repository import project_files


class FileAnswer(NamedTuple):
    path: str
    wakes: bool
    pattern: str | None
    """The one that decides, which may be a `!negation`."""
    text: str


def waking_file(catalog: Catalog, skill: Skill) -> str:
    """A sentence that names a real file of the project which would wake the skill."""
    files = islice(project_files(catalog.world), FILES_TRIED)
    if skill.state is State.UNDISCOVERED:
        folder = skill.root.scope
        path = next(waking_files(files, folder, None), f"any file under {folder}/")
        return f"Reading {path} would lead it there."
    condition = skill.header.condition
    if condition and (path := next(waking_files(files, "", condition), "")):
        return f"Reading {path} would wake it."
    return "No file that we saw in the project matches."


def touch(catalog: Catalog, skill: Skill, file: str) -> tuple[FileAnswer, Catalog]:
    """What touching a file does to one skill, and the catalog afterwards."""
    path = catalog.world.relative(catalog.world.path(file))
    if path is None:
        text = f"{file} is not inside the working folder, so touching it wakes no skill."
        return FileAnswer(file, False, None, text), catalog
    conversation = Conversation(catalog).then(f"read ./{path}")
    turn = conversation.turns[-1]
    after = conversation.catalog.by_id.get(skill.id, skill)
    waits = after.state is State.STANDBY or skill.id in conversation.catalog.progress.woken
    condition = skill.header.condition if waits else None
    pattern = condition.deciding_pattern(path) if condition else None
    wakes = skill.state.can_wake and not after.state.can_wake
    if wakes:
        because = f"it is under {skill.root.scope}/"
        if pattern:
            because = f"it matches {pattern}"
        text = f"Touching {path} wakes it: {because}."
        return FileAnswer(path, True, pattern, text), conversation.catalog
    if skill.state is State.UNKNOWN:
        text = f"The files cannot tell whether it loads at all, with or without {path}."
    elif not skill.state.can_wake:
        because = f"it is {skill.state}, and waits for no file"
        if isinstance(turn, Touched) and skill.root.scope in turn.ignored:
            because = "git ignores its folder"
        text = f"Touching {path} changes nothing: {because}."
    elif after.state is State.UNDISCOVERED:
        text = f"Touching {path} does not wake it: the file is not under {skill.root.scope}/."
    elif pattern:
        text = f"Touching {path} does not wake it: {pattern} takes the file out."
    else:
        patterns = condition.summary if condition else "its paths"
        text = f"Touching {path} does not wake it: it matches none of {patterns}."
    return FileAnswer(path, False, pattern, text), catalog
