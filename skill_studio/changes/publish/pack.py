"""A skill as a zip that can be uploaded."""

import io
import os
import stat
import zipfile
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Plan, Write
from skill_studio.changes.publish.upload import for_upload
from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.secret_files import holds_private_key, is_secret_file, is_template
from skill_studio.core.skill import SKILL_FILE
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.origins.tree import Allowance, File, check_names
from skill_studio.sources.reader import Unreadable, read_bytes, real
from skill_studio.sources.world import World

_UNIX = 3
_MOST_NAMED = 20


def folder_to_pack(catalog: Catalog, name: str) -> Path:
    """An installed skill's folder, or any folder with a skill file."""
    path = catalog.world.path(name)
    if path.name == SKILL_FILE:
        path = path.parent
    if not catalog.named(name) and os.path.lexists(path / SKILL_FILE):
        return path
    skill = catalog.find(name)
    if skill.folder is None or skill.content is not None:
        raise StudioError(
            f"{skill.name} is not a folder with a {SKILL_FILE}, so it cannot be packed."
        )
    return skill.folder


def pack_plan(
    world: World, folder: Path, output: Path | None = None, *, replace: bool = False
) -> Plan:
    """`output` is a file or a folder, by default the working folder.

    The same files always give the same zip.
    """
    data = read_bytes(folder / SKILL_FILE)
    if isinstance(data, Unreadable):
        raise StudioError(f"{world.pretty(folder / SKILL_FILE)} {data.detail}.")
    packed, cautions = for_upload(data, folder.name)
    output = output or world.cwd
    if os.path.isdir(output):
        output /= f"{folder.name}.zip"
    files, warnings = _files(world, folder, output)
    files[SKILL_FILE] = File(packed, False)
    warnings = (*cautions, *warnings)
    old = current_bytes(output, 2 * limits.INSTALL_BYTES)
    new = _zipped(folder.name, files)
    title = f"Pack {folder.name} as {world.pretty(output)}"
    if old == new:
        return Plan(title, notes=(f"{world.pretty(output)} is up to date.",), warnings=warnings)
    if old is not None and not replace:
        raise StudioError(
            f"{world.pretty(output)} already exists. "
            "Choose another name, or replace it with --force."
        )
    held = ", ".join(list(files)[:_MOST_NAMED])
    if len(files) > _MOST_NAMED:
        held += "…"
    return Plan(
        title,
        (Write(output, old, new),),
        (f"It holds {plural(len(files), 'file')}: {held}",),
        warnings,
    )


def _files(world: World, folder: Path, output: Path) -> tuple[dict[str, File], tuple[str, ...]]:
    tree = folder_tree(folder, ProgressTracker(), skipped=frozenset({"node_modules"}))
    members, notes = tree.gather("", Allowance(folder.name))
    secret = [name for name, held in members.items() if _is_left_out(name) or _is_left_out(held)]
    notes += (f"{name} is left out: it may hold secrets." for name in secret)
    itself = Path(real(output))
    names = sorted(name for name in members.keys() - secret if Path(real(folder), name) != itself)
    check_names(names, world.platform)
    contents = zip(names, tree.read([members[name] for name in names]), strict=True)
    files = {name: File(data, tree.members[members[name]].is_executable) for name, data in contents}
    for name, file in files.items():
        if holds_private_key(file.data):
            notes.append(f"{name} is packed, and holds a private key.")
    return files, tuple(notes)


def _is_left_out(name: str) -> bool:
    return is_secret_file(name) and not is_template(name)


def _zipped(top: str, files: dict[str, File]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, (data, is_executable) in files.items():
            info = zipfile.ZipInfo(f"{top}/{name}")
            info.create_system = _UNIX
            mode = 0o755 if is_executable else 0o644
            info.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
