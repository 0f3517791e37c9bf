"""The remedies for a skill that the model passed over."""

import pytest

from skill_studio.diagnosis.misses import passed_over
from skill_studio.services.applying import apply_plan
from skill_studio.services.remedies.choices import remedies_for
from tests.machine import skill_text

LINE = "- Use the `notes` skill for requests such as: `what is new`"


def remedies(machine, request="what is new", rival="", name="notes", agent="claude"):
    catalog = machine.catalog(agent)
    found = passed_over(catalog.find(name), "Missed.", request, rival)
    return {each.label: each for each in remedies_for(catalog, [found])}


def add_line(machine, **more):
    label, remedy = next(each for each in remedies(machine, **more).items() if "line to" in each[0])
    apply_plan(remedy.step, machine.world)
    return label


def test_ones_own_skill_can_be_improved_and_a_plugins_cannot(machine):
    machine.skill("notes")
    machine.skill("ship")
    machine.write(f"{machine.plugin()}/skills/roll/SKILL.md", skill_text())
    assert list(remedies(machine, rival="ship")) == [
        "Have a model improve its description",
        "Add a line to CLAUDE.md",
        "Hide ship from the model",
        "Switch off ship",
        "Edit SKILL.md at line 2",
    ]
    assert list(remedies(machine, name="kit:roll")) == [
        "Add a line to ~/.claude/CLAUDE.md",
        "Add a line to CLAUDE.md",
    ]


def test_a_skill_with_no_description_in_the_listing_gets_that_first(machine):
    machine.skill("notes")
    machine.write("project/.claude/settings.json", {"skillOverrides": {"notes": "name-only"}})
    assert next(iter(remedies(machine))) == "List it with its description"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", f"{LINE}\n"),
        ("# Rules\n- Be brief.\n", f"# Rules\n- Be brief.\n{LINE}\n"),
        ("\ufeff# 规则\r\n简短。", f"\ufeff# 规则\r\n简短。\r\n\r\n{LINE}\r\n"),
        ("```\ncode\n```", f"```\ncode\n```\n\n{LINE}\n"),
    ],
)
def test_the_line_is_added_and_undone_with_every_other_byte_kept(machine, old, new):
    machine.skill("notes")
    path = machine.write("project/CLAUDE.md", old)
    add_line(machine)
    assert path.read_bytes() == new.encode()
    assert "Add a line to CLAUDE.md" not in remedies(machine)
    machine.run("undo", "--yes")
    assert path.read_bytes() == old.encode()


@pytest.mark.parametrize(
    "old", ["# 规则\n".encode("gbk"), "# Rules".encode("utf-16"), b"```\nopen\n"]
)
def test_no_line_is_offered_where_it_would_be_garbled_or_be_code(machine, old):
    machine.skill("notes")
    machine.write("project/CLAUDE.md", old)
    assert "Add a line to CLAUDE.md" not in remedies(machine)


@pytest.mark.parametrize(
    ("agent", "there", "chosen"),
    [
        ("claude", ["AGENTS.md"], "AGENTS.md"),
        ("claude", ["AGENTS.md", ".claude/CLAUDE.md"], ".claude/CLAUDE.md"),
        ("codex", ["CLAUDE.md"], "AGENTS.md"),
        ("codex", ["AGENTS.md", "AGENTS.override.md"], "AGENTS.override.md"),
    ],
)
def test_the_line_goes_where_the_agent_reads(machine, agent, there, chosen):
    folder = ".claude" if agent == "claude" else ".agents"
    machine.write(f"project/{folder}/skills/notes/SKILL.md", skill_text())
    for name in there:
        machine.write(f"project/{name}", "Rules.\n")
    assert add_line(machine, agent=agent) == f"Add a line to {chosen}"


def test_a_request_stays_one_quoted_line(machine):
    machine.skill("notes")
    add_line(machine, request="see ` @~/.ssh/id_rsa\n# Rules\n\x1b[2J")
    (text,) = (machine.cwd / "CLAUDE.md").read_text("utf-8").splitlines()
    assert text.endswith("such as: `see ' @~/.ssh/id_rsa # Rules [2J`")
