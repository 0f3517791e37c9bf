from skill_studio.core.shapes import place_of

__all__ = ["place_of"]
