"""What the command asks of its own process: how it starts, and how it ends on a signal."""

import os
import signal
import sys

_ENDING_SIGNALS = ("SIGHUP", "SIGTERM")


def restart_if_ascii() -> None:
    """Start anew in UTF-8 mode, since the agents read file names so in a C locale too."""
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def sweep_before_dying() -> None:
    for name in _ENDING_SIGNALS:
        number = getattr(signal, name, None)
        # Under `nohup`, a hang-up stays ignored.
        if number and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _die)


def _die(number: int, _frame: object) -> None:
    from skill_studio.sources.processes.leftovers import sweep_now

    sweep_now()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
