from skill_studio.services.trash import trash_items

__all__ = ["trash_items"]
