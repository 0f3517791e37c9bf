"""A program in a pseudo-terminal, timed by the bytes that it paints."""

import os
import select
import subprocess
import termios
import time

import psutil

ROWS, COLUMNS = 40, 140
_PATIENCE = 120
_QUIET = 0.25


class Terminal:
    def __init__(self, command, tree):
        self._port, far_end = os.openpty()
        termios.tcsetwinsize(far_end, (ROWS, COLUMNS))
        self.began, self._painted = time.perf_counter(), b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), far_end)
        self._child = subprocess.Popen(
            command, cwd=tree.project, env=tree.env, start_new_session=True, **streams
        )
        self.process = psutil.Process(self._child.pid)
        os.close(far_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.kill()
        self._child.wait()
        os.close(self._port)

    def _read(self, timeout):
        return (
            os.read(self._port, 1 << 20) if select.select([self._port], [], [], timeout)[0] else b""
        )

    def until(self, text):
        """The moment at which `text` is painted."""
        while text.encode() not in self._painted:
            chunk = self._read(_PATIENCE)
            if not chunk:
                raise SystemExit(f"The screen never showed {text!r}.")
            self._painted = self._painted[-100:] + chunk
        return time.perf_counter()

    def time_to(self, key, text):
        """Seconds from a key until `text` is painted anew."""
        began, self._painted = time.perf_counter(), b""
        os.write(self._port, key.encode())
        return self.until(text) - began

    def cpu_share(self, seconds):
        before, began = sum(self.process.cpu_times()[:2]), time.perf_counter()
        while (left := began + seconds - time.perf_counter()) > 0:
            self._read(left)
        return (sum(self.process.cpu_times()[:2]) - before) / seconds

    def rest(self, seconds=0.5):
        while self.cpu_share(seconds) > 0.1:
            pass

    def press(self, key):
        """Seconds until the screen first changes, and until it stops changing."""
        began, moments = time.perf_counter(), []
        os.write(self._port, key.encode())
        while self._read(_QUIET if moments else 2):
            moments.append(time.perf_counter() - began)
        return (moments[0], moments[-1]) if moments else None

    def type(self, keys):
        return [times for key in keys if (times := self.press(key))]
