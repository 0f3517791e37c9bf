"""The shapes of manifests that Claude Code accepts, as observed on 2.1.358."""

import re
from collections.abc import Iterator

from skill_studio.core.shapes import (
    Keys,
    Misfit,
    Shape,
    anything,
    filled_text,
    list_of,
    matching,
    misfit,
    object_or,
    one_or_list,
    record,
    switch,
    table_of,
    text,
)
from skill_studio.sources.json_files import as_dict, as_text

_ID = r"[A-Za-z0-9][A-Za-z0-9._-]*"
_RESERVED_PLUGIN = re.compile(
    r"^(?:claude|anthropics?)(?:-|$)|^cc-plugin-"
    r"|(?:^|-)(?:official-(?:claude|anthropic)|(?:claude|anthropic)-official)(?:-|$)"
)
_RESERVED_MARKETPLACE = re.compile(
    r"^(?:inline|builtin|skills-dir|synced)$|^(?:claude|anthropic)-(?:plugins|marketplace)"
    r"|official-(?:claude|anthropic)|(?:claude|anthropic)-official"
)
# These pass, though they look reserved, and so do the plugins that they list.
ANTHROPICS_MARKETPLACES = frozenset(
    {"claude-plugins-official", "claude-code-plugins", "anthropic-marketplace"}
)

# A marketplace of such a name loads only from Anthropic's own repositories.
KEPT_FOR_ANTHROPIC = ANTHROPICS_MARKETPLACES | frozenset(
    """agent-skills anthropic-agent-skills anthropic-plugins anthropic-plugin-directory
    claude-code-marketplace claude-community claude-for-financial-services claude-for-legal
    claude-plugin-directory claude-plugins-community claude-tag-plugins financial-services-plugins
    first-party-plugins healthcare knowledge-work-plugins life-sciences""".split()  # noqa: SIM905
)
_BARE_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")

_ANY_OBJECT = table_of(anything)
_ID_PART = matching(_ID, 'ASCII letters, digits, ".", "_" and "-", from a letter or digit on')
_PATH = matching(r"\./.*", 'a path that starts with "./"')
_JSON_PATH = matching(r"\./.*\.json", 'the path of a .json file, starting with "./"')
_PERSON = record({"name": filled_text, "email": text, "url": text}, ("name",))
_OPTION_TYPES = "string, number, boolean, directory or file"
_OPTION_EXTRAS = ("required", "default", "sensitive", "multiple", "min", "max", "options")
_OPTION = record(
    {
        "type": matching("string|number|boolean|directory|file", _OPTION_TYPES),
        "title": text,
        "description": text,
        **dict.fromkeys(_OPTION_EXTRAS, anything),
    },
    ("type", "title", "description"),
    is_closed=True,
)
_LOCAL_SERVER = record(
    {"command": filled_text, "args": list_of(text), "env": table_of(text)}, ("command",)
)
_REMOTE_SERVER = record({"url": text}, ("url",))
_LANGUAGE_SERVER = record({"command": text}, ("command", "extensionToLanguage"))
_SERVER_FILE = matching(
    r"\./.*\.json|.*\.(?:mcpb|dxt)", 'the path of a .json file, starting with "./"'
)
_DEPENDENCY = object_or(
    record({"name": text}, ("name",)), matching(r"\S+", "a plugin's name, without spaces")
)
_SOURCE_NEEDS = {
    "github": ("repo",),
    "url": ("url",),
    "git-subdir": ("url", "path"),
    "npm": ("package",),
    "archive": ("url",),
    "command": ("command",),
}
REMOTE_KINDS = tuple(_SOURCE_NEEDS)
_SOURCE_FIELDS: dict[str, Shape] = {
    "source": matching("|".join(_SOURCE_NEEDS), f"one of {', '.join(_SOURCE_NEEDS)}"),
    "sha": matching("[0-9a-f]{40}", "a whole commit id, of 40 lower-case digits"),
    **dict.fromkeys(("repo", "url", "path", "package", "ref"), text),
}


def _server(value: object, keys: Keys) -> Iterator[Misfit]:
    kind = as_dict(value).get("type", "stdio")
    if kind == "stdio":
        yield from _LOCAL_SERVER(value, keys)
    elif kind in ("http", "sse", "ws"):
        yield from _REMOTE_SERVER(value, keys)


