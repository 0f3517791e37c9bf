"""Links, among them junctions: Windows' unprivileged links, which Python takes for folders."""

import os
import stat

_JUNCTION_TAG = 0xA0000003
_LONG_PATH_PREFIX = "\\\\?\\"


def own_mode(path: str | os.PathLike[str]) -> int:
    """The mode of the entry itself, and not of what it leads to."""
    status = os.lstat(path)
    if getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG:
        return stat.S_IFLNK | stat.S_IMODE(status.st_mode)
    return status.st_mode


def is_link(path: str | os.PathLike[str]) -> bool:
    try:
        return stat.S_ISLNK(own_mode(path))
    except (OSError, ValueError):
        return False


def read_link(path: str | os.PathLike[str]) -> str:
    """A link's target, without Windows' prefix before a drive, so that paths can be compared."""
    text = os.readlink(path)
    plain = text.removeprefix(_LONG_PATH_PREFIX)
    return plain if plain[1:2] == ":" else text
