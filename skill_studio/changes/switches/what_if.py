from skill_studio.services.what_if import what_if

__all__ = ["what_if"]
