"""Clears one thing away once the process that started it is gone, however that ended.

usage: python -I -S sweeper.py process ID | folder PATH

It waits for the end of its input. It imports only the standard library, and that as late as it can.
"""

import os
import sys

_ATTEMPTS = 20
_PAUSE_SECONDS = 0.05


def end_process(process_id: int) -> None:
    """End a process that leads its own group, and all that it started."""
    import signal
    import subprocess
    from contextlib import suppress

    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = os.path.expandvars(r"%SYSTEMROOT%\System32\taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process_id)], capture_output=True)
            os.kill(process_id, signal.SIGTERM)
        else:
            os.killpg(process_id, signal.SIGKILL)


def _delete_folder(folder: str) -> None:
    import shutil
    import time

    # A process that is being ended may still write there.
    for _ in range(_ATTEMPTS):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            return
        time.sleep(_PAUSE_SECONDS)


if __name__ == "__main__":
    os.read(0, 1)
    if sys.argv[1] == "process":
        end_process(int(sys.argv[2]))
    else:
        _delete_folder(sys.argv[2])
