"""The `skills` installer's hash of a folder."""

import hashlib
import os
from collections.abc import Mapping

from skill_studio.core.collation import sort_key

UNHASHED_FOLDERS = frozenset({".git", "node_modules"})


def is_hashed(name: str) -> bool:
    return UNHASHED_FOLDERS.isdisjoint(name.split("/")[:-1])


def folder_hash(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of each path and then its bytes, in the order of JavaScript's `localeCompare`."""
    digest = hashlib.sha256()
    for name in sorted(filter(is_hashed, files), key=sort_key):
        digest.update(os.fsencode(name))
        digest.update(files[name])
    return digest.hexdigest()


def with_lf(data: bytes) -> bytes:
    """The text with LF line endings, as git stores it. Git leaves binary files alone."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def with_crlf(data: bytes) -> bytes:
    return data if b"\0" in data else with_lf(data).replace(b"\n", b"\r\n")


def lf_hash(files: Mapping[str, bytes]) -> str:
    return folder_hash({name: with_lf(data) for name, data in files.items()})


def has_hash(files: Mapping[str, bytes], wanted: str) -> bool:
    """Whether the files have this hash, whichever line endings the hashed checkout had."""
    if wanted == folder_hash(files) or wanted == lf_hash(files):
        return True
    return wanted == folder_hash({name: with_crlf(data) for name, data in files.items()})
