"""`deniedMcpServers` and `allowedMcpServers`, as Claude Code documents them. Not recorded."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from skill_studio.agents.claude.settings import managed_only
from skill_studio.sources.json_files import as_dict, as_list, as_text, as_texts
from skill_studio.sources.servers import OffSwitch, Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_DENIED = "deniedMcpServers"
_ALLOWED = "allowedMcpServers"
_URL = re.compile(r"(.*?://)?(?:[^/?#]*@)?([^/?#]*)(.*)", re.DOTALL)


def policy_switch(server: Server, world: World, settings: Settings) -> OffSwitch | None:
    for entries, path in settings.each(_DENIED):
        if any(_matches(as_dict(entry), server, world.env) for entry in as_list(entries)):
            return OffSwitch(_DENIED, path)

    managed = managed_only(world, settings)
    if managed.value("allowManagedMcpServersOnly") is True:
        settings = managed
    lists = [each for each in settings.each(_ALLOWED) if isinstance(each.value, list)]
    if not lists:
        return None
    allowed = [as_dict(entry) for each in lists for entry in each.value]
    # A name is only a label, so it stops counting once an entry says what may run or be called.
    is_program = server.transport in ("stdio", "local")
    exact_key = "serverCommand" if is_program else "serverUrl"
    exact = [entry for entry in allowed if exact_key in entry]
    if any(_matches(entry, server, world.env) for entry in exact or allowed):
        return None
    return OffSwitch(_ALLOWED, lists[-1].path)


def _matches(entry: Mapping[str, object], server: Server, env: Mapping[str, str]) -> bool:
    if entry.get("serverName") == server.name:
        return True
    command = tuple(as_texts(entry.get("serverCommand")))
    wanted = replace(server, command=command, url=as_text(entry.get("serverUrl"))).expanded(env)
    given = server.expanded(env)
    if wanted.command and wanted.command == given.command:
        return True
    return bool(wanted.url and given.url) and _url_matches(wanted.url, given.url)


def _url_matches(pattern: str, url: str) -> bool:
    """Whether a URL fits a pattern.

    `*` is the only wildcard. A pattern with no path stands for every path.
    """
    wanted_site, wanted_path = _site_and_path(pattern)
    site, path = _site_and_path(url)
    if not _fits(site, wanted_site):
        return False
    return not wanted_path or _fits(path or "/", wanted_path)


def _site_and_path(url: str) -> tuple[str, str]:
    parts = _URL.fullmatch(url)
    assert parts
    scheme, host, path = parts.groups("")
    return (scheme + host.removesuffix(".")).lower(), path


def _fits(text: str, pattern: str) -> bool:
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))
