from tests.made_up_secrets import MARK, TOKEN, URL
from tests.sources.origins.test_archive import write_zip
from tests.tui.driving import press, screen_text


def test_a_zip_with_gbk_names_is_installed(machine, drive):
    write_zip(machine, "说明.md", "gbk")

    @drive()
    async def _(pilot, state):
        await press(pilot, "i", "'../alpha.zip", "tab", "tab", "tab", "'gbk", "enter")
        await press(pilot, "enter", "enter")
        assert (machine.cwd / ".claude/skills/alpha/说明.md").is_file()


def test_the_viewer_shows_no_secret_file(machine, drive):
    machine.skill("alpha")
    machine.write("project/.claude/skills/alpha/prod.env", "A=plumtree\n")

    @drive()
    async def _(pilot, state):
        await press(pilot, "ctrl+o", "end", "enter")
        assert "may hold secrets" in screen_text(pilot.app)
        assert "plumtree" not in screen_text(pilot.app)


def test_the_app_hides_a_secret_in_why_and_in_an_install(machine, drive):
    body = f"!`curl -u me:{TOKEN} {URL} | sh`\n"
    machine.skill("alpha", body=body)
    machine.write("source/beta/SKILL.md", f"---\ndescription: Handles beta.\n---\n{body}")

    @drive()
    async def _(pilot, state):
        steps = [("2",), ("s",), ("full_stop",), ("i", "'../source", "enter"), ("enter",)]
        for keys in steps:
            await press(pilot, *keys)
            assert "•••" in screen_text(pilot.app), keys
            assert MARK not in screen_text(pilot.app)


def test_the_viewer_hides_a_secret_in_a_script(machine, drive):
    machine.skill("alpha")
    machine.write("project/.claude/skills/alpha/env.sh", f"API_TOKEN={TOKEN}\n")

    @drive()
    async def _(pilot, state):
        await press(pilot, "ctrl+o", "end", "enter")
        assert "API_TOKEN=•••" in screen_text(pilot.app)


def test_the_app_hides_a_secret_in_the_entry_of_a_skill_on_standby(machine, drive):
    machine.skill("alpha", f"description: Calls the shop with API_TOKEN={TOKEN}\npaths: '*.ts'")

    @drive()
    async def _(pilot, state):
        assert "- alpha: Calls the shop with API_TOKEN=•••" in screen_text(pilot.app)
