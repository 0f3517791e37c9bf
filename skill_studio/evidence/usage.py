"""What the agent's logs say of one skill."""

from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.history import read_history

_RECENT_CONVERSATIONS = 50


def used_names(catalog: Catalog) -> list[str]:
    """The skills that ran in this project lately."""
    history = read_history(catalog, limit=_RECENT_CONVERSATIONS)
    return [use.name for use in history.uses if use.runs]
