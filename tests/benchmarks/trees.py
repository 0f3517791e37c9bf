"""Scratch machines of any size, made by repeating a folder of skills."""

import os
import re
import shutil
import subprocess
import tarfile
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple


class Tree(NamedTuple):
    root: Path
    names: list

    @property
    def project(self):
        return self.root / "project"

    @property
    def env(self):
        folders = {
            "HOME": str(self.root / "home"),
            "USERPROFILE": str(self.root / "home"),
            "SKILL_STUDIO_MANAGED_DIR": str(self.root / "managed"),
        }
        return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TERM": "xterm-256color", **folders}

    def delete_cache(self):
        shutil.rmtree(self.root / "home/.cache", ignore_errors=True)

    def write(self, name, data, tier="project"):
        folder = self.root / tier / ".claude/skills" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "SKILL.md").write_bytes(data)


def read_skills(folder):
    """The name and bytes of every SKILL.md below a folder, or in a tar archive there."""
    skills = [(path.parent.name, path.read_bytes()) for path in sorted(folder.rglob("SKILL.md"))]
    for path in sorted(folder.glob("*.tar*")):
        with tarfile.open(path) as archive:
            members = (
                each for each in archive if each.isfile() and Path(each.name).name == "SKILL.md"
            )
            skills += [
                (Path(each.name).parent.name, archive.extractfile(each).read()) for each in members
            ]
    return skills


def lay(root, skills, count):
    """A third go in the home, and the rest in the project."""
    tree, taken = Tree(root, []), set()
    for serial, (name, data) in enumerate(islice(cycle(skills), count)):
        if name in taken:
            name = f"{name}-{serial}"
            data = re.sub(
                rb"(?m)^name:.*$", lambda _, name=name: f"name: {name}".encode(), data, count=1
            )
        taken.add(name)
        tree.names.append(name)
        tree.write(name, data, "project" if serial % 3 else "home")
    subprocess.run(["git", "init", "-q", tree.project], check=True)
    return tree


def long_skill(skills, length):
    """Real bodies end to end, with a placeholder on every twentieth line."""
    lines = (text for _, data in cycle(skills) for text in data.splitlines() or [b""])
    body = (
        text if at % 20 else b"Work on $ARGUMENTS now."
        for at, text in enumerate(islice(lines, length))
    )
    return (
        b"---\ndescription: A long skill. Use when timing keys.\n---\n" + b"\n".join(body) + b"\n"
    )


def add_folders(tree, count):
    for serial in range(count):
        (tree.project / "src" / f"{serial // 1_000}/{serial // 50}/{serial}").mkdir(parents=True)
