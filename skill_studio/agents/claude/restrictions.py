"""The fields and settings that hide a loaded skill from the model, or switch it off."""

from skill_studio.agents.claude.bundled import is_hidden_from_model
from skill_studio.agents.claude.exclusions import no_listing
from skill_studio.agents.claude.names import lacks_description, unqualified
from skill_studio.agents.claude.permissions import SkillPermissions
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.survey import Survey

_LEVELS = {
    "off": (State.OFF, "switches it off"),
    "user-invocable-only": (State.USER_ONLY, "hides it from the model"),
    "name-only": (State.NAME_ONLY, "lists it without its description"),
}


class Restrictions:
    def __init__(self, survey: Survey) -> None:
        self.overrides = survey.settings.table("skillOverrides")
        self.permissions = SkillPermissions(survey.settings)
        self.no_listing = no_listing(survey.world, survey.settings)

    def applied(self, skill: Skill) -> Skill:
        """The skill under its switches.

        The strictest switch decides the state, and the others become notes.
        """
        if skill.state not in (State.ACTIVE, State.STANDBY, State.UNDISCOVERED):
            return skill
        verdicts = sorted(self._verdicts(skill), key=lambda verdict: -verdict[0].distance)
        if not verdicts:
            return skill
        strictest = verdicts[0][0]
        narrows_active = skill.state is State.ACTIVE and strictest is not State.ACTIVE
        if narrows_active or strictest is State.OFF:
            skill = skill._replace(notes=skill.reasons).because(*verdicts.pop(0))
        return skill._replace(notes=(*skill.notes, *(reason for _, reason in verdicts)))

    def _verdicts(self, skill: Skill) -> list[tuple[State, Reason]]:
        verdicts = self._overridden(skill) if self.overrides else []
        if is_hidden_from_model(skill):
            cause = "disable-model-invocation"
            if skill.tier is Tier.BUNDLED:
                cause = "The agent"
            text = f"{cause} hides it from the model, so only typing /{skill.name} runs it."
            verdicts.append(
                (State.USER_ONLY, Reason(Cause.USER_ONLY, text, key="disable-model-invocation"))
            )
        elif lacks_description(skill):
            text = "A plugin's skill is not listed unless it has a description."
            verdicts.append(
                (State.USER_ONLY, Reason(Cause.NO_DESCRIPTION, text, key="description"))
            )
        if self.no_listing:
            verdicts.append((State.USER_ONLY, self.no_listing))
        if denial := self.permissions.denial(skill):
            verdicts.append(
                (State.USER_ONLY if self.permissions.denies_all else State.ACTIVE, denial)
            )
        return verdicts

    def _overridden(self, skill: Skill) -> list[tuple[State, Reason]]:
        key = skill.name if skill.name in self.overrides else unqualified(skill)
        override = self.overrides.get(key)
        if override and override.value in _LEVELS and skill.tier is not Tier.PLUGIN:
            state, effect = _LEVELS[override.value]
            text = f'skillOverrides sets {key} to "{override.value}", which {effect}.'
            return [(state, Reason(Cause.OVERRIDDEN, text, override.path, key))]
        for name in (skill.name, skill.alias):
            if (aimed := self.overrides.get(name)) and aimed.value in _LEVELS:
                limit = f"knows it only as {skill.name}"
                if skill.tier is Tier.PLUGIN:
                    limit = "does not reach plugin skills"
                text = f'skillOverrides sets {name} to "{aimed.value}", but {limit}.'
                return [(State.ACTIVE, Reason(Cause.OVERRIDE_IGNORED, text, aimed.path, name))]
        return []
