"""Finding an agent's installed client, and running it so that nothing of it is left behind."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.errors import StudioError, UsageError, sentence
from skill_studio.core.progress import ProgressTracker
from skill_studio.engine.ruleset import RuleSet
from skill_studio.sources.processes.run import Program, RunningProgram, TimedOut, run
from skill_studio.sources.world import World

PATIENCE_SECONDS = 45
_LONGEST_OUTPUT = 200_000_000


class ClientFailed(StudioError):
    """The client gave no answer that could be read."""


class ClientOutput(NamedTuple):
    code: int
    out: str
    err: str


def find_client(rules: RuleSet, world: World, given: str | None = None) -> Path:
    """The program that the user named, or else the agent's own on the world's `PATH`."""
    if rules.client is None:
        raise UsageError(f"{rules.title} has no client that can be asked what it offers.")
    if given is not None:
        return _named_client(given, world)
    if world.is_demo:
        raise UsageError(
            "The demo starts no installed agent by itself. "
            "Verify in a folder of your own, or run: skill-studio verify --demo --client PATH"
        )
    if found := _on_path(rules.client.program, world):
        return found
    raise UsageError(
        f"{rules.client.program} was not found on PATH. Install it with "
        f"`npm install -g {rules.client.package}`, or name it with --client PATH."
    )


def _named_client(given: str, world: World) -> Path:
    path = world.path(given)
    if os.path.isfile(path) and os.access(path, os.X_OK):
        return path
    is_bare_name = os.path.basename(given) == given
    if is_bare_name and (found := _on_path(given, world)):
        return found
    raise UsageError(f"--client: {given} is not a program that can be run.")


def search_path(world: World) -> str:
    """`PATH` without its relative folders, through which a project could supply a program."""
    folders = world.env.get("PATH", "").split(os.pathsep)
    return os.pathsep.join(filter(os.path.isabs, folders))


def _on_path(program: str, world: World) -> Path | None:
    found = shutil.which(program, path=search_path(world))
    # Windows looks in the working folder first, whatever the path says.
    return Path(found) if found and os.path.isabs(found) else None


def run_client(
    command: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    tracker: ProgressTracker,
    given: str = "",
) -> ClientOutput:
    """What the client prints, run with exactly this environment and `given` as its input."""
    with tempfile.TemporaryFile() as out:

        def limit_output(client: RunningProgram) -> None:
            if client.printed + os.fstat(out.fileno()).st_size > _LONGEST_OUTPUT:
                raise ClientFailed(
                    f"The client printed over {_LONGEST_OUTPUT:,} bytes, and was stopped."
                )

        program = Program(
            command,
            cwd,
            env,
            PATIENCE_SECONDS,
            given.encode(),
            tracker,
            watch=limit_output,
            output_file=out,
            ends_family=True,
        )
        try:
            result = run(program)
        except OSError as error:
            raise ClientFailed(f"The client could not be started. {sentence(error)}") from None
        except TimedOut:
            raise ClientFailed(
                f"The client did not answer within {PATIENCE_SECONDS} seconds, and was stopped."
            ) from None
        out.seek(0)
        printed = out.read(_LONGEST_OUTPUT).decode("utf-8", "replace")
    return ClientOutput(result.code, printed.replace("\r\n", "\n"), result.errors)
