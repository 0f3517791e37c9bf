"""The surroundings in which a client can be started with no account, no cost and no network."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_text
from skill_studio.core.text import cut_to_cells, one_line
from skill_studio.engine.driver import ClientEnvironment
from skill_studio.evidence.client import ClientFailed, run_client, search_path
from skill_studio.evidence.mock_model import LOOPBACK, MockModel, mock_model
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.world import World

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


class _Isolation:
    def __init__(
        self,
        program: Path,
        world: World,
        scratch: Path,
        model: MockModel,
        tracker: ProgressTracker,
    ) -> None:
        self.scratch = scratch
        self.url = model.url
        self.requests = model.requests
        self.tracker = tracker
        self.env: Mapping[str, str] = _environment(world, scratch, model.url)
        self._program = program

    def run(self, words: Sequence[str], env: Mapping[str, str], cwd: Path, given: str = "") -> str:
        finished = run_client([str(self._program), *words], env, cwd, self.tracker, given)
        if finished.code == 0:
            return finished.out
        message = f"{self._program.name} failed with exit code {finished.code}"
        if said := redact_text(one_line(finished.err[:_READ_CHARACTERS])).strip():
            raise ClientFailed(f"{message}: {cut_to_cells(said, _QUOTED_CELLS)}")
        raise ClientFailed(f"{message}.")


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
        yield _Isolation(program, world, scratch.resolve(), model, tracker)
