"""The sentences that say why a change stopped, and what state the files are in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.windows import is_in_use
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World


@contextmanager
def explained(world: World, outcome: str) -> Iterator[None]:
    """Turn the system's error into a sentence."""
    try:
        yield
    except OSError as error:
        raise StudioError(f"{outcome}: {cause(error, world)}.") from error


def cause(error: BaseException, world: World) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "it was interrupted"
    if not isinstance(error, OSError):
        return str(error).rstrip(".")
    text = (error.strerror or str(error)).lower().rstrip(".")
    names = (error.filename, error.filename2)
    places = [Path(name) for name in names if isinstance(name, str | Path)]
    theirs = [path for path in places if not path.is_relative_to(Journal(world).root)] or places
    named = [path for path in theirs if not path.name.startswith(".skill-studio-")]
    if theirs:
        place = named[0] if named else theirs[0].parent
        text += f" at {world.pretty(place)}"
    if is_in_use(error):
        text += " (another program may have it open)"
    return text


def partly_taken_back(left: Sequence[Path], world: World) -> str:
    """The end of a sentence about a change, which names what could not be taken back."""
    places = ", ".join(map(world.pretty, left))
    return (
        "has been taken back, except for what something else has changed or displaced since. "
        f"That stays as it is, and may hold part of the change: {places}."
    )


def halfway(title: str, error: BaseException, world: World) -> str:
    pending = world.pretty(Journal(world).pending)
    return (
        f'"{title}" stopped halfway, and cannot be taken back yet: {cause(error, world)}. '
        "Nothing is lost, and undo or the next change tries again. "
        f"To keep things as they are, delete {pending}."
    )
