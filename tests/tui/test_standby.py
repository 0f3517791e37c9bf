"""A waiting skill shows what wakes it and what it then costs."""

import pytest

from skill_studio.present.standby import standby_lines
from skill_studio.services import standby
from skill_studio.services.standby import standby_page
from tests.machine import skill_text
from tests.tui.driving import press, screen_text, settle


def shown(catalog, name):
    page = standby_page(catalog, catalog.find(name))
    return page and [each.text for each in standby_lines(page)]


def test_patterns_files_and_entry(machine):
    machine.skill("db", "description: Migrates\npaths: ['migrations/**', '*.{sql,ddl}']")
    machine.skill("plain")
    for name in ("a.py", "b.sql", "migrations/1.py", "migrations/2.py", "migrations/3.py"):
        machine.write(f"project/{name}")
    catalog = machine.catalog()
    assert shown(catalog, "plain") is None
    assert shown(catalog, "db") == [
        "On standby  until a file is touched",
        "Matching  migrations/**, *.{sql,ddl}",
        "Such as   b.sql, migrations/1.py, migrations/2.py and 1 more",
        "Once awake  14 characters",
        "- db: Migrates",
    ]


@pytest.mark.parametrize(
    ("agent", "middle"),
    [
        ("claude", ["Such as   web/a.py, web/b.ts"]),
        ("cursor", ["Matching  *.ts", "Such as   web/b.ts"]),
    ],
)
def test_a_nested_skill_waits_for_its_paths_only_where_the_agent_does(machine, agent, middle):
    folder = "project/web/.claude" if agent == "claude" else "project/web/.cursor"
    text = skill_text("name: ui\ndescription: d\npaths: '*.ts'")
    machine.write(f"{folder}/skills/ui/SKILL.md", text)
    for name in ("top.ts", "web/a.py", "web/b.ts"):
        machine.write(f"project/{name}")
    lines = shown(machine.catalog(agent, nested=True), "ui")
    assert lines[: len(middle) + 2] == [
        "Undiscovered  until a file is touched",
        "Under     web/",
        *middle,
    ]


def test_a_walk_that_was_cut_short_does_not_say_that_nothing_matches(machine, monkeypatch):
    monkeypatch.setattr(standby, "FILES_TRIED", 2)
    machine.skill("db", "description: d\npaths: '*.sql'")
    for name in ("a.py", "b.py", "c.sql"):
        machine.write(f"project/{name}")
    assert shown(machine.catalog(), "db")[2].strip() == "None of the first 2 files in this project"


def test_the_editor_follows_unsaved_patterns_and_walks_once_for_each_reload(
    machine, drive, monkeypatch
):
    path = machine.skill("db", "description: Migrates\npaths: mig")
    machine.write("project/migrations/1.py")
    walks = []
    walk = standby.project_files
    monkeypatch.setattr(standby, "project_files", lambda world: walks.append(world) or walk(world))

    @drive(size=(140, 40))
    async def _(pilot, state):
        await settle(pilot)
        state.selected_id = str(path)
        await press(pilot, "e")
        assert "No file in this project" in screen_text(pilot.app)
        await press(pilot, "down", "down", "end", "'rations/**", "up", "end", "' data")
        text = screen_text(pilot.app)
        assert "Matching  migrations/**" in text
        assert "Such as   migrations/1.py" in text
        assert "Once awake  19 characters" in text
        assert "- db: Migrates data" in text
        assert len(walks) == len({world.now for world in walks}) < len("rations")


def test_the_form_starts_a_skill_with_arguments_and_paths(machine, drive):
    @drive(size=(80, 24))
    async def _(pilot, state):
        await press(pilot, "n", "'db", "tab", "tab", "tab", "tab", "'table", "tab", "'*.sql")
        await press(pilot, "enter", "enter")
        header = machine.catalog().find("db").header
        assert (header.argument_names, header.condition.written) == (("table",), ("*.sql",))
