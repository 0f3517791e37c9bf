"""Gathering the paths, links and manifests of a fetched source, for its layout to judge."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, is_skill_file
from skill_studio.sources.authored import own_name
from skill_studio.sources.installs import SourceKind
from skill_studio.sources.json_files import parse_object
from skill_studio.sources.layout import (
    USUAL_FOLDER,
    LayoutEntry,
    LayoutStatus,
    is_manifest,
    layout_of,
)
from skill_studio.sources.origins.address import Address
from skill_studio.sources.origins.tree import (
    LeadsOut,
    MemberKind,
    Refused,
    Tree,
)


def entries_of(tree: Tree, address: Address) -> list[LayoutEntry]:
    """The layout's entries, the offered first, with their paths in the whole source."""
    top, top_name = _top(tree, address)
    prefix = f"{top}/" if top else ""
    paths = [name.removeprefix(prefix) for name in tree.below(top)]
    links, outside = _links(tree, address, prefix, paths)
    paths += [f"{link}/{SKILL_FILE}" for link in outside]
    layout = layout_of(paths, {}, links, top_name)
    manifests = [prefix + path for path in paths if is_manifest(path)]
    # Reading them may take one more connection.
    if manifests and not layout.is_plain:
        files = tree.small_files(manifests, limits.JSON_BYTES)
        contents = {name.removeprefix(prefix): parse_object(files[name])[0] for name in files}
        layout = layout_of(paths, contents, links, top_name)
    if not layout.entries:
        searched = posixpath.join(address.location, address.path).rstrip("/")
        hint = _misspelling_hint(tree.below(top))
        raise StudioError(f"There is no {SKILL_FILE} in {searched}.{hint}")
    entries = []
    for entry in layout.entries:
        if entry.path in outside:
            reason = f"it leads out of the source, to {outside[entry.path]}. Install it from there"
            entry = LayoutEntry(entry.path, LayoutStatus.LINKED, reason)
        entries.append(entry._replace(path=(prefix + entry.path).rstrip("/")))
    return sorted(entries, key=lambda entry: not entry.is_offered)


def _links(
    tree: Tree, address: Address, prefix: str, paths: list[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Where the links lead: those that stay below the prefix, and those to a skill outside."""
    inside = {}
    outside = {}
    for path in paths:
        member = tree.members[prefix + path]
        if member.form is not MemberKind.LINK:
            continue
        try:
            target = tree.resolve(prefix + path)
        except LeadsOut:
            if _stands_for_a_skill(address, prefix + path):
                outside[path] = member.target
        except Refused:
            continue
        else:
            if target.startswith(prefix):
                inside[path] = target.removeprefix(prefix)
            elif posixpath.join(target, SKILL_FILE) in tree.members:
                outside[path] = member.target
    return inside, outside


def _stands_for_a_skill(address: Address, link: str) -> bool:
    """Whether a link that leaves the source does. Off the disk, only its place can tell."""
    if address.kind is SourceKind.FOLDER:
        return os.path.lexists(os.path.join(address.target, link, SKILL_FILE))
    parent, name = posixpath.split(link)
    return posixpath.basename(parent) == USUAL_FOLDER and "." not in name


def _top(tree: Tree, address: Address) -> tuple[str, str]:
    """The folder that the layout starts at, and its own name."""
    top = tree.resolve(address.path)
    if top and not tree.below(top):
        raise StudioError(f"{address.location} has no folder {address.path}.")
    if not top and address.kind is SourceKind.FOLDER:
        return "", own_name(Path(address.target))
    if not top and address.kind is SourceKind.ARCHIVE:
        # An archive of a repository wraps it in one folder.
        firsts = {name.partition("/")[0] for name in tree.members}
        if len(firsts) == 1 and firsts.isdisjoint(tree.members):
            top = firsts.pop()
    return top, posixpath.basename(top)


def _misspelling_hint(names: Iterable[str]) -> str:
    for name in names:
        if is_skill_file(posixpath.basename(name)):
            return f" {name} would count if it were named exactly so."
    return ""
