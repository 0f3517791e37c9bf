"""Sources to install from: real git repositories and archives on the scratch machine."""

import os
import subprocess
import zipfile

from tests.machine import skill_text

SKILL = skill_text()


class Upstream:
    def __init__(self, machine, name="upstream"):
        self.machine, self.name, self.path = machine, name, machine.root / name
        self.path.mkdir()
        self.git("init", "-q", "-b", "main")

    @property
    def url(self):
        return self.path.as_uri()

    def git(self, *words, given=""):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words]
        done = subprocess.run(
            command, input=given, cwd=self.path, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def commit(self, files):
        """`None` deletes a file. Returns the commit."""
        for name, content in files.items():
            if content is None:
                self.git("rm", "-q", name)
            else:
                self.machine.write(f"{self.name}/{name}", content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")


def archive(path, members):
    """A member's name may be a `ZipInfo`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def member(name, mode):
    info = zipfile.ZipInfo(name)
    info.external_attr = mode << 16
    return info


def contents(machine):
    """Every entry of the home and the project with its mode, less the journal."""
    state, found = machine.world.state_dir, {}
    for path in (*machine.home.rglob("*"), *machine.cwd.rglob("*")):
        if not path.is_relative_to(machine.home / ".local") or path.parent == state / "installs":
            held = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[path] = held, path.lstat().st_mode
    return found
