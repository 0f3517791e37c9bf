from skill_studio.services.preferences import remember_theme

__all__ = ["remember_theme"]
