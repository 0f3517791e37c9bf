"""How an agent's installed client puts a prompt to its model, and what comes back."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from http import HTTPStatus
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core.phrases import minute_text
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import Client
from skill_studio.sources.json_files import as_dict, as_number

_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN)
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_WHOLE = ("end_turn", "stop_sequence", "stop")
LONGEST_WAIT_SECONDS = 120
_YEAR_SECONDS = 366 * 86_400
# Anthropic's API has no code for a limit that the user set, so its words must do.
_LIMIT = re.compile(
    "usage.limit|spend(ing)?.limit|credit balance|insufficient_quota|billing_(error|hard)", re.I
)
# The Messages format counts cached tokens apart. In the chat format they are among the prompt's.
_INPUTS = (
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "prompt_tokens",
)


class ModelChoice(NamedTuple):
    """The first thing that the model did."""

    called: str
    """The skill as the model wrote it; empty if it called none."""
    model: str = ""


class ModelText(NamedTuple):
    """The whole reply to a plain request, which offers no tool and carries no listing."""

    text: str
    model: str = ""


class Failure(NamedTuple):
    text: str
    may_retry: bool = False
    ends_run: bool = False
    """Every other request would fail in the same way."""
    wait: float | None = None
    """The seconds that the server asked for."""
    is_cut_short: bool = False
    """The reply began and did not end. A client asks for the rest at once."""


Reply = ModelChoice | ModelText | Failure
BROKEN_OFF = Failure("The reply broke off.", may_retry=True, is_cut_short=True)
WRITER_ROLE = "Reply with the text that the user asks for, and nothing else."


class Usage:
    """How many tokens of a request the server says that it read."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    @property
    def read(self) -> int:
        return sum(self._counts.values())

    def note(self, figures: object) -> None:
        """Take in a reply's `usage`. A later figure outranks the first, which Ollama guesses."""
        for name in _INPUTS:
            if count := as_number(as_dict(figures).get(name)):
                self._counts[name] = int(count)

    def note_event(self, event: dict[str, Any]) -> None:
        """Take in an event of the Messages format."""
        self.note(as_dict(event.get("message")).get("usage"))
        self.note(event.get("usage"))


def failure_for(
    status: int,
    said: str,
    wait: float | None = None,
    *,
    code: str = "",
    should_retry: bool | None = None,
) -> Failure:
    """What an HTTP error means. `should_retry` is the server's own word on that, if it gave one."""
    detail = f"(HTTP {status}). {said}".strip()
    is_capped = status == HTTPStatus.TOO_MANY_REQUESTS and should_retry is False
    if is_capped or (_LIMIT.search(f"{code} {said}") and not should_retry):
        return limit_reached(said, wait)
    if should_retry is None:
        should_retry = status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    if should_retry and wait and wait > LONGEST_WAIT_SECONDS:
        return Failure(f"The server asks us to wait{_until(wait)} {detail}", ends_run=True)
    if should_retry:
        return Failure(f"The server could not answer {detail}", may_retry=True, wait=wait)
    if status in _REFUSED:
        return Failure(f"The key or the account was refused {detail}", ends_run=True)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Failure(f"The server could not answer {detail}")
    return Failure(f"The request was refused {detail}", ends_run=status == HTTPStatus.NOT_FOUND)


def limit_reached(said: str, wait: float | None) -> Failure:
    text = f"A usage or spending limit stops all requests{_until(wait)}. {said}"
    return Failure(text.strip(), ends_run=True)


def _until(wait: float | None) -> str:
    if not wait or wait > _YEAR_SECONDS:
        return ""
    hours, minutes = divmod(max(round(wait / 60), 1), 60)
    span = f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
    return f" until {minute_text(time.time() + wait)} ({span})"


def reply_without_call(stop_reason: str, model: str, text: str | None = None) -> Reply:
    """The reply of a model that called nothing, with `text` if the request was a plain one.

    It counts only if the model ended its turn.
    """
    if stop_reason not in _WHOLE:
        return Failure(f"The reply stopped before its end ({stop_reason}).", is_cut_short=True)
    if text is None:
        return ModelChoice("", model)
    return ModelText(text, model) if text.strip() else Failure("The reply holds no text.")


class Listed(Enum):
    """Whose listing of skills the client's request holds."""

    ITS_OWN = auto()
    OURS = auto()
    """The one in the message, which may describe what is not on disk."""
    NONE = auto()
    """None, and no tool: the request is a plain one."""


class Start(NamedTuple):
    words: list[str]
    env: Mapping[str, str]


class Chooser(ABC):
    """Starts the client with the user's own sign-in, so that it can do nothing but choose."""

    own_tokens: int
    """Roughly what the client adds to each request, beside the listing."""
    unseen_retries: int
    """How often it may send a refused request again without a word."""

    @abstractmethod
    def destination(self, catalog: Catalog) -> str:
        """The server that the user has set for the client; empty for its usual one."""

    @abstractmethod
    def secrets(self, catalog: Catalog) -> list[str]:
        """What must not show in a message that quotes the client."""

    @abstractmethod
    def notes(self, catalog: Catalog) -> list[str]:
        """How this start differs from the user's usual one, a sentence each."""

    @abstractmethod
    def instructions(self, catalog: Catalog) -> list[str]:
        """The texts of the user's and the project's that the client adds to each request."""

    @abstractmethod
    def start(self, catalog: Catalog, scratch: Path, listed: Listed) -> Start:
        """The client's flags and variables.

        It may write to `scratch`, which only the user reads.
        """

    @abstractmethod
    def message(self, prompt: str, listing: str = "") -> str:
        """The client's input, with the listing if that is ours."""

    @abstractmethod
    def first_reply(
        self, lines: Iterable[bytes], usage: Usage | None, *, is_plain: bool
    ) -> Reply | None:
        """The first reply; `None` if there is none. Only to fill `usage` is more read."""


def chooser_of(client: Client | None) -> Chooser | None:
    """A client's `CHOOSER`, if it has one."""
    if client is None or not client.has_chooser:
        return None
    chooser: Chooser = import_module(f"{client.module}_live").CHOOSER
    return chooser
