"""Browse, write and debug agent skills. `__all__` is the public API; see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skill_studio.agents.registry import load_catalog
    from skill_studio.core.errors import StudioError
    from skill_studio.engine.conversation import Conversation
    from skill_studio.sources.world import World

__version__ = "0.2.0"
__all__ = ["Conversation", "StudioError", "World", "load_catalog"]

_MODULES = {
    "Conversation": "engine.conversation",
    "StudioError": "core.errors",
    "World": "sources.world",
    "load_catalog": "agents.registry",
}


def __getattr__(name: str) -> object:
    # Lazy, so that a command pays only for what it uses.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
