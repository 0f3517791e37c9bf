"""How an agent's installed client puts a prompt to its model, and what comes back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from http import HTTPStatus
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import Client

_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN)
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_WHOLE = ("end_turn", "stop_sequence")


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


def failure_for(status: int, said: str, wait: float | None = None) -> Failure:
    detail = f"(HTTP {status}). {said}".strip()
    if status in _REFUSED:
        return Failure(f"The key or the account was refused {detail}", ends_run=True)
    if status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Failure(f"The server could not answer {detail}", may_retry=True, wait=wait)
    return Failure(f"The request was refused {detail}", ends_run=status == HTTPStatus.NOT_FOUND)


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
    def start(self, catalog: Catalog, scratch: Path, listed: Listed) -> Start:
        """The client's flags and variables.

        It may write to `scratch`, which only the user reads.
        """

    @abstractmethod
    def message(self, prompt: str, listing: str = "") -> str:
        """The client's input, with the listing if that is ours."""

    @abstractmethod
    def first_reply(self, lines: Iterable[bytes], *, is_plain: bool) -> Reply | None:
        """The first reply, past which nothing is read; `None` if there is none."""


def chooser_of(client: Client | None) -> Chooser | None:
    """A client's `CHOOSER`, if it has one."""
    if client is None or not client.has_chooser:
        return None
    chooser: Chooser = import_module(f"{client.module}_live").CHOOSER
    return chooser
