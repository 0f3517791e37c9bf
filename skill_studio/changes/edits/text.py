from skill_studio.services.editing import save_plan

__all__ = ["save_plan"]
