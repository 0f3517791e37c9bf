"""Reading the skills on a second core while the app's own imports run, which take as long."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING

from skill_studio.agents.registry import rule_set
from skill_studio.engine.survey import SurveyInputs
from skill_studio.sources.processes.cores import Helper, spare_cores
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.engine.catalog import Catalog

FirstCatalog = Callable[[], "Catalog | None"]
"""Waits for the catalog that was read ahead. With `None`, that failed."""


@contextmanager
def reading_ahead(world: World, agent: str, inputs: SurveyInputs) -> Iterator[FirstCatalog | None]:
    # Elsewhere a helper is no fork, and a fresh Python starts too late to help.
    if sys.platform != "linux" or not spare_cores():
        yield None
        return
    # Read piece by piece from a file in memory, a large catalog is never held twice.
    with (
        open(os.memfd_create("catalog"), "w+b") as file,
        closing(Helper(partial(_pack, file, world, agent, inputs))) as helper,
    ):

        def first_catalog() -> "Catalog | None":
            if not helper.result():
                return None
            with closing(helper):
                return _unpacked(file, agent)

        yield first_catalog


def _shared(agent: str) -> dict[str, object]:
    """What a catalog refers to by identity. Each process has its own."""
    rules = rule_set(agent)
    return {"rules": rules, "parser": rules.parser}


def _pack(file: IO[bytes], world: World, agent: str, inputs: SurveyInputs) -> bool:
    from skill_studio.engine.workspace import load

    names = {id(thing): name for name, thing in _shared(agent).items()}

    class Packer(pickle.Pickler):
        def persistent_id(self, thing: object) -> str | None:
            return names.get(id(thing))

    Packer(file).dump(load(world, rule_set(agent), inputs))
    file.flush()
    return True


def _unpacked(file: IO[bytes], agent: str) -> "Catalog":
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> object:
            return _shared(agent)[name]

    file.seek(0)
    with file:
        catalog: Catalog = Unpacker(file).load()
    return catalog
