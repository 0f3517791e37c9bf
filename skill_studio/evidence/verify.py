"""Asking the user's own client what it offers, and holding our prediction against that."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import short_name_list
from skill_studio.core.progress import ProgressTracker
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Driver, Omission, driver_of
from skill_studio.engine.unplaced import without_unplaced
from skill_studio.engine.workspace import load
from skill_studio.evidence.client import find_client
from skill_studio.evidence.client_isolation import isolated_environment
from skill_studio.evidence.mismatches import differences
from skill_studio.evidence.observation import Observation, fingerprint


class Verifier:
    """An installed client that can be asked about any catalog. Only `observe` starts it."""

    def __init__(self, catalog: Catalog, given_client: str | None = None) -> None:
        self.program: Path = find_client(catalog.rules, catalog.world, given_client)
        assert catalog.rules.client
        self.driver: Driver = driver_of(catalog.rules.client)

    def observe(self, catalog: Catalog, tracker: ProgressTracker) -> Observation:
        # What only a log or an account supplies is beyond a client with no account.
        shown = without_unplaced(catalog)
        catalog = _as_installed(shown)
        with isolated_environment(self.program, catalog.world, tracker) as environment:
            answer = self.driver.ask(catalog, environment)
        omissions = [
            *answer.omissions,
            *_beyond_any_client(catalog, has_opened=catalog is not shown),
        ]
        # A plugin that the client was not given whole says nothing of our rules.
        left_out_prefixes = tuple(f"{each.plugin}:" for each in omissions if each.plugin)
        found = differences(catalog, self.driver, answer)
        found = [
            difference for difference in found if not difference.name.startswith(left_out_prefixes)
        ]
        return Observation(
            client=self.driver.title,
            version=answer.version,
            model=answer.model,
            when=time.time(),
            entries=answer.entries,
            differences=tuple(found),
            is_what_is_sent=self.driver.is_what_is_sent,
            limits=self.driver.limits,
            omissions=tuple(omissions),
            fingerprint=fingerprint(shown, {difference.name for difference in found}),
        )


def _beyond_any_client(catalog: Catalog, *, has_opened: bool) -> Iterator[Omission]:
    synced = [skill.name for skill in catalog.skills if skill.cause is Cause.ACCOUNT_SYNCED]
    if synced:
        yield Omission(f"what needs your account ({short_name_list(synced)})", is_gap=False)
    if has_opened:
        yield Omission(
            "the skills that you opened by path, as they are not installed", is_gap=False
        )


def _as_installed(catalog: Catalog) -> Catalog:
    """The catalog without the skills that were opened by path, which no client sees."""
    if not catalog.world.skills_dirs:
        return catalog
    world = replace(catalog.world, skills_dirs=())
    return without_unplaced(load(world, catalog.rules, catalog.survey.extras, catalog))
