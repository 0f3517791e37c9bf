"""Which skills a prompt points to, judged by what the model is really sent."""

from skill_studio.triggers.lexical.ranking import ESTIMATE, Index, Match, Ranking, Standing, match

__all__ = ["ESTIMATE", "Index", "Match", "Ranking", "Standing", "match"]
