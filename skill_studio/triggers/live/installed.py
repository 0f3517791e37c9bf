"""Reaching a model through the user's installed agent, with their own sign-in."""

import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from skill_studio.core.errors import UsageError, sentence
from skill_studio.core.secrets import redact_url
from skill_studio.core.text import estimate_tokens
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, Reply, Start, chooser_of
from skill_studio.engine.driver import driver_of
from skill_studio.evidence.client import end_family, feed, find_client, search_path
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.processes.leftovers import child, scratch_folder
from skill_studio.triggers.live import route

_POLL_SECONDS = 0.05
_TIDYING_SECONDS = 3
_LONGEST_LINE = 10_000_000
_QUOTED_BYTES = 10_000


class InstalledAgent(route.ModelRoute):
    def __init__(self, catalog: Catalog, given_client: str | None = None) -> None:
        rules = catalog.rules
        chooser = chooser_of(rules.client)
        if chooser is None or rules.client is None:
            raise UsageError(f"The client of {rules.title} cannot be asked. Name an --endpoint.")
        _require_same_listing(catalog, given_client)
        self._catalog = catalog
        self._chooser = chooser
        self._program = find_client(rules, catalog.world, given_client)
        driver = driver_of(rules.client)
        destination = redact_url(chooser.destination(catalog))
        listing = route.listing_of(catalog)
        self.title = f"your {driver.title}"
        if destination:
            self.title += f" at {destination}"
        self.model = route.model_of(catalog)
        # The client's own default depends on the account.
        self.is_model_certain = bool(catalog.world.model)
        self.identity = (str(self._program), destination, self.model, listing)
        self.prefix_tokens = chooser.own_tokens + estimate_tokens(listing)
        self.notes = [*driver.hazards(catalog), *chooser.notes(catalog)]
        self.secrets = chooser.secrets(catalog)

    @contextmanager
    def opened(self) -> Iterator[route.Ask]:
        with scratch_folder() as scratch:
            yield partial(self._ask, self._chooser.start(self._catalog, scratch))

    def _ask(self, start: Start, prompt: str, tracker: ProgressTracker) -> Reply:
        world = self._catalog.world
        command = [str(self._program), *start.words]
        env = {**start.env, "PATH": search_path(world)}
        try:
            with tempfile.TemporaryFile() as err:
                streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": err}
                with child(command, env=env, cwd=world.cwd, bufsize=0, **streams) as process:
                    reply = self._converse(process, prompt, tracker)
                err.seek(0)
                said = err.read(_QUOTED_BYTES).decode("utf-8", "replace")
        except OSError as error:
            return Failure(f"The client could not be started. {sentence(error)}", ends_run=True)
        return reply or Failure(f"The client ended without an answer. {said}".strip())

    def _converse(
        self, process: subprocess.Popen[bytes], prompt: str, tracker: ProgressTracker
    ) -> Reply | None:
        assert process.stdout
        given = self._chooser.message(prompt)
        threading.Thread(target=feed, args=(process.stdin, given), daemon=True).start()
        try:
            reply = self._chooser.first_reply(_lines(process.stdout, tracker))
            if isinstance(reply, Failure) and reply.is_cut_short:
                process.kill()
            return reply
        except TimeoutError:
            return Failure(f"The client gave no answer in {route.PATIENCE_SECONDS:g} seconds.")
        finally:
            # Asked to end, it removes its own traces.
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TIDYING_SECONDS)
            end_family(process)


def _require_same_listing(catalog: Catalog, given_client: str | None) -> None:
    world = catalog.world
    if world.is_demo and given_client is None:
        raise UsageError("The demo starts no agent by itself. Name a --client or an --endpoint.")
    if world.skills_dirs:
        raise UsageError("Your agent does not list skills opened by path. Name an --endpoint.")
    if world.sub_agent:
        raise UsageError("Your agent cannot be asked as a sub-agent. Name an --endpoint.")


def _lines(pipe: IO[bytes], tracker: ProgressTracker) -> Iterator[bytes]:
    """The client's lines. A thread reads them, so that a silent client can be given up on."""
    lines: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_read, args=(pipe, lines), daemon=True).start()
    deadline = time.monotonic() + route.PATIENCE_SECONDS
    while time.monotonic() < deadline:
        tracker.check()
        try:
            line = lines.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
        if not line:
            return
        yield line
    raise TimeoutError


def _read(pipe: IO[bytes], lines: queue.Queue[bytes]) -> None:
    with suppress(OSError, ValueError):
        while line := pipe.readline(_LONGEST_LINE):
            lines.put(line)
    lines.put(b"")
