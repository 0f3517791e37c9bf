"""Reaching a model at an address that the user names, with the listing as we would send it."""

import ipaddress
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from skill_studio.core.errors import UsageError
from skill_studio.core.secrets import redact_url
from skill_studio.core.text import estimate_tokens
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import WRITER_ROLE
from skill_studio.triggers.live import route

_ROLE = (
    "You are a coding agent. When a listed skill fits the user's request, load it with the "
    "{tool} tool before anything else. When none fits, say so in one sentence and stop."
)
# Room for a model that thinks before it chooses.
_MAX_TOKENS = 4_096


class Endpoint(route.ModelRoute):
    def __init__(
        self,
        catalog: Catalog,
        url: str,
        key_variable: str | None,
        env: Mapping[str, str],
        model: str = "",
    ) -> None:
        self._url = _base_url(url)
        self._key = _key(key_variable, env)
        if find_spec("anthropic") is None:
            raise UsageError("An endpoint needs the extra. In your clone: pip install '.[live]'")
        # A mark such as [1m] is the client's own, and no part of the model's name.
        self.model = (model or route.model_of(catalog)).partition("[")[0]
        if not self.model:
            raise UsageError(f"{catalog.rules.title} has no model that we know. Name a --model.")
        self._tool = catalog.rules.runner.tool
        self._shared = _shared_request(catalog, self.model)
        shared = json.dumps(self._shared, ensure_ascii=False)
        self.title = redact_url(self._url)
        self.identity = (self._url, shared)
        self.prefix_tokens = estimate_tokens(shared)
        if self._key:
            self.secrets = [self._key]
        if self._key and _is_readable_on_the_way(self._url):
            self.notes = ["The address is plain http, so the key travels unencrypted."]

    @contextmanager
    def _connected(self, is_plain: bool) -> Iterator[route.Ask]:
        # The SDK takes a second to import, which a run from saved answers need not pay.
        from skill_studio.triggers.live import messages_api

        tool = None if is_plain else self._tool
        request = self._plain_request if is_plain else self._request
        with messages_api.connected(self._url, self._key) as client:
            yield lambda prompt, tracker: messages_api.ask(client, request(prompt), tool, tracker)

    def _plain_request(self, prompt: str) -> dict[str, Any]:
        return {
            "model": self.model,
            "max_tokens": _MAX_TOKENS,
            "system": WRITER_ROLE,
            "messages": [{"role": "user", "content": prompt}],
        }

    def _request(self, prompt: str) -> dict[str, Any]:
        request = dict(self._shared)
        content = [*request.pop("reminders"), {"type": "text", "text": prompt}]
        request["messages"] = [{"role": "user", "content": content}]
        return request


def _shared_request(catalog: Catalog, model: str) -> dict[str, Any]:
    """What every request holds beside its prompt.

    The listing is its last block, and marks the end of the prefix that a server may cache.
    """
    runner = catalog.rules.runner
    text = route.listing_of(catalog)
    system: list[object] = [{"type": "text", "text": _ROLE.format(tool=runner.tool.name)}]
    reminders: list[object] = []
    cached = {"type": "text", "cache_control": {"type": "ephemeral"}}
    if runner.lists_in_system:
        system.append({**cached, "text": text})
    else:
        reminders.append({**cached, "text": f"<system-reminder>\n{text}\n</system-reminder>"})
    return {
        "model": model,
        "max_tokens": _MAX_TOKENS,
        "tools": [runner.tool.definition],
        "system": system,
        "reminders": reminders,
    }


def _base_url(url: str) -> str:
    """The address, checked. No message quotes it, since a mistaken one may hold a key."""
    malformed = UsageError("The endpoint must be an address such as https://api.anthropic.com.")
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not is_whole or not url.isprintable():
        raise malformed
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("The endpoint may hold no password or query. Give a key with --key-env.")
    path = parts.path.rstrip("/").removesuffix("/v1/messages").removesuffix("/v1")
    return f"{parts.scheme}://{parts.netloc}{path}"


def _key(variable: str | None, env: Mapping[str, str]) -> str:
    """The key in a variable. No message quotes the name, as people put the key itself there."""
    if variable is None:
        return ""
    key = env.get(variable, "").strip()
    if not key:
        raise UsageError("The key's variable is not set. Give its name, and not the key itself.")
    if not (key.isascii() and key.isprintable()):
        raise UsageError("The key's variable holds characters that no key has.")
    return key


def _is_readable_on_the_way(url: str) -> bool:
    parts = urlsplit(url)
    if parts.scheme == "https" or parts.hostname == "localhost":
        return False
    try:
        return not ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return True
