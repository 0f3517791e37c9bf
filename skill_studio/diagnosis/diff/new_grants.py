"""The tools, hooks, snippets and servers that a change adds."""

from collections.abc import Iterator
from typing import NamedTuple

from skill_studio.core.header import Document
from skill_studio.core.hooks import hook_actions
from skill_studio.diagnosis.review.redactor import quoted_words
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.past import Past


class Grant(NamedTuple):
    kind: str
    """`tool`, `hook`, `snippet` or `server`."""
    text: str


def added_grants(catalog: Catalog, old: Document | None, new: Document) -> tuple[Grant, ...]:
    known = set(_grants(catalog, old)) if old is not None else set()
    grants = dict.fromkeys(_grants(catalog, new))
    added = [grant for grant in grants if grant not in known]
    # As a review quotes them: the result may be posted, and a command may hold a secret.
    return tuple(Grant(grant.kind, quoted_words(grant.text)) for grant in added)


def _grants(catalog: Catalog, document: Document) -> Iterator[Grant]:
    header = document.header
    for tool in header.allowed_tools:
        yield Grant("tool", tool)
    for event, action in hook_actions(header.frontmatter.values.get("hooks")):
        yield Grant("hook", f"{event}: {action}")
    for snippet in catalog.rules.runner.snippets(document.body):
        yield Grant("snippet", snippet.command)


def added_plugin_grants(past: Past, now: Catalog) -> Iterator[tuple[str, Grant]]:
    """Each new hook and server, with its plugin's id.

    Hooks in a changed folder count as new. Only their names are given, since a command may hold a
    secret.
    """
    market = now.rules.market
    if market is None:
        return
    olds = {plugin.id: plugin for plugin in past.catalog.survey.plugins if not plugin.reason}
    for plugin in now.survey.plugins:
        old = olds.get(plugin.id)
        if plugin.reason or (old and not past.differs_at(str(plugin.folder))):
            continue
        known = market.parts(old) if old else {}
        parts = market.parts(plugin)
        has_new_hooks = past.differs_at(str(plugin.folder / "hooks"))
        for event in parts["hooks"]:
            if has_new_hooks or event not in known.get("hooks", ()):
                yield plugin.id, Grant("hook", event)
        for server in parts["servers"]:
            if server not in known.get("servers", ()):
                yield plugin.id, Grant("server", server)
