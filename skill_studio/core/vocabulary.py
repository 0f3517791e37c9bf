from skill_studio.core.fields import Vocabulary

__all__ = ["Vocabulary"]
