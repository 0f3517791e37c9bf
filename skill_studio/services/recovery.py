"""Now in `services/applying.py`."""

from skill_studio.services.applying import interrupted, recover

__all__ = ["interrupted", "recover"]
