"""For the overview, until it imports this from `present`."""

from skill_studio.present.verify import observation_style

__all__ = ["observation_style"]
