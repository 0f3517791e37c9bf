import pytest

from skill_studio.changes.diff import diff_text
from skill_studio.changes.fixes import plan_fixes
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.plan import ConflictError
from skill_studio.core.cause import Cause
from skill_studio.core.fix import Edit, Fix, LinkFix, MoveFix
from skill_studio.diagnosis.finding import Finding, Severity
from tests.changes.trees import change, snapshot, stored


def finding(*steps, is_safe=True, skill_id=""):
    return Finding(
        Cause.SETTINGS_INVALID, Severity.WARNING, "", "", "", skill_id, fix=Fix(steps, is_safe)
    )


def test_overlapping_and_unsafe_fixes_wait_and_a_file_reached_twice_is_fixed_once(machine):
    file = machine.write("project/a.md", "one two three")
    link = machine.link("project/b.md", "a.md")
    first, twin = finding(Edit(file, 0, b"", b"> ")), finding(Edit(link, 0, b"", b"> "))
    second, overlapping = finding(Edit(link, 4, b"two", b"2")), finding(Edit(file, 6, b"o t", b""))
    risky = finding(Edit(file, 8, b"three", b"3"), is_safe=False)
    findings = [second, first, twin, overlapping, risky]
    fixing = plan_fixes(machine.catalog(), findings)
    assert fixing.fixed == (second, first, twin)
    assert "1 fix would overlap" in fixing.plan.notes[0]
    assert list(fixing.plan.drafts.values()) == [b"> one 2 three"]
    assert list(plan_fixes(machine.catalog(), findings, unsafe=True).plan.drafts.values()) == [
        b"> one 2 3"
    ]


def test_edits_moves_and_links_are_one_change(machine):
    file, text = (
        machine.write("project/skills/a/skill.md", "old"),
        machine.write("project/skills/b", "./a"),
    )
    before = snapshot(machine)
    findings = [
        finding(MoveFix(file, file.with_name("SKILL.md"))),
        finding(MoveFix(file.parent, machine.cwd / "elsewhere")),
        finding(Edit(file, 0, b"old", b"new")),
        finding(LinkFix.restored(text, "./a")),
    ]
    apply(plan_fixes(machine.catalog(), findings).plan, machine.world)
    assert (text / "SKILL.md").read_text() == "new"
    change(machine, "undo")
    assert snapshot(machine) == before


def test_a_stale_finding_is_a_conflict(machine):
    with pytest.raises(ConflictError):
        plan_fixes(
            machine.catalog(), [finding(Edit(machine.write("project/a.md", "new"), 0, b"old", b""))]
        )


def test_a_read_only_skill_is_not_fixed(machine):
    file = machine.skill("policy", tier="managed")
    plan = plan_fixes(
        machine.catalog(), [finding(Edit(file, 0, b"---", b""), skill_id=str(file))]
    ).plan
    assert plan.is_empty
    assert "managed folder" in plan.notes[0]


def test_mending_a_settings_file_shows_and_stores_none_of_it(machine):
    file = machine.write("project/.claude/settings.json", '{"env": {"KEY": "hush",}}')
    plan = plan_fixes(machine.catalog(), [finding(Edit(file, 16, b'"hush",', b'"hush"'))]).plan
    apply(plan, machine.world)
    assert file.read_text() == '{"env": {"KEY": "hush"}}'
    assert "hush" not in diff_text(plan, machine.world) + stored(machine).decode()
