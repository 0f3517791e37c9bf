"""Reaching a model at an address that the user names, with the listing as we would send it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from skill_studio.core.errors import UsageError
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_url
from skill_studio.core.text import estimate_tokens
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import BROKEN_OFF, WRITER_ROLE, Failure, Reply
from skill_studio.triggers.live import addresses, route
from skill_studio.triggers.live.cuts import cut_failure

if TYPE_CHECKING:
    from skill_studio.triggers.live.streams import ApiConnection

_ROLE = (
    "You are a coding agent. When a listed skill fits the user's request, load it with the "
    "{tool} tool before anything else. When none fits, say so in one sentence and stop."
)
# Room for a model that thinks before it chooses.
_MAX_TOKENS = 4_096
# Both formats need a name, which a server with one model ignores.
_ANY_MODEL = "default"


class Endpoint(route.ModelRoute):
    def __init__(
        self,
        catalog: Catalog,
        url: str,
        key_variable: str | None,
        env: Mapping[str, str],
        model: str = "",
    ) -> None:
        self._url = addresses.checked(url)
        self._key = _key(key_variable, env)
        self._is_chat = self._url.endswith(addresses.CHAT_PATH)
        self._is_local = addresses.is_local(self._url)
        if find_spec("openai" if self._is_chat else "anthropic") is None:
            raise UsageError("An endpoint needs the extra. In your clone: pip install '.[live]'")
        # A mark such as [1m] is the client's own, and no part of the model's name.
        self.model = self._asked_for = (model or route.model_of(catalog)).partition("[")[0]
        if self._is_local and not model:
            self._leave_model_to_server(catalog)
        if not self.model:
            raise UsageError(f"{catalog.rules.title} has no model that we know. Name a --model.")
        self._tool = catalog.rules.runner.tool
        self._listing = route.listing_of(catalog)
        self._shared = _shared_request(catalog, self._asked_for)
        shared = json.dumps(self._shared, ensure_ascii=False)
        self.title = redact_url(self._url)
        self.identity = (self._url, shared)
        self.prefix_tokens = estimate_tokens(shared)
        if self._key:
            self.secrets = [self._key]
        if self._key and self._url.startswith("http:") and not addresses.is_loopback(self._url):
            self.notes = ["The address is plain http, so the key travels unencrypted."]

    def _leave_model_to_server(self, catalog: Catalog) -> None:
        """Assume no model for a local server. One that takes a key may be a gateway to it."""
        predicted = catalog.rules.lister.model(catalog.survey)
        is_assumed = not self.model or bool(predicted and predicted.default_name and not self._key)
        is_hosted = route.is_only_hosted(catalog, self.model)
        if is_assumed and (is_hosted or not self.model):
            self._asked_for = _ANY_MODEL
        if is_assumed or is_hosted:
            self.model = route.SERVERS_OWN

    @contextmanager
    def _connected(self, is_plain: bool) -> Iterator[route.Ask]:
        # An SDK takes a second to import, which a run from saved answers need not pay.
        from skill_studio.triggers.live import streams

        def ask(prompt: str, tracker: ProgressTracker) -> Reply:
            request = self._plain_request(prompt) if is_plain else self._request(prompt)
            reading = connection.reading(None if is_plain else self._tool)
            error = streams.read(partial(connection.start, request), reading, self, tracker)
            sent = prompt if is_plain else f"{_ROLE}{self._listing}{prompt}"
            estimate = estimate_tokens(prompt) + (0 if is_plain else self.prefix_tokens)
            cut = cut_failure(reading.usage.read, sent, estimate, is_local=self._is_local)
            if reply := cut or reading.reply():
                return reply
            return self._with_advice(streams.failure_of(error)) if error else BROKEN_OFF

        with closing(self._connection()) as connection:
            yield ask

    def _connection(self) -> "ApiConnection":
        if self._is_chat:
            from skill_studio.triggers.live.chat_api import ChatConnection

            return ChatConnection(self._url, self._key)
        from skill_studio.triggers.live.messages_api import MessagesConnection

        return MessagesConnection(self._url, self._key)

    def _with_advice(self, failure: Failure) -> Failure:
        if self.model == route.SERVERS_OWN and self._asked_for in failure.text:
            return failure._replace(text=f"Name the server's model with --model. {failure.text}")
        return failure

    def _plain_request(self, prompt: str) -> dict[str, Any]:
        return {
            "model": self._asked_for,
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
