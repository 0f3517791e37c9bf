"""A way to reach a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_text, scrubber
from skill_studio.core.text import cut_to_cells, one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import ModelChoice, Reply

PATIENCE_SECONDS = 120
_READ_CHARACTERS = 10_000
_QUOTED_CELLS = 300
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

    @abstractmethod
    def opened(self) -> AbstractContextManager[Ask]:
        """The function that asks, for the length of a run."""

    def without_secrets(self, reply: Reply) -> Reply:
        """The reply with secrets hidden, as a server or a client may quote what it was given."""
        scrub = scrubber(self.secrets, _SHORTEST_SECRET)
        if isinstance(reply, ModelChoice):
            return ModelChoice(scrub(reply.called), scrub(reply.model) or self.model)
        text = redact_text(one_line(scrub(reply.text)[:_READ_CHARACTERS]))
        return reply._replace(text=cut_to_cells(text, _QUOTED_CELLS))


def listing_of(catalog: Catalog) -> str:
    return catalog.rules.lister.listing_text(catalog.listing)


def model_of(catalog: Catalog) -> str:
    """The model that the user or the agent's settings name; empty if neither does."""
    predicted = catalog.rules.lister.model(catalog.survey)
    return predicted.name if predicted else catalog.world.model or ""
