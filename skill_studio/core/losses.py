"""The words for skills that the model is not told all of."""

from collections import Counter
from collections.abc import Iterable

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, State

_NAME_ONLY = "name only"
_CUT_SHORT = "cut short"
_LEFT_OUT = "left out"


def loss_word(skill: Skill) -> str:
    """Whether it is name only, cut short or left out; empty if it is none of them."""
    if skill.state is State.NAME_ONLY:
        return _NAME_ONLY
    if skill.cause is not Cause.OVER_BUDGET:
        return ""
    return _CUT_SHORT if skill.state is State.ACTIVE else _LEFT_OUT


def losses_text(skills: Iterable[Skill]) -> str:
    """As in "68 by name only (2 by a setting), 3 cut short"; empty if there is no loss."""
    losers = list(filter(loss_word, skills))
    counts = Counter(map(loss_word, losers))
    clauses = []
    if bare := counts[_NAME_ONLY]:
        chosen = sum(skill.cause is not Cause.OVER_BUDGET for skill in losers)
        aside = f" ({chosen:,} by a setting)" if 0 < chosen < bare else ""
        clauses.append(f"{bare:,} by {_NAME_ONLY}{aside}")
    clauses += [f"{counts[word]:,} {word}" for word in (_CUT_SHORT, _LEFT_OUT) if counts[word]]
    return ", ".join(clauses)
