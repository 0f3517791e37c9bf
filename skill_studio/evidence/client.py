"""Finding an agent's installed client, and running it with no account, cost, network or trace."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skill_studio.core.errors import StudioError, UsageError, sentence
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_text
from skill_studio.core.text import cut_to_cells, one_line
from skill_studio.engine.driver import ClientEnvironment
from skill_studio.engine.ruleset import RuleSet
from skill_studio.evidence.mock_model import LOOPBACK, mock_model
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.processes.run import Program, RunningProgram, TimedOut, run
from skill_studio.sources.world import World

PATIENCE_SECONDS = 45
_LONGEST_OUTPUT = 200_000_000
# What a program needs in order to start at all. No other variable is inherited.
INHERITED = (
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "WINDIR",
    "COMSPEC",
    "PATHEXT",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "VOLTA_HOME",
    "ASDF_DATA_DIR",
    "MISE_DATA_DIR",
)
_SCRATCH_FOLDERS = {
    "tmp": ("TMPDIR", "TEMP", "TMP"),
    "config": ("XDG_CONFIG_HOME", "APPDATA"),
    "cache": ("XDG_CACHE_HOME", "LOCALAPPDATA", "npm_config_cache"),
    "data": ("XDG_DATA_HOME",),
    "state": ("XDG_STATE_HOME",),
}
_FENCES = {
    "NO_PROXY": LOOPBACK,
    "no_proxy": LOOPBACK,
    "NODE_USE_ENV_PROXY": "1",
    "NO_COLOR": "1",
    "DO_NOT_TRACK": "1",
    "npm_config_offline": "true",
    # Git over SSH takes no proxy, and `git status` can rewrite the index and start a monitor.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.fsmonitor",
    "GIT_CONFIG_VALUE_0": "false",
}
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
_QUOTED_CELLS = 300
_READ_CHARACTERS = 10_000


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


@dataclass
class _Isolation:
    """The `ClientEnvironment` of one program."""

    program: Path
    scratch: Path
    url: str
    requests: list[dict[str, Any]]
    tracker: ProgressTracker
    env: Mapping[str, str]

    def run(self, words: Sequence[str], env: Mapping[str, str], cwd: Path, given: str = "") -> str:
        with tempfile.TemporaryFile() as out:

            def limit_output(client: RunningProgram) -> None:
                if client.printed + os.fstat(out.fileno()).st_size > _LONGEST_OUTPUT:
                    raise StudioError(
                        f"The client printed over {_LONGEST_OUTPUT:,} bytes, and was stopped."
                    )

            program = Program(
                [str(self.program), *words],
                cwd,
                env,
                PATIENCE_SECONDS,
                given.encode(),
                self.tracker,
                watch=limit_output,
                output_file=out,
                ends_family=True,
            )
            try:
                result = run(program)
            except OSError as error:
                raise StudioError(f"The client could not be started. {sentence(error)}") from None
            except TimedOut:
                raise StudioError(
                    f"The client did not answer within {PATIENCE_SECONDS} seconds, and was stopped."
                ) from None
            if result.code == 0:
                out.seek(0)
                return out.read(_LONGEST_OUTPUT).decode("utf-8", "replace").replace("\r\n", "\n")
        message = f"{self.program.name} failed with exit code {result.code}"
        if said := safe_to_quote(result.errors):
            raise StudioError(f"{message}: {said}")
        raise StudioError(f"{message}.")


def safe_to_quote(text: str) -> str:
    """What a client or a server said, as one short line without secrets."""
    return cut_to_cells(redact_text(one_line(text[:_READ_CHARACTERS])), _QUOTED_CELLS)


def _environment(world: World, scratch: Path, proxy: str) -> dict[str, str]:
    env = {name: world.env[name] for name in INHERITED if name in world.env}
    env["PATH"] = search_path(world)
    env["HOME"] = str(world.home)
    env["USERPROFILE"] = str(world.home)
    for name, variables in _SCRATCH_FOLDERS.items():
        (scratch / name).mkdir()
        env |= dict.fromkeys(variables, str(scratch / name))
    return env | dict.fromkeys(_PROXIES, proxy) | _FENCES


@contextmanager
def isolated_environment(
    program: Path, world: World, tracker: ProgressTracker
) -> Iterator[ClientEnvironment]:
    """A scratch folder and a mock model for a client to run with, both gone afterwards."""
    with scratch_folder() as scratch, mock_model() as model:
        env = _environment(world, scratch.resolve(), model.url)
        yield _Isolation(program, scratch.resolve(), model.url, model.requests, tracker, env)
