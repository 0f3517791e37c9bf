"""Reading the skills on a second core while the app's own imports run, which take as long."""

import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from skill_studio.agents.registry import rule_set
from skill_studio.engine.survey import SurveyInputs
from skill_studio.sources.processes.cores import Helper, spare_cores
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.engine.catalog import Catalog

FirstCatalog = Callable[[], "Catalog | None"]
"""Waits for the catalog that was read ahead. With `None`, that failed."""


@contextmanager
def reading_ahead(world: World, agent: str, extras: SurveyInputs) -> Iterator[FirstCatalog | None]:
    # Elsewhere a helper cannot safely be a fork, and a fresh Python starts too late to help.
    if sys.platform != "linux" or not spare_cores():
        yield None
        return
    with closing(Helper(partial(_packed_catalog, world, agent, extras), "fork")) as helper:
        yield lambda: _unpacked(helper.result(), agent)


def _shared(agent: str) -> dict[str, object]:
    """What a catalog refers to by identity. Each process has its own."""
    rules = rule_set(agent)
    return {"rules": rules, "parser": rules.parser}


def _packed_catalog(world: World, agent: str, extras: SurveyInputs) -> bytes:
    from skill_studio.engine.workspace import load

    names = {id(thing): name for name, thing in _shared(agent).items()}

    class Packer(pickle.Pickler):
        def persistent_id(self, thing: object) -> str | None:
            return names.get(id(thing))

    packed = io.BytesIO()
    Packer(packed).dump(load(world, rule_set(agent), extras))
    return packed.getvalue()


def _unpacked(packed: bytes | None, agent: str) -> "Catalog | None":
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> object:
            return _shared(agent)[name]

    return Unpacker(io.BytesIO(packed)).load() if packed else None
