"""What holds back a skill that loads, in the same words for every agent."""

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Skill, State

MODEL_ONLY = Reason(
    Cause.MODEL_ONLY,
    "user-invocable is not true, so only the model can call it.",
    key="user-invocable",
)


def hidden_by_field(skill: Skill) -> tuple[State, Reason] | None:
    text = (
        f"disable-model-invocation hides it from the model, so only typing /{skill.name} runs it."
    )
    reason = Reason(Cause.USER_ONLY, text, key="disable-model-invocation")
    return (State.USER_ONLY, reason) if skill.header.hidden_from_model else None


def undescribed(title: str) -> tuple[State, Reason]:
    text = f"{title} does not list a skill that has no description."
    return State.USER_ONLY, Reason(Cause.NO_DESCRIPTION, text, key="description")
