"""Permission rules for the Skill tool."""

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Skill
from skill_studio.core.tools import parse_rule
from skill_studio.sources.settings import Setting, Settings


class Permissions:
    def __init__(self, settings: Settings) -> None:
        self.allowed = settings.texts("permissions", "allow")
        self._denied = [
            rule
            for rule in settings.texts("permissions", "deny")
            if parse_rule(rule.value)[0] == "Skill"
        ]
        self.denies_all = any(parse_rule(rule.value)[1] is None for rule in self._denied)

    def allows(self, skill: Skill) -> bool:
        return any(_covers(rule, skill) for rule in self.allowed)

    def denial(self, skill: Skill) -> Reason | None:
        for rule in self._denied:
            if _covers(rule, skill):
                effect = (
                    "no skill is listed at all"
                    if self.denies_all
                    else "it stays listed but the model's call fails"
                )
                return Reason(
                    Cause.DENIED,
                    f"permissions.deny has {rule.value}, so {effect}.",
                    rule.path,
                    rule.value,
                )
        return None


def _covers(rule: Setting, skill: Skill) -> bool:
    tool, limit = parse_rule(rule.value)
    if tool != "Skill" or limit is None:
        return tool == "Skill"
    limit, names = limit.removeprefix("/"), skill.handles or (skill.name,)
    return (
        any(name.startswith(limit[:-2]) for name in names)
        if limit.endswith((" *", ":*"))
        else limit in names
    )
