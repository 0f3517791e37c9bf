"""What holds back a skill that loads, in the same words for every agent."""

from pathlib import Path

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Skill, State
from skill_studio.sources.settings import Settings

Verdict = tuple[State, Reason]

MODEL_ONLY = Reason(
    Cause.MODEL_ONLY,
    "user-invocable is not true, so only the model can call it.",
    key="user-invocable",
)
HIDING_FIELD = "disable-model-invocation"


def hidden_by_field(skill: Skill) -> Verdict | None:
    if not skill.header.hidden_from_model:
        return None
    text = f"{HIDING_FIELD} hides it from the model, so only typing /{skill.name} runs it."
    return State.USER_ONLY, Reason(Cause.USER_ONLY, text, key=HIDING_FIELD)


def undescribed(title: str) -> Verdict:
    text = f"{title} does not list a skill that has no description."
    return State.USER_ONLY, Reason(Cause.NO_DESCRIPTION, text, key="description")


def overridden(text: str, file: Path | None, key: str) -> Verdict:
    return State.OFF, Reason(Cause.OVERRIDDEN, text, file, key)


def off_if_false(settings: Settings, keys: tuple[str, ...], what: str) -> Verdict | None:
    setting = settings.get(*keys)
    if setting is None or setting.value is not False:
        return None
    key = ".".join(keys)
    return overridden(f"{key} is false, which switches {what} off.", setting.path, key)
