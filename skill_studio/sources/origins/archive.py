"""A zip or `.skill` file as a source."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import first_few
from skill_studio.sources.origins.tree import (
    LONGEST_LINK,
    Allowance,
    Member,
    MemberKind,
    Tree,
    escapes,
    is_litter,
)

_CHUNK = 1 << 20
_LARGEST_INDEX = 1_000 * limits.INSTALL_FILES
# Python inflates the other methods with no bound on the result.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 0x1
_STATES_UTF8 = 0x800
_NAMES_SHOWN = 8
_NAME_THE_ENCODING = (
    "name their encoding with --zip-encoding (Zip names in the app), "
    "such as gbk for a zip from Chinese Windows."
)
_WAY_OUT = "Unpack it, and install the folder."


class _BoundedFile(io.BufferedReader):
    """A file that refuses a huge read, which is how `zipfile` takes in millions of names."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LARGEST_INDEX:
            raise StudioError(
                f"The archive has more than the limit of {limits.INSTALL_FILES:,} files."
            )
        return super().read(size)


@contextmanager
def archive_tree(path: Path, encoding: str = "") -> Iterator[tuple[Tree, str]]:
    """The files, and a warning if neither the archive nor the user says how to read their names."""
    if not os.path.isfile(path):
        raise StudioError(f"{path} is not a file.")
    try:
        with _opened(path, encoding or "utf-8") as archive:
            warning = "" if encoding else _doubt(archive, path.name)
            yield _tree(archive, path.name), warning
    except UnicodeDecodeError as error:
        names = _names_as_bytes(path) or [_escaped(error.object)]
        raise StudioError(
            f"The names in {path.name} are in another encoding than {encoding or 'UTF-8'}: "
            f"{first_few(names, _NAMES_SHOWN)}. To read them, {_NAME_THE_ENCODING}"
        ) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        OverflowError,
        NotImplementedError,
    ) as error:
        raise StudioError(f"{path.name} is not a zip archive, or is damaged ({error}).") from None
    except OSError as error:
        raise StudioError(f"{path.name} cannot be read ({str(error.strerror).lower()}).") from None


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[zipfile.ZipFile]:
    with (
        _BoundedFile(io.FileIO(path)) as file,
        zipfile.ZipFile(file, metadata_encoding=encoding) as archive,
    ):
        yield archive


def _unstated_names(archive: zipfile.ZipFile) -> list[str]:
    names = (info.orig_filename for info in archive.infolist() if not info.flag_bits & _STATES_UTF8)
    return [name for name in names if not name.isascii() and not is_litter(name)]


def _doubt(archive: zipfile.ZipFile, title: str) -> str:
    """A warning about names whose encoding is not stated, if there are any.

    macOS writes UTF-8 without saying so, and some GBK names are valid UTF-8 too.
    """
    names = _unstated_names(archive)
    if not names:
        return ""
    return (
        f"{title} does not state the encoding of these names, which are read as UTF-8: "
        f"{first_few(names, _NAMES_SHOWN)}. If they look wrong, {_NAME_THE_ENCODING}"
    )


def _names_as_bytes(path: Path) -> list[str]:
    """The doubtful names with their bytes spelt out. Latin-1 gives each byte back as it is."""
    with suppress(OSError, ValueError, zipfile.BadZipFile), _opened(path, "latin-1") as archive:
        return [_escaped(name.encode("latin-1")) for name in _unstated_names(archive)]
    return []


def _escaped(name: bytes) -> str:
    return name.decode("ascii", "backslashreplace")


def _tree(archive: zipfile.ZipFile, title: str) -> Tree:
    allowance = Allowance(title)
    infos: dict[str, zipfile.ZipInfo] = {}
    for info in archive.infolist():
        if escapes(info.filename):
            raise StudioError(
                f'{title} is refused: its member "{info.filename}" leads out of the archive.'
            )
        # Some Windows tools separate folders with backslashes.
        spelt = info.filename.replace("\\", "/")
        name = "/".join(part for part in spelt.split("/") if part not in ("", "."))
        if not name or spelt.endswith("/") or is_litter(name):
            continue
        allowance.spend(info.file_size)
        if info.flag_bits & _ENCRYPTED or info.compress_type not in _METHODS:
            raise StudioError(
                f"{title} is encrypted, or compressed with another method than deflate. {_WAY_OUT}"
            )
        if infos.setdefault(name, info) is not info:
            raise StudioError(f"{title} is refused: it holds {name} twice.")

    def read(names: Sequence[str]) -> Iterator[bytes]:
        return (_inflated(archive, infos[name]) for name in names)

    return Tree({name: _member(archive, info) for name, info in infos.items()}, read)


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    mode = info.external_attr >> 16
    if stat.S_ISLNK(mode) and info.file_size <= LONGEST_LINK:
        return Member(MemberKind.LINK, target=_inflated(archive, info).decode("utf-8", "replace"))
    if stat.S_IFMT(mode) in (0, stat.S_IFREG):
        return Member(MemberKind.FILE, info.file_size, bool(mode & stat.S_IXUSR))
    return Member(MemberKind.SPECIAL)


def _inflated(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """A member's bytes. Read in pieces, it stops at its stated size, or fails its checksum."""
    with archive.open(info) as member:
        return b"".join(iter(lambda: member.read(_CHUNK), b""))
