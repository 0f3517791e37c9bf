from tests.sources.origins.test_archive import write_zip
from tests.tui.driving import press, screen_text


def test_a_zip_with_gbk_names_is_installed(machine, drive):
    write_zip(machine, "说明.md", "gbk")

    @drive()
    async def _(pilot, studio):
        await press(pilot, "i", "'../alpha.zip", "tab", "tab", "tab", "'gbk", "enter")
        await press(pilot, "enter", "enter")
        assert (machine.cwd / ".claude/skills/alpha/说明.md").is_file()


def test_the_viewer_shows_no_secret_file(machine, drive):
    machine.skill("alpha")
    machine.write("project/.claude/skills/alpha/prod.env", "A=plumtree\n")

    @drive()
    async def _(pilot, studio):
        await press(pilot, "f", "end", "enter")
        assert "may hold secrets" in screen_text(pilot.app)
        assert "plumtree" not in screen_text(pilot.app)
