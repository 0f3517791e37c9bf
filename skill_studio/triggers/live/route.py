"""What the ways to reach a model have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import scrubber
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import ModelChoice, ModelText, Reply
from skill_studio.evidence.client import safe_to_quote

PATIENCE_SECONDS = 120
"""How long a request may take, counted again from the end of each other one."""
SERVERS_OWN = "the server's model"
_SHORTEST_SECRET = 6

Ask = Callable[[str, ProgressTracker], Reply]
"""Makes one request, with no retry. Several threads call it at once."""


class ModelRoute(ABC):
    """A way to reach a model. Making one sends nothing and starts nothing."""

    title: str
    """Where the prompts go, for people."""
    model: str
    """Which model answers, for people."""
    is_model_certain = True
    identity: Sequence[str]
    """All that an answer depends on, but for the prompt and the files of instructions."""
    prefix_tokens: int
    """An estimate of what every request holds beside its prompt."""
    notes: Sequence[str] = ()
    """What the user should know before agreeing."""
    secrets: Sequence[str] = ()
    unseen_retries = 0
    """How many more requests a refused one may cost, which we can neither see nor stop."""
    ended = 0
    """How many requests have ended. While this rises, the others may be in the server's queue."""

    @contextmanager
    def opened(self, *, is_plain: bool = False) -> Iterator[Ask]:
        """The function that asks, for the length of a run: for a choice, or plainly for text."""
        with self._connected(is_plain) as ask_once:

            def ask(prompt: str, tracker: ProgressTracker) -> Reply:
                reply = ask_once(prompt, tracker)
                self.ended += 1
                return self._without_secrets(reply)

            yield ask

    @abstractmethod
    def _connected(self, is_plain: bool) -> AbstractContextManager[Ask]:
        """The function that gives a reply as it came."""

    def _without_secrets(self, reply: Reply) -> Reply:
        """The reply with secrets hidden, as a server or a client may quote what it was given."""
        scrub = scrubber(self.secrets, _SHORTEST_SECRET)
        if isinstance(reply, ModelChoice):
            return ModelChoice(scrub(reply.called), scrub(reply.model) or self.model)
        if isinstance(reply, ModelText):
            return ModelText(scrub(reply.text), scrub(reply.model) or self.model)
        return reply._replace(text=safe_to_quote(scrub(reply.text)))


def listing_of(catalog: Catalog) -> str:
    return catalog.rules.lister.listing_text(catalog.listing)


def model_of(catalog: Catalog) -> str:
    """The model that the agent would ask; empty if its rules and the user name none."""
    predicted = catalog.rules.lister.model(catalog.survey)
    if predicted is None:
        return catalog.world.model or ""
    return predicted.default_name or predicted.name


def is_only_hosted(catalog: Catalog, model: str) -> bool:
    """Whether a local server cannot be taken to run this model, which `--model` did not name."""
    return not catalog.world.model and model.startswith(catalog.rules.about.trace_model_prefix)
