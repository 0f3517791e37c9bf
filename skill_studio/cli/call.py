"""What a command is given."""

import argparse
import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from skill_studio.cli.output import Output
from skill_studio.core.errors import UsageError
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.agents.catalog import Catalog


@dataclass(frozen=True, slots=True)
class Call:
    options: argparse.Namespace
    world: World
    out: Output

    def catalog(self, *, nested: bool = False) -> "Catalog":
        from skill_studio.agents.loading import load_catalog

        return load_catalog(self.world, self.options.agent, nested=nested)

    def catalog_with(self, *names: str) -> "Catalog":
        """Walk the repository only if a name is not found without it."""
        catalog = self.catalog()
        return catalog if all(map(catalog.named, names)) else self.catalog(nested=True)

    def warn_of_problems(self, catalog: "Catalog") -> None:
        for problem in catalog.survey.problems:
            self.out.message(f"warning: {self.world.pretty(problem.path or '')}: {problem.text}")


def world_for(options: argparse.Namespace, given: World | None, cleanup: ExitStack) -> World:
    try:
        world = given or World.current()
    except FileNotFoundError:
        raise UsageError("The working folder no longer exists.") from None
    if options.demo:
        from skill_studio.changes.demo import scratch_demo

        world = cleanup.enter_context(scratch_demo(world))
    return replace(
        world,
        cwd=_folder(world, options.project, "--project") if options.project else world.cwd,
        added_dirs=(*world.added_dirs, *(_folder(world, text, "--add-dir") for text in options.add_dir)),
        managed_dir=world.path(options.managed_dir) if options.managed_dir else world.managed_dir,
        model=options.model or world.model,
        budget=options.budget or world.budget,
    )


def _folder(world: World, text: str, flag: str) -> Path:
    if not os.path.isdir(path := world.path(text)):
        raise UsageError(f"{flag}: {text} is not a folder.")
    return path.resolve()
