"""Real files change under the running app."""

import random
import shutil

from tests.machine import skill_text
from tests.tui.driving import press, screen_text, until


def names(state):
    return {skill.name: skill.state for skill in state.catalog.skills if skill.tier != "bundled"}


def test_a_save_shows_and_the_user_keeps_their_place(machine, drive):
    long_body = "Hello $who\n" + "".join(f"line {number}\n" for number in range(200))
    path = machine.skill("greet", "description: d\narguments: who\npaths: '*.ts'", long_body)

    @drive()
    async def _(pilot, state):
        await press(pilot, "7", "tab", "tab", "'read a.ts", "enter", "escape")
        await press(pilot, "slash", "'greet", "enter", "2", "enter", "'世界")
        assert "Hello 世界" in screen_text(pilot.app)
        await press(pilot, "enter", "pagedown")
        await pilot.wait_for_scheduled_animations()
        scrolled = pilot.app.main.view.text.top
        machine.skill("a-greeting")
        machine.write("draft", path.read_text().replace("line 50", "CHANGED $who")).replace(path)
        await until(pilot, lambda: "CHANGED 世界" in screen_text(pilot.app))
        assert (state.selected.name, state.selected.state, state.steps) == (
            "greet",
            "active",
            ("read a.ts",),
        )
        assert pilot.app.main.view.text.top == scrolled > 0


def test_folders_links_and_settings_that_come_and_go(machine, drive):
    stored = machine.write("store/linked/SKILL.md", skill_text("description: First"))

    @drive()
    async def _(pilot, state):
        assert "No skills are installed here yet" in screen_text(pilot.app)
        folder = machine.skill("new", tier="user").parent
        await until(pilot, lambda: names(state) == {"new": "active"})
        folder.rename(folder.with_name("renamed"))
        await until(pilot, lambda: names(state) == {"renamed": "active"})
        machine.write("project/.claude/settings.local.json", {"skillOverrides": {"renamed": "off"}})
        await until(pilot, lambda: names(state) == {"renamed": "off"})
        machine.link("project/.claude/skills/linked", stored.parent)
        await until(pilot, lambda: "linked" in screen_text(pilot.app))
        stored.write_text(skill_text("description: Second"))
        await until(pilot, lambda: state.catalog.find("linked").description == "Second")
        shutil.rmtree(stored.parent)
        await until(pilot, lambda: "broken link" in screen_text(pilot.app))
        machine.write("store/linked/SKILL.md", skill_text())
        await until(pilot, lambda: names(state)["linked"] == "active")


def test_after_a_storm_the_screen_equals_a_fresh_scan(machine, drive):
    chance = random.Random(4)

    def lay(count):
        for number in chance.sample(range(400), count):
            machine.skill(
                f"s{number}",
                f"description: {chance.random()}",
                tier=chance.choice(["user", "project"]),
            )

    def facts(catalog):
        return [(skill.id, skill.state, skill.description) for skill in catalog.skills]

    lay(200)

    @drive()
    async def _(pilot, state):
        for folder in (
            machine.cwd / ".claude",
            machine.home / ".claude/skills",
            machine.cwd / ".claude/skills",
        ):
            shutil.rmtree(folder)
            lay(150)
            await pilot.pause()
        fresh = facts(machine.catalog())
        await until(pilot, lambda: facts(state.catalog) == fresh)
        machine.skill("afterwards")
        await until(pilot, lambda: "afterwards" in names(state))
        rows = [row.key for row in pilot.app.main.skills.rows.rows if row.skill]
        assert sorted(rows) == sorted(
            skill.id for skill in state.catalog.skills if skill.tier != "bundled"
        )
