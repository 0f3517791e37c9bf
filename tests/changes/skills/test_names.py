import pytest

from skill_studio.core.skill import Tier
from skill_studio.services.new_skill import check_name
from tests.changes.trees import refusal


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a\\b", "C:x", "CON", "nul.txt", "a b", "x.", "synced", "x" * 65]
)
def test_an_unusable_name_is_refused(machine, name):
    machine.skill("a")
    assert refusal(machine, "new", name) == refusal(machine, "rename", "a", name)


def test_a_clash_is_known_before_writing(machine):
    machine.skill("deploy", tier="user")
    catalog = machine.catalog()
    assert "already exists" in check_name(catalog, "deploy", Tier.USER).error
    assert check_name(catalog, "deploy", Tier.PROJECT) == (
        None,
        (
            "The user skill at ~/.claude/skills/deploy/SKILL.md is also named deploy, "
            "and comes first.",
        ),
    )
