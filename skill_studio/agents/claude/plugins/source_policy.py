"""The managed lists of the marketplaces that are allowed, and of those that are blocked."""

import os
import re
from collections.abc import Mapping
from typing import Any

from skill_studio.agents.claude.settings import managed_only
from skill_studio.core.cause import Cause, Reason
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

Source = Mapping[str, Any]
"""Where a marketplace comes from, as the client writes it. `source` is its kind."""

LOCAL_KINDS = ("directory", "file")
_ALLOWED = "strictKnownMarketplaces"
_BLOCKED = "blockedMarketplaces"
_ADDRESS = re.compile(
    r"(?:(?P<scheme>[A-Za-z+]+)://)?(?:[^@/]*@)?(?P<host>[^:/]*)(?P<port>:[0-9]+(?=/|$))?"
    r"[:/]?(?P<path>.*)",
    re.DOTALL,
)
_GITHUB = "github.com"


class SourcePolicy:
    def __init__(self, world: World, settings: Settings) -> None:
        managed = managed_only(world, settings)
        self._world = world
        self._allow_lists = list(managed.each(_ALLOWED))
        self._block_lists = list(managed.each(_BLOCKED))

    def refusal(self, subject: str, source: Source) -> Reason | None:
        """Why the policy keeps out what comes from `source`. An empty one cannot be checked."""
        for entries, path in self._block_lists:
            for entry in map(as_dict, as_list(entries)):
                if not source or self._blocks(entry, source):
                    text = f"Managed settings block {subject}, in {_BLOCKED}."
                    return Reason(Cause.POLICY, text, path, _BLOCKED)
        allowed = (entry for entries, _ in self._allow_lists for entry in as_list(entries))
        if not self._allow_lists or any(_allows(as_dict(entry), source) for entry in allowed):
            return None
        text = f"Managed settings allow only the sources in {_ALLOWED}, and not {subject}."
        return Reason(Cause.POLICY, text, self._allow_lists[-1].path, _ALLOWED)

    def _blocks(self, entry: Source, source: Source) -> bool:
        """Whether a blocked entry matches the source.

        Unlike an allowed source, a blocked one is known by other spellings too.
        """
        kind = entry.get("source")
        if kind in LOCAL_KINDS:
            paths = {self._folded(as_text(each.get("path"))) for each in (entry, source)}
            return kind == source.get("source") and len(paths) == 1
        if kind not in ("github", "git", "url"):
            return _allows(entry, source)
        if any(entry.get(key) not in (None, source.get(key)) for key in ("ref", "path")):
            return False
        if repository := github_repository(entry):
            return _covers(repository, github_repository(source))
        ours, theirs = _address(entry), _address(source)
        if source.get("source") != "git":
            return kind == source.get("source") and ours == theirs
        ours, theirs = ours.rstrip("/"), theirs.rstrip("/")
        if kind == "url":
            return ours.removesuffix(".git") == theirs.removesuffix(".git")
        return ours == theirs

    def _folded(self, path: str) -> str:
        full = self._world.path(path) if path.startswith("~") else path
        return os.path.normpath(full).casefold()


def _allows(entry: Source, source: Source) -> bool:
    kind = entry.get("source")
    if kind == "hostPattern":
        return _finds(entry[kind], _host(source))
    if kind == "pathPattern":
        path = as_text(source.get("path")) if source.get("source") in LOCAL_KINDS else ""
        return _finds(entry[kind], path)
    if kind != source.get("source"):
        return False
    if any(entry.get(key) != source.get(key) for key in ("ref", "path", "package", "name")):
        return False
    if kind == "github":
        wanted, given = as_text(entry.get("repo")), as_text(source.get("repo"))
        return _covers(wanted, given) or wanted.lower() == given.lower()
    return _address(entry) == _address(source) and entry.get("plugins") == source.get("plugins")


def _covers(wanted: str, repository: str) -> bool:
    """Whether a pattern names the repository. `owner/*` stands for each one of that owner."""
    return wanted in (repository, repository.partition("/")[0] + "/*")


def _finds(pattern: str, text: str) -> bool:
    """Whether the pattern is found in the text.

    `pattern` is JavaScript's, which names a group otherwise, and has no nested sets.
    """
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern).replace("[[", r"[\[")
    try:
        return bool(text and re.search(pattern, text))
    except (re.error, OverflowError, RecursionError):
        return False


def _parts(source: Source) -> re.Match[str]:
    parts = _ADDRESS.fullmatch(as_text(source.get("url")))
    assert parts
    return parts


def _host(source: Source) -> str:
    return _GITHUB if source.get("source") == "github" else _parts(source)["host"].lower()


def _address(source: Source) -> str:
    """Its URL without a user or a password, and in lower case as far as case does not count."""
    parts = _parts(source)
    site = f"{parts['scheme'] or ''}://{parts['host']}{parts['port'] or ''}"
    return f"{site.lower()}/{parts['path']}"


def github_repository(source: Source) -> str:
    """The source's `owner/name` on GitHub, in lower case; empty for any other host."""
    if _host(source) != _GITHUB:
        return ""
    path = as_text(source.get("repo")) or _parts(source)["path"]
    return path.lower().strip("/").removesuffix(".git")