def _command(value: object, keys: Keys) -> Iterator[Misfit]:
    if len(as_dict(value).keys() & {"source", "content"}) != 1:
        yield misfit(value, keys, "an object with either source or content")


def remote_source(value: object, keys: Keys) -> Iterator[Misfit]:
    needs = _SOURCE_NEEDS.get(as_text(as_dict(value).get("source")), ())
    return record(_SOURCE_FIELDS, ("source", *needs))(value, keys)


def source_path(source: str, plugin_root: str) -> str:
    """An entry's source as a path from its marketplace's folder; empty if it is none."""
    if source == "." or source.startswith("./"):
        return source
    if plugin_root and _BARE_NAME.fullmatch(source):
        return f"{plugin_root.rstrip('/')}/{source}"
    return ""


def climbs_out(path: str) -> bool:
    return ".." in path.split("/") or path.startswith("/")


def _hyphenated(name: object) -> str:
    return re.sub(r"[._]", "-", as_text(name).lower())


def is_reserved_plugin(name: object) -> bool:
    return bool(_RESERVED_PLUGIN.search(_hyphenated(name)))


def _marketplace_name(value: object, keys: Keys) -> Iterator[Misfit]:
    yield from _ID_PART(value, keys)
    name = _hyphenated(value)
    is_anthropics = name in ANTHROPICS_MARKETPLACES or name == "anthropic-tools-official"
    if _RESERVED_MARKETPLACE.search(name) and not is_anthropics:
        yield Misfit(keys, f'is "{value}", which is reserved', "Choose another name.")


_SHARED: dict[str, Shape] = {
    **dict.fromkeys(("$schema", "displayName", "version", "description"), text),
    **dict.fromkeys(("repository", "license"), text),
    **dict.fromkeys(("outputStyles", "themes", "workflows"), one_or_list(_PATH)),
    "author": _PERSON,
    "homepage": matching(r"\s*[A-Za-z][A-Za-z0-9+.-]*:.+", "a whole URL"),
    "keywords": list_of(text),
    "defaultEnabled": switch,
    "dependencies": list_of(_DEPENDENCY),
    "channels": list_of(_ANY_OBJECT),
    "settings": _ANY_OBJECT,
    "userConfig": table_of(_OPTION, matching(r"[A-Za-z_]\w*", "letters, digits and _")),
    "skills": one_or_list(matching(r"\.|\./.*", 'a path that starts with "./"')),
    "commands": object_or(table_of(_command), one_or_list(_PATH)),
    "agents": one_or_list(matching(r"\./.*\.md", 'the path of a .md file, starting with "./"')),
    "hooks": one_or_list(object_or(anything, _JSON_PATH)),
    "mcpServers": one_or_list(object_or(table_of(_server), _SERVER_FILE)),
    "lspServers": one_or_list(object_or(table_of(_LANGUAGE_SERVER), _JSON_PATH)),
}
ENTRY = record(
    {
        **_SHARED,
        "name": _ID_PART,
        "source": object_or(remote_source, text),
        "category": text,
        "tags": list_of(text),
        "strict": switch,
    },
    ("name", "source"),
)
PLUGIN = record({**_SHARED, "name": matching(r"[^ ]+", "a name without spaces")}, ("name",))
_METADATA = record(dict.fromkeys(("pluginRoot", "version", "description"), text))
MARKETPLACE = record(
    {
        **dict.fromkeys(("$schema", "version", "description"), text),
        "name": _marketplace_name,
        "owner": _PERSON,
        "plugins": list_of(ENTRY),
        "metadata": _METADATA,
        "forceRemoveDeletedPlugins": switch,
        "allowCrossMarketplaceDependenciesOn": list_of(text),
        "renames": _ANY_OBJECT,
    },
    ("name", "owner", "plugins"),
)
LOADABLE_MARKETPLACE = record(
    {
        **dict.fromkeys(("version", "description"), text),
        "name": matching(r"[^ ]+", "a name without spaces"),
        "owner": _PERSON,
        "plugins": list_of(anything),
        "metadata": _METADATA,
    },
    ("name", "owner", "plugins"),
)
"""What the client asks of a marketplace at each start. A bad entry costs only itself."""
