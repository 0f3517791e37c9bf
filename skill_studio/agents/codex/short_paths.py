"""Codex lists each skills folder once, as `r0`, `r1` and so on, and the files from there."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from skill_studio.agents.codex.config import own_folder
from skill_studio.agents.codex.plugins import cache_folder
from skill_studio.core.skill import Root, Skill, Tier
from skill_studio.sources.world import World

# Line breaks included. Measured by where descriptions are cut as the lines grow by a byte.
_FREE_BYTES = 142
_ORDER = (Tier.USER, Tier.BUNDLED, Tier.MANAGED, Tier.PLUGIN, Tier.PROJECT)


class ShortPaths:
    def __init__(self, world: World, listed: Sequence[Skill]) -> None:
        self._world = world
        self._plugin_sizes = Counter(skill.root.plugin_id for skill in listed)
        roots = {skill.root for skill in listed if skill.root.path}
        self._folders = {root: self._folder(root) for root in sorted(roots, key=self._place)}
        distinct = dict.fromkeys(self._folders.values())
        self._aliases = {folder: f"r{at}" for at, folder in enumerate(distinct)}

    @property
    def lines(self) -> list[str]:
        return [f"- `{alias}` = `{folder}`" for folder, alias in self._aliases.items()]

    @property
    def charged_bytes(self) -> int:
        size = sum(len(line.encode("utf-8", "replace")) + 1 for line in self.lines)
        return max(size - _FREE_BYTES, 0)

    def of(self, skill: Skill) -> str:
        path = _slashed(skill.path or skill.real_path)
        folder = self._folders.get(skill.root)
        if folder and path.startswith(f"{folder}/"):
            return self._aliases[folder] + path.removeprefix(folder)
        return path

    def _folder(self, root: Root) -> str:
        if root.plugin_id and self._plugin_sizes[root.plugin_id] == 1:
            marketplace = root.plugin_id.rpartition("@")[2]
            return _slashed(cache_folder(self._world) / marketplace)
        return _slashed(root.path or "")

    def _place(self, root: Root) -> tuple[int, bool, str]:
        is_shared = root.path != own_folder(self._world) / "skills"
        return _ORDER.index(root.tier), is_shared, str(root.path)


def _slashed(path: Path | str) -> str:
    return str(path).replace(os.sep, "/")
