"""What an answer takes for granted, and what it cannot see."""

from collections.abc import Iterator

from skill_studio.core.skill import Skill
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import Doubt

OF_EVERY_SKILL = (
    "The model's own choice: it may answer without a skill, or pick another.",
    "Compaction: a long conversation is summarised, and only the start of a skill comes back.",
    "An edit or a skills folder made since the agent started, which may take a restart.",
)
_OF_FIELDS = {
    "hooks": "Its hooks: whether they fire, in a fork too, is not modelled.",
    "allowed-tools": (
        "Which tools the model uses: allowed-tools approves some beforehand, and removes none."
    ),
}


def of_fields(catalog: Catalog, skill: Skill) -> tuple[str, ...]:
    """For the fields of this skill whose effect shows only while it runs."""
    in_effect = catalog.rules.about.fields & skill.header.frontmatter.values.keys()
    return tuple(text for key, text in _OF_FIELDS.items() if key in in_effect)


def assumptions(catalog: Catalog, skill: Skill) -> Iterator[Finding]:
    """What the prediction for this skill takes for granted."""
    for doubt in catalog.survey.doubts:
        if doubt.skill_id == skill.id:
            yield as_hint(doubt, doubt.text)


def as_hint(doubt: Doubt, message: str) -> Finding:
    """A doubt is only a hint, because nothing is known to be wrong."""
    found = finding_of(doubt.cause, message)
    return found._replace(
        severity=Severity.HINT,
        effect="The files cannot tell whether it loads.",
        advice=doubt.advice or found.advice,
    )
