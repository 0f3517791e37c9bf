"""The shapes of a marketplace's source, as settings and the client's own records write it."""

from collections.abc import Iterable, Iterator

from skill_studio.agents.claude.plugins.schema import REMOTE_KINDS, remote_source
from skill_studio.agents.claude.settings_schema import URL, each_of
from skill_studio.core.shapes import (
    Keys,
    Misfit,
    Shape,
    anything,
    by_kind,
    filled_text,
    list_of,
    matching,
    one_of,
    record,
    switch,
    table_of,
    text,
)
from skill_studio.sources.json_files import as_dict, as_list

_NAME = matching(r"[^ ]+", "a name without spaces")
_CHECKOUT = {**each_of(text, "ref path"), "sparsePaths": list_of(text), "skipLfs": switch}
_HEADERS = {"headers": table_of(text), "headersHelper": text}
_LISTED_PLUGIN = record(
    {
        **_HEADERS,
        **each_of(text, "description version"),
        "name": _NAME,
        "strict": switch,
        "source": remote_source,
    },
    ("name", "source"),
)
_SOURCE_KINDS: dict[str, Shape] = {
    "url": record({**_HEADERS, "url": URL}, ("url",)),
    "github": record({**_CHECKOUT, "repo": text}, ("repo",)),
    "git": record({**_CHECKOUT, "url": text}, ("url",)),
    "npm": record({"package": _NAME, "version": text, "registry": URL}, ("package",)),
    **each_of(record({"path": text}, ("path",)), "file directory"),
    "skills-dir": anything,
    "hostPattern": record({"hostPattern": text}, ("hostPattern",)),
    "pathPattern": record({"pathPattern": text}, ("pathPattern",)),
    "settings": record(
        {
            "name": _NAME,
            "plugins": list_of(_LISTED_PLUGIN),
            "owner": record({"name": filled_text, **each_of(text, "email url")}, ("name",)),
        },
        ("name", "plugins"),
    ),
}
MARKETPLACE_SOURCE = by_kind("source", _SOURCE_KINDS)


def declared_marketplace(value: object, keys: Keys) -> Iterator[Misfit]:
    """The slips that void a settings file: unknown kinds of source. Others cost a marketplace."""
    yield from _known_kind(value, keys, _SOURCE_KINDS)
    source = as_dict(as_dict(value).get("source"))
    if source.get("source") == "settings":
        for at, plugin in enumerate(as_list(source.get("plugins"))):
            way = (*keys, "source", "plugins", at)
            yield from _known_kind(plugin, way, (*REMOTE_KINDS, "unsupported"))


def _known_kind(holder: object, keys: Keys, kinds: Iterable[str]) -> Iterator[Misfit]:
    kind = as_dict(as_dict(holder).get("source")).get("source")
    if isinstance(kind, str):
        yield from one_of(" ".join(kinds))(kind, (*keys, "source", "source"))
