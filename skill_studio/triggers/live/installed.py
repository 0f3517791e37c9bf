"""Reaching a model through the user's installed agent, with their own sign-in."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from skill_studio.core.errors import UsageError, sentence
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_url
from skill_studio.core.text import estimate_tokens
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, Listed, Reply, Start, Usage, chooser_of
from skill_studio.engine.driver import driver_of
from skill_studio.evidence.client import find_client, search_path
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.processes.run import Program, RunningProgram, TimedOut, started
from skill_studio.triggers.live import addresses, route
from skill_studio.triggers.live.cuts import cut_failure

_TIDYING_SECONDS = 3
_QUOTED_BYTES = 10_000
# Of what the client adds to a request we know only the rough size, and count on the least.
_CHARACTERS_PER_OWN_TOKEN = 3


class InstalledAgent(route.ModelRoute):
    def __init__(
        self, catalog: Catalog, given_client: str | None = None, listed: Listed = Listed.ITS_OWN
    ) -> None:
        rules = catalog.rules
        chooser = chooser_of(rules.client)
        if chooser is None or rules.client is None:
            raise UsageError(f"The client of {rules.title} cannot be asked. Name an --endpoint.")
        _require_same_listing(catalog, given_client)
        self._catalog = catalog
        self._chooser = chooser
        self._listed = listed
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
        if listed is Listed.OURS:
            self.identity = (*self.identity, listed.name)
        self._has_own_server = bool(destination)
        self._is_local = addresses.is_local(destination)
        if self._is_local and route.is_only_hosted(catalog, self.model):
            self.model, self.is_model_certain = route.SERVERS_OWN, True
        self.unseen_retries = chooser.unseen_retries
        self.prefix_tokens = chooser.own_tokens + estimate_tokens(listing)
        self.notes = [*driver.hazards(catalog), *chooser.notes(catalog)]
        self.secrets = chooser.secrets(catalog)

    @contextmanager
    def _connected(self, is_plain: bool) -> Iterator[route.Ask]:
        listed = Listed.NONE if is_plain else self._listed
        with scratch_folder() as scratch:
            yield partial(self._ask, self._chooser.start(self._catalog, scratch, listed), listed)

    def _ask(self, start: Start, listed: Listed, prompt: str, tracker: ProgressTracker) -> Reply:
        world = self._catalog.world
        command = [str(self._program), *start.words]
        env = {**start.env, "PATH": search_path(world)}
        listing = route.listing_of(self._catalog) if listed is Listed.OURS else ""
        given = self._chooser.message(prompt, listing).encode()
        seconds = route.PATIENCE_SECONDS
        program = Program(
            command, world.cwd, env, seconds, given, tracker, lambda _: self.ended, ends_family=True
        )
        # The client's usual server refuses what is too long, and cuts nothing.
        usage = Usage() if self._has_own_server else None
        try:
            with started(program) as client:
                reply = self._first_reply(client, usage, listed is Listed.NONE)
        except OSError as error:
            return Failure(f"The client could not be started. {sentence(error)}", ends_run=True)
        except TimedOut:
            return Failure(f"The client gave no answer in {seconds:g} seconds.")
        if usage and (cut := self._cut(usage, listed, prompt)):
            return cut
        said = client.errors(_QUOTED_BYTES)
        return reply or Failure(f"The client ended without an answer. {said}".strip())

    def _cut(self, usage: Usage, listed: Listed, prompt: str) -> Failure | None:
        sent, estimate = prompt, estimate_tokens(prompt)
        if listed is not Listed.NONE:
            own = " " * self._chooser.own_tokens * _CHARACTERS_PER_OWN_TOKEN
            sent += own + route.listing_of(self._catalog)
            estimate += self.prefix_tokens
        return cut_failure(usage.read, sent, estimate, is_local=self._is_local)

    def _first_reply(
        self, client: RunningProgram, usage: Usage | None, is_plain: bool
    ) -> Reply | None:
        try:
            reply = self._chooser.first_reply(client.lines(), usage, is_plain=is_plain)
            if isinstance(reply, Failure) and reply.is_cut_short:
                client.kill()
            return reply
        finally:
            # Asked to end, it removes its own traces.
            client.ask_to_end(_TIDYING_SECONDS)


def _require_same_listing(catalog: Catalog, given_client: str | None) -> None:
    world = catalog.world
    if world.is_demo and given_client is None:
        raise UsageError("The demo starts no agent by itself. Name a --client or an --endpoint.")
    if world.skills_dirs:
        raise UsageError("Your agent does not list skills opened by path. Name an --endpoint.")
    if world.sub_agent:
        raise UsageError("Your agent cannot be asked as a sub-agent. Name an --endpoint.")
