"""Comparing a scratch machine before and after."""

import errno
import os
import stat
from pathlib import Path


def snapshot(machine):
    """Every name, mode, byte and link, except in our own state folder."""
    found = {}
    for folder, folders, files in os.walk(machine.root):
        if Path(folder) == machine.home and ".local" in folders:
            folders.remove(".local")
        for path in (Path(folder, name) for name in (*folders, *files)):
            content = (
                os.readlink(path)
                if path.is_symlink()
                else None
                if path.is_dir()
                else path.read_bytes()
            )
            found[path.relative_to(machine.root).as_posix()] = (
                stat.S_IMODE(path.lstat().st_mode),
                content,
            )
    return found


def stored(machine):
    """All that the state folder holds."""
    return b"".join(
        path.read_bytes() for path in machine.world.state_dir.rglob("*") if path.is_file()
    )


def change(machine, *words):
    result = machine.run(*words, "--yes")
    assert result.code == 0, result.err
    return result


def refusal(machine, *words):
    before, result = snapshot(machine), machine.run(*words, "--yes")
    assert (result.code, snapshot(machine)) == (1, before)
    return result.err


def split_file_systems(machine, monkeypatch, *, is_image=False):
    """Home and project lie on different disks. In a container's image, no folder can be renamed."""
    rename = os.rename

    def within_one(source, target):
        disks = {Path(path).relative_to(machine.root).parts[0] for path in (source, target)}
        if len(disks) > 1 or (is_image and Path(target).parent.suffix == ".out"):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        rename(source, target)

    monkeypatch.setattr(os, "rename", within_one)
