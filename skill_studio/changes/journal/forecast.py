"""What the disk will hold once the steps planned so far are made. Nothing on it is touched."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.plan import Holdings
from skill_studio.sources.junctions import own_mode, read_link

_MOST_LINKS = 40


class _Node:
    """A file, link or folder. With no `origin` on disk it is only planned."""

    def __init__(self, origin: Path | None, mode: int = stat.S_IFDIR) -> None:
        self.origin = origin
        self.mode = mode
        self.data: bytes | None = None
        """What is planned to be written to it."""
        self.children: dict[str, _Node | None] = {}
        """Those that were looked at, have come, or have left."""
        self._spellings: dict[str, str] = {}

    @property
    def link(self) -> Path | None:
        if self.origin is None or not stat.S_ISLNK(self.mode):
            return None
        if os.path.islink(self.origin):
            return Path(read_link(self.origin))
        # A junction may name a volume, which only the system can turn into a path.
        return Path(os.path.realpath(self.origin))

    def key(self, name: str) -> str:
        """The name, or the spelling already met if this disk takes both for one."""
        if name in self.children or self.origin is None:
            return name
        path = self.origin / name
        if not os.path.lexists(path):
            return name
        twin = self._spellings.setdefault(disk.folded(Path(name)), name)
        if twin != name and os.path.samestat(os.lstat(self.origin / twin), os.lstat(path)):
            return twin
        self.children[name] = _Node(path, own_mode(path))
        return name

    def child(self, name: str) -> "_Node | None":
        return self.children.get(self.key(name))

    def listing(self) -> list[tuple[str, "_Node"]]:
        if not stat.S_ISDIR(self.mode):
            return []
        on_disk = os.listdir(self.origin) if self.origin else []
        names = {self.key(name): name for name in on_disk}
        return [(names.get(key, key), node) for key, node in self.children.items() if node]


class Forecast:
    def __init__(self) -> None:
        self._drives: dict[str, _Node] = {}

    def move(self, source: Path, target: Path | None) -> None:
        folder = self._find(source.parent)[1]
        if folder and (node := folder.child(source.name)):
            folder.children[folder.key(source.name)] = None
            if target:
                self._made(target.parent).children[target.name] = node

    def make_folder(self, path: Path) -> None:
        self._made(path)

    def prune(self, path: Path) -> None:
        """Note that the folder goes, if nothing will be left in it."""
        node = self._node(path)
        if node and stat.S_ISDIR(node.mode) and not node.listing():
            self.move(path, None)

    def write(self, path: Path, data: bytes) -> None:
        real, node = self._find(path)
        if node is None:
            node = self._made(real.parent).children[real.name] = _Node(None, stat.S_IFREG)
        node.data = data

    def exists(self, path: Path) -> bool:
        return self._node(path) is not None

    def origin(self, path: Path) -> Path | None:
        """Where the thing that will be at `path` is now; `None` when it is nowhere yet."""
        node = self._node(path)
        return node.origin if node else None

    def real(self, path: Path) -> Path:
        """The path with its links followed."""
        return self._find(path)[0]

    def read(self, path: Path) -> bytes | None:
        """What the file will hold, through links; `None` when there will be none."""
        node = self._find(path)[1]
        if node and node.data is None and node.origin:
            return disk.current_bytes(node.origin)
        return node.data if node else None

    def entries(self, top: Path) -> dict[str, int]:
        """The mode of `top` and of all below it, by the names that `disk.entries` gives."""
        return {name: node.mode for name, node in self._walk(top)}

    def holdings(self, path: Path) -> Holdings:
        """What to show of it. Of a folder that cannot be read, that is nothing."""
        try:
            node = self._node(path)
            if node and node.link:
                return Holdings(link=str(node.link))
            entries = self.entries(path).items()
        except OSError:
            return Holdings()
        return Holdings(tuple(name for name, mode in entries if name and not stat.S_ISDIR(mode)))

    def fingerprint(self, path: Path) -> str:
        """What `disk.fingerprint` will give."""
        inventory = {}
        for name, node in self._walk(path):
            if node.data is not None:
                inventory[name] = disk.digest(node.data)
            else:
                inventory[name] = disk.content_key(node.origin or path, node.mode)
        return disk.inventory_digest(inventory) if inventory else ""

    def _walk(self, top: Path) -> Iterator[tuple[str, _Node]]:
        first = self._node(top)
        pending = [("", first)] if first else []
        while pending:
            name, node = pending.pop()
            yield name, node
            prefix = f"{name}/" if name else ""
            children = sorted(node.listing(), key=lambda child: child[0], reverse=True)
            pending += [(prefix + child_name, child) for child_name, child in children]

    def _node(self, path: Path) -> _Node | None:
        """What is at the path itself, which may be a link."""
        folder = self._find(path.parent)[1]
        return folder.child(path.name) if folder and path.name else folder

    def _made(self, path: Path) -> _Node:
        real, node = self._find(path)
        if node is None:
            node = self._made(real.parent).children[real.name] = _Node(None)
        return node

    def _find(self, path: Path) -> tuple[Path, _Node | None]:
        """Where the path leads through every link, and what is there."""
        pending = list(reversed(path.absolute().parts))
        trail: list[tuple[str, _Node | None]] = []
        links = 0
        while pending:
            name = pending.pop()
            if name.endswith(os.sep):
                trail = [(name, self._drives.setdefault(name.upper(), _Node(Path(name))))]
            elif name == "..":
                trail = trail[:-1] or trail
            else:
                folder = trail[-1][1]
                node = folder.child(name) if folder else None
                if node and links < _MOST_LINKS and (target := node.link):
                    links += 1
                    pending += reversed(target.parts)
                else:
                    trail.append((name, node))
        return Path(*(name for name, _ in trail)), trail[-1][1]
