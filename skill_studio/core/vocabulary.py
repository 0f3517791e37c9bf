"""The names that an agent knows, which a skill's fields may use."""

from typing import NamedTuple


class Vocabulary(NamedTuple):
    tools: frozenset[str]
    hook_events: frozenset[str]
    sub_agents: frozenset[str]
    """Those that are built in."""
    models: frozenset[str]
    """The aliases, as opposed to full names."""
