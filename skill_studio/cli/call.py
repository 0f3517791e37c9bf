"""What a command is given."""

import argparse
import os
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from skill_studio.agents.registry import rule_set
from skill_studio.cli.output import Output
from skill_studio.core.errors import UsageError
from skill_studio.engine.survey import Extras
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.engine.catalog import Catalog


@dataclass(frozen=True, slots=True)
class Call:
    options: argparse.Namespace
    world: World
    out: Output
    extras: Extras = field(default_factory=Extras)
    """Holds the reports of the servers that `--connect` named."""

    def catalog(self, *, nested: bool = False) -> "Catalog":
        from skill_studio.engine.workspace import load, walk_for

        extras = (
            replace(self.extras, walk=walk_for(self.world, rule_set(self.options.agent)))
            if nested
            else self.extras
        )
        return load(self.world, rule_set(self.options.agent), extras)

    def connected(self) -> "Call":
        """This call, after connecting to the servers that it names. None starts unless every name is good."""
        if not self.options.connect:
            return self
        from skill_studio.engine.served import announcement, server_named, summary
        from skill_studio.sources.mcp.connect import connect

        catalog, extras = self.catalog(), self.extras
        servers = [server_named(catalog, name) for name in self.options.connect]
        for server in {server.id: server for server in servers}.values():
            self.out.message(announcement(server, self.world))
            report = connect(server, self.world)
            self.out.message(f"warning: {summary(report)}" if report.failure else summary(report))
            extras = extras.with_report(report)
        return replace(self, extras=extras)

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
        from skill_studio.demo.example import scratch_demo

        world = cleanup.enter_context(scratch_demo(world))
    return replace(
        world,
        cwd=_folder(world, options.project, "--project") if options.project else world.cwd,
        added_dirs=(
            *world.added_dirs,
            *(_folder(world, text, "--add-dir") for text in options.add_dir),
        ),
        managed_dir=world.path(options.managed_dir) if options.managed_dir else world.managed_dir,
        model=options.model or world.model,
        budget=options.budget or world.budget,
    )


def _folder(world: World, text: str, flag: str) -> Path:
    if not os.path.isdir(path := world.path(text)):
        raise UsageError(f"{flag}: {text} is not a folder.")
    return path.resolve()
