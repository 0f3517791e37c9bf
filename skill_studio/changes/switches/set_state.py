from skill_studio.services.sets import set_in_use

__all__ = ["set_in_use"]
