from skill_studio.core.header import FENCE, Frontmatter

__all__ = ["FENCE", "Frontmatter"]
