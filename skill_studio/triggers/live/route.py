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
_SHORTEST_SECRET = 6

Ask = Callable[[str, ProgressTracker], Reply]
"""Makes one request, with no retry. Several threads call it at once."""


class ModelRoute(ABC):
    """A way to reach a model. Making one sends nothing and starts nothing."""

    title: str
    """Where the prompts go, for people."""
    model: str
    is_model_certain = True
    identity: Sequence[str]
    """All that an answer depends on, but for the prompt."""
    prefix_tokens: int
    """An estimate of what every request holds beside its prompt."""
    notes: Sequence[str] = ()
    """What the user should know before agreeing."""
    secrets: Sequence[str] = ()

    @contextmanager
    def opened(self, *, is_plain: bool = False) -> Iterator[Ask]:
        """The function that asks, for the length of a run: for a choice, or plainly for text."""
        with self._connected(is_plain) as ask:
            yield lambda prompt, tracker: self._without_secrets(ask(prompt, tracker))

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
    """The model that the user or the agent's settings name; empty if neither does."""
    predicted = catalog.rules.lister.model(catalog.survey)
    return predicted.name if predicted else catalog.world.model or ""
