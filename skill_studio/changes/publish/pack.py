"""A skill as a zip that can be uploaded."""

import io
import os
import shlex
import stat
import zipfile
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Plan, Write
from skill_studio.changes.publish.upload import as_packed_lines, for_upload
from skill_studio.core import limits
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.secrets import is_secret_file, is_template, leaks_in, secret_values
from skill_studio.core.skill import SKILL_FILE
from skill_studio.core.text import one_line, plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.origins.tree import Allowance, File, check_names
from skill_studio.sources.reader import Unreadable, read_bytes, real
from skill_studio.sources.world import World

_UNIX = 3
_MOST_NAMED = 20
_MOST_LEAKS_OF_A_FILE = 5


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
    world: World,
    folder: Path,
    output: Path | None = None,
    *,
    replace: bool = False,
    allowed: Collection[str] = (),
) -> Plan:
    """`output` is a file or a folder, by default the working folder.

    A secret stops it, unless its file is among `allowed`, which are paths within the skill.
    The same files always give the same zip.
    """
    data = read_bytes(folder / SKILL_FILE)
    if isinstance(data, Unreadable):
        raise StudioError(f"{world.pretty(folder / SKILL_FILE)} {data.detail}.")
    packed, cautions = for_upload(data, folder.name)
    output = output or world.cwd
    if os.path.isdir(output):
        output /= f"{folder.name}.zip"
    files, secret, notes = _files(world, folder, output)
    allowed = {_allowed_name(world, folder, name, files) for name in allowed}
    known = secret_values(files[name].data for name in secret)
    for name in sorted(secret - allowed):
        del files[name]
        notes.append(f"{name} is left out: it may hold secrets. To pack it: {_flags([name])}")
    checked = {name: file.data for name, file in files.items() if name not in allowed}
    if SKILL_FILE in checked:
        checked[SKILL_FILE] = as_packed_lines(data)
    _refuse_secrets(folder.name, checked, known)
    notes += (f"{name} is packed with any secrets that it holds." for name in sorted(allowed))
    files[SKILL_FILE] = File(packed, False)
    warnings = (*cautions, *notes)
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


def _files(world: World, folder: Path, output: Path) -> tuple[dict[str, File], set[str], list[str]]:
    """The skill's files, the names of its secret files among them, and what to warn of."""
    tree = folder_tree(folder, ProgressTracker(), skipped=frozenset({"node_modules"}))
    members, notes = tree.gather("", Allowance(folder.name))
    itself = Path(real(output))
    names = sorted(name for name in members if Path(real(folder), name) != itself)
    secret = {name for name in names if _is_left_out(name) or _is_left_out(members[name])}
    check_names([name for name in names if name not in secret], world.platform)
    contents = zip(names, tree.read([members[name] for name in names]), strict=True)
    files = {name: File(data, tree.members[members[name]].is_executable) for name, data in contents}
    return files, secret, notes


def _allowed_name(world: World, folder: Path, typed: str, names: Collection[str]) -> str:
    """The file's name in the skill. It may be typed from there, or from the working folder."""
    for path in (folder / typed, world.path(typed)):
        inside = Path(os.path.normpath(path))
        if inside.is_relative_to(folder) and inside.relative_to(folder).as_posix() in names:
            return inside.relative_to(folder).as_posix()
    raise UsageError(f"--allow-secret names {typed}, which is no file of {folder.name}.")


def _refuse_secrets(skill: str, files: Mapping[str, bytes], known: Collection[str]) -> None:
    """A skill without one of its scripts would be broken, so nothing is packed."""
    places: dict[str, list[str]] = {}
    for name, data in files.items():
        for line, words in islice(leaks_in(name, data, known), _MOST_LEAKS_OF_A_FILE):
            place = f"{name}:{line}" if line else name
            places.setdefault(name, []).append(f"  {place}: {one_line(words)}")
    if not places:
        return
    named = list(places)[:_MOST_NAMED]
    listed = [place for name in named for place in places[name]]
    raise StudioError(
        f"{skill} was not packed: {plural(len(places), 'file')} of it would give away "
        "what looks like a secret.",
        *listed,
        "Put a variable such as ${API_TOKEN} in the place of each. "
        f"To share them on purpose, or if they are no secrets, add: {_flags(named)}",
    )


def _flags(names: list[str]) -> str:
    return " ".join(f"--allow-secret {shlex.quote(name)}" for name in names)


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
