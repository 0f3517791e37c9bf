"""Where a skill came from, by our own record or by that of another installer."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.header import Header
from skill_studio.core.secrets import without_credentials
from skill_studio.core.skill import SKILL_FILE, Skill, Tier
from skill_studio.sources.installs import Origin, SourceKind, read_record, record_path
from skill_studio.sources.json_files import as_dict, as_text, read_json
from skill_studio.sources.locks.file import LOCK_FILE, LockRow, installer_folder
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.world import World

USER_LOCK = ".skill-lock.json"


class GhSource(NamedTuple):
    origin: Origin
    tree_id: str = ""


class Provenance(NamedTuple):
    origin: Origin
    recorded_in: Path
    is_ours: bool
    """Whether we installed it, so `update` can follow it."""

    def describe(self, world: World) -> str:
        origin = self.origin.describe(world)
        if self.is_ours:
            return origin
        return f"{origin}, from {world.pretty(self.recorded_in)}"


def provenance(world: World, skill: Skill, reader: Reader | None = None) -> Provenance | None:
    """Where a skill came from; `None` when nothing readable records that.

    One `reader` for many skills parses each lock file once.
    """
    if skill.folder is None or skill.tier not in (Tier.USER, Tier.PROJECT):
        return None
    try:
        record = read_record(world, skill.folder)
    except StudioError:
        record = None
    if record:
        return Provenance(record.origin, record_path(world, record.folder), is_ours=True)
    reader = reader or Reader()
    for lock, folder in _locks(world, skill, skill.folder):
        entries = as_dict(read_json(lock, reader).data.get("skills"))
        entry = entries.get(folder)
        # Entries go by the skill's `name`, and folders by a plainer spelling of it.
        if not entry and installer_folder(skill.header.name) == folder:
            entry = entries.get(skill.header.name)
        row = LockRow(folder, as_dict(entry))
        if row.source:
            ref = as_text(row.data.get("ref"))
            origin = Origin(row.source_type, without_credentials(row.source), ref, row.path or "")
            return Provenance(origin, lock, is_ours=False)
    if skill.path and (found := gh_source(skill.header)):
        return Provenance(found.origin, skill.path, is_ours=False)
    return None


def gh_source(header: Header) -> GhSource | None:
    """What `gh skill install` adds to the frontmatter of a skill that it installs."""
    metadata = as_dict(header.frontmatter.values.get("metadata"))
    repository = as_text(metadata.get("github-repo"))
    if not repository:
        folder = as_text(metadata.get("local-path"))
        return GhSource(Origin(SourceKind.FOLDER, folder)) if folder else None
    ref = as_text(metadata.get("github-pinned")) or as_text(metadata.get("github-ref"))
    ref = ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
    path = as_text(metadata.get("github-path")).removesuffix(SKILL_FILE).rstrip("/")
    origin = Origin(SourceKind.GIT, without_credentials(repository), ref, path)
    return GhSource(origin, as_text(metadata.get("github-tree-sha")))


def _locks(world: World, skill: Skill, folder: Path) -> Iterator[tuple[Path, str]]:
    """Each lock file that could know the skill, with the folder name that it would know it by."""
    target = Path(real(folder))
    state = world.env_path("XDG_STATE_HOME")
    if skill.tier is Tier.USER or str(target.parent) == real(world.home / ".agents/skills"):
        if state:
            yield state / "skills" / USER_LOCK, target.name
        yield world.home / ".agents" / USER_LOCK, target.name
    for each in dict.fromkeys((folder, target)):
        # PROJECT/.agents/skills/NAME, or the same under an agent's own folder.
        yield each.parent.parent.parent / LOCK_FILE, each.name
