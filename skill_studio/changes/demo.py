"""A scratch copy of the built-in example."""

import json
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skill_studio.sources.world import World

_DAY_MS = 86_400_000
# What programs need in order to run. Anything else could point at the real home.
_KEPT_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "LANG", "LC_ALL", "TERM", "NO_COLOR", "EDITOR", "VISUAL")


@contextmanager
def scratch_demo(outer: World) -> Iterator[World]:
    with tempfile.TemporaryDirectory(prefix="skill-studio-", ignore_cleanup_errors=True) as folder:
        yield lay_demo(Path(folder).resolve(), outer)


def lay_demo(home: Path, outer: World) -> World:
    demo = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    values = {
        "{home}": json.dumps(home.as_posix())[1:-1],
        "{python}": json.dumps(sys.executable)[1:-1],
        '"{yesterday}"': str(int(outer.now * 1000) - _DAY_MS),
    }
    for name, text in demo["files"].items():
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())
    for name, target in demo["links"].items():
        _link(home / name, target)
    env = {name: outer.env[name] for name in _KEPT_VARIABLES if name in outer.env} | {"HOME": str(home)}
    return World(home=home, cwd=home / "shop", env=env, now=outer.now, managed_dir=home / "managed", is_demo=True)


def _link(path: Path, target: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        # Windows allows links only in developer mode.
        shutil.copytree(path.parent / target, path)
