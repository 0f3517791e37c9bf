"""Running the user's own editor."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from skill_studio.core.errors import StudioError

_KEYBOARD_SIGNALS = ("SIGINT", "SIGQUIT", "SIGBREAK")
_USUAL_PATHEXT = ".COM;.EXE;.BAT;.CMD"
_BATCH_SUFFIXES = (".bat", ".cmd")
# The editors that take a line, by the way that each takes it.
_PLUS_LINE = ("vi", "vim", "gvim", "mvim", "nvim", "nano", "emacs", "emacsclient", "micro")
_COLON_LINE = ("hx", "helix", "subl", "zed")
_GOTO_LINE = ("code", "code-insiders", "codium")


class Launch(NamedTuple):
    command: list[str] | str
    variables: dict[str, str]
    """The variables to add to the environment."""


def run_editor(
    env: Mapping[str, str],
    path: Path,
    pause: AbstractContextManager[None] | None = None,
    line: int | None = None,
) -> int:
    """Run the editor until it ends, and return its exit code. `pause` frees the terminal for it."""
    is_windows = os.name == "nt"
    default = "notepad" if is_windows else "vi"
    editor = env.get("VISUAL", "").strip() or env.get("EDITOR", "").strip() or default
    try:
        if is_windows:
            launch = windows_launch(editor, env, path, line)
        else:
            name, *flags = shlex.split(editor)
            launch = Launch([name, *flags, *file_arguments(name, path, line)], {})
        with _keyboard_signals_passed_over(), pause or nullcontext(), _terminal_modes_kept():
            return subprocess.call(launch.command, env=os.environ | launch.variables)
    except (OSError, ValueError) as error:
        raise StudioError(
            f"{editor} cannot be started: {error}. Set EDITOR to your editor's command."
        ) from None


def file_arguments(program: str, path: PurePath, line: int | None) -> list[str]:
    """The arguments that open a file at a line. An editor that we do not know gets the file."""
    name = PurePath(program).stem.lower()
    if line and name in _PLUS_LINE:
        return [f"+{line}", str(path)]
    # The other editors may end the file's name at a colon of its own.
    if line and ":" not in str(path).removeprefix(path.drive):
        if name in _COLON_LINE:
            return [f"{path}:{line}"]
        if name in _GOTO_LINE:
            return ["--goto", f"{path}:{line}"]
    return [str(path)]


def windows_launch(
    editor: str, env: Mapping[str, str], path: Path, line: int | None = None
) -> Launch:
    name, *flags = (word.strip('"') for word in shlex.split(editor, posix=False))
    words = [_windows_program(name, env), *flags, *file_arguments(name, path, line)]
    if not words[0].lower().endswith(_BATCH_SUFFIXES):
        return Launch(words, {})
    # cmd.exe reads a batch file's command line, and would obey the & in a file's name. Inside
    # quotes a variable's value stays text, but for a %NAME% that may be expanded once more.
    if str(path).count("%") > 1:
        raise ValueError("a batch file would misread the % signs in this file's path")
    variables = {f"SKILL_STUDIO_WORD_{at}": word for at, word in enumerate(words)}
    command = " ".join(f'"%{variable}%"' for variable in variables)
    shell = env.get("SYSTEMROOT", r"C:\Windows") + r"\System32\cmd.exe"
    return Launch(f'"{shell}" /d /v:off /s /c "{command}"', variables)


def _windows_program(name: str, env: Mapping[str, str]) -> str:
    """The program's path, from PATH alone.

    `shutil.which` would look in the working folder first, and so run a project's file.
    """
    suffixes = env.get("PATHEXT", _USUAL_PATHEXT).lower().split(";")
    if Path(name).suffix.lower() in suffixes:
        suffixes = [""]
    folders = [folder.strip('"') for folder in env.get("PATH", "").split(";") if folder]
    if os.path.dirname(name):
        folders = [""]
    for folder in folders:
        for suffix in suffixes:
            candidate = os.path.join(folder, name + suffix)
            if os.path.isfile(candidate):
                return candidate
    raise FileNotFoundError("it is not on the PATH")


@contextmanager
def _keyboard_signals_passed_over() -> Iterator[None]:
    """Leave Ctrl+C to the editor.

    Ctrl+C reaches us too. A handler that does nothing is not inherited, as SIG_IGN would be.
    """
    with ExitStack() as stack:
        for name in _KEYBOARD_SIGNALS:
            if number := getattr(signal, name, None):
                previous = signal.signal(number, lambda _number, _frame: None)
                stack.callback(signal.signal, number, previous)
        yield


@contextmanager
def _terminal_modes_kept() -> Iterator[None]:
    """Put the terminal's modes back afterwards.

    An editor that crashes leaves the terminal raw, and the shell would inherit that.
    """
    with ExitStack() as stack:
        if sys.platform != "win32" and os.isatty(0):
            import termios

            stack.enter_context(suppress(termios.error))
            stack.callback(termios.tcsetattr, 0, termios.TCSANOW, termios.tcgetattr(0))
        yield
