"""The plan that installs the picked skills."""

import os
from collections.abc import Sequence
from pathlib import Path

from skill_studio.changes.disk import fingerprint
from skill_studio.changes.install.impact import impact
from skill_studio.changes.install.merge import folder_creation
from skill_studio.changes.install.records import fetched_record
from skill_studio.changes.locking.following import bookkeeping_plan
from skill_studio.changes.plan import Operation, Plan, Remove
from skill_studio.changes.targets import home_of
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import supporting_files
from skill_studio.sources.origins.candidates import Candidate, Fetched
from skill_studio.sources.origins.tree import folded
from skill_studio.sources.reader import read_bytes, real

_MOST_NAMED = 10


def conflicting(catalog: Catalog, picked: Sequence[Candidate], tier: Tier) -> list[Candidate]:
    """The picked skills whose folder already holds something else."""
    home = home_of(catalog, tier)
    return [
        each
        for each in picked
        if os.path.lexists(home / each.name) and not _is_there(home / each.name, each)
    ]


def install_plan(
    catalog: Catalog,
    fetched: Fetched,
    picked: Sequence[Candidate],
    tier: Tier = Tier.PROJECT,
    *,
    replace: bool = False,
) -> Plan:
    """The plan that installs the picked skills. With `replace`, conflicts go to the trash."""
    world = catalog.world
    home = home_of(catalog, tier)
    _check_installable(picked)
    in_the_way = dict.fromkeys(conflicting(catalog, picked, tier))
    if in_the_way and not replace:
        named = list(in_the_way)[:_MOST_NAMED]
        places = ", ".join(world.pretty(home / each.name) for each in named)
        verb = "exists" if len(in_the_way) == 1 else "exist"
        raise StudioError(
            f"{places} already {verb}. Use update, or --force to move the old one to the trash."
        )
    operations: list[Operation] = []
    notes: list[str] = []
    warnings: list[str] = []
    new: list[Candidate] = []
    records = []
    for candidate in picked:
        folder = home / candidate.name
        if candidate in in_the_way:
            operations.append(Remove(folder, fingerprint(folder)))
            warnings.append(f"{world.pretty(folder)} is replaced, and goes to the trash.")
        elif os.path.lexists(folder):
            notes.append(f"{candidate.name} is already installed.")
            if real(folder) != real(Path(fetched.origin.location, candidate.path)):
                record = fetched_record(Path(real(folder)), fetched, candidate)
                records.append((record, candidate.contents))
            continue
        new.append(candidate)
        operations.append(folder_creation(folder, candidate.files))
        records.append((fetched_record(folder, fetched, candidate), candidate.contents))
    bookkeeping = bookkeeping_plan(world, records)
    operations += bookkeeping.operations
    notes += bookkeeping.notes
    warnings += bookkeeping.warnings
    names = {folded(each.name): each for each in picked}
    for other in fetched.candidates:
        chosen = names.get(folded(other.name), other)
        if chosen is not other and chosen.files != other.files:
            notes.append(f"{other.path} is left out, because {chosen.path} has the same name.")
    if fetched.warning:
        warnings.append(fetched.warning)
    warnings += impact(catalog, new, tier).sentences
    counted = new or picked
    subject = counted[0].name if len(counted) == 1 else plural(len(counted), "skill")
    return Plan(
        f"Install {subject} in {world.pretty(home)}",
        tuple(operations),
        tuple(notes),
        tuple(warnings),
    )


def _check_installable(picked: Sequence[Candidate]) -> None:
    refusals = [f"{each.name} is refused: {each.refusal}" for each in picked if each.refusal]
    if refusals:
        sentences = refusals[:_MOST_NAMED]
        if len(refusals) < len(picked):
            sentences.append("Pick the other skills by name to install those.")
        raise StudioError(" ".join(sentences))
    first: dict[str, Candidate] = {}
    for candidate in picked:
        other = first.setdefault(folded(candidate.name), candidate)
        if other is not candidate:
            raise StudioError(
                f"{other.path} and {candidate.path} would share one folder. Pick one of them."
            )


def _is_there(folder: Path, candidate: Candidate) -> bool:
    files = candidate.files
    is_same = bool(files) and all(
        read_bytes(folder / name, len(data)) == data for name, (data, _) in files.items()
    )
    return is_same and set(supporting_files(folder, len(files) + 1)) <= set(files)
