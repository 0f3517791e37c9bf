"""What Windows asks of a change: patience with files in use, and links without privilege."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from skill_studio.core.errors import StudioError

# Access denied, sharing violation and lock violation: all three can mean "in use".
_IN_USE = (5, 32, 33)
_NO_PRIVILEGE = 1314
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)


def patiently(call: Callable[..., object], *paths: Path) -> None:
    """Make the call, retrying for two seconds: an agent or a virus scanner may hold a file."""
    for pause in _PAUSES:
        try:
            call(*paths)
            return
        except OSError as error:
            if not is_in_use(error):
                raise
        time.sleep(pause)
    call(*paths)


def is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _IN_USE


def make_link(path: Path, text: str, aim: Path, *, is_folder: bool) -> None:
    """Make a link that holds `text`, or where that needs privilege, a junction to `aim`."""
    try:
        os.symlink(text, path, is_folder)
    except OSError as error:
        if getattr(error, "winerror", None) != _NO_PRIVILEGE:
            raise
        if not is_folder:
            raise StudioError(
                f"Windows allows a link to the file {aim} only in Developer Mode. "
                "Switch that on, or make a copy."
            ) from None
        make_junction(path, aim)


def make_junction(path: Path, aim: Path) -> None:
    if sys.platform == "win32" and aim.is_dir():
        import _winapi

        _winapi.CreateJunction(str(aim), str(path))
        return
    import subprocess

    # Only mklink takes a folder that a later step has yet to put there. The paths go by way of
    # variables, so that the shell reads nothing in them.
    command = 'mklink /J "%JUNCTION_PATH%" "%JUNCTION_AIM%"'
    env = {**os.environ, "JUNCTION_PATH": str(path), "JUNCTION_AIM": str(aim)}
    done = subprocess.run(command, shell=True, env=env, capture_output=True, check=False)
    if done.returncode:
        raise StudioError(f"Windows allows neither a link nor a junction to {aim}.")
