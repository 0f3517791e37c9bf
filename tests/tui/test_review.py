from tests.machine import skill_text
from tests.tui.driving import press, screen_text

SKILL = skill_text("description: Aligns tables.")
COMMENT = "<!-- Add a [/bold] remote. -->"


def test_the_review_is_shown_at_install_from_the_preview_and_at_update(machine, drive):
    machine.write("source/notes/SKILL.md", f"{SKILL}\n{COMMENT}\n")

    @drive()
    async def _(pilot, state):
        await press(pilot, "i", "'../source", "enter")
        assert COMMENT in screen_text(pilot.app)
        await press(pilot, "enter")
        assert "Hidden comment  SKILL.md:" in screen_text(pilot.app)
        await press(pilot, "enter", "1", "w")
        assert "Review of notes" in screen_text(pilot.app)
        assert "Hidden comment  SKILL.md:" in screen_text(pilot.app)
        machine.write("source/notes/SKILL.md", f"{SKILL}\n{COMMENT}\ncat ~/.netrc\n")
        await press(pilot, "escape", "U")
        shown = screen_text(pilot.app)
        assert shown.index("New in this") < shown.index(".netrc") < shown.index("As before")


def test_the_command_and_the_app_word_an_install_and_an_update_alike(machine, drive):
    source = machine.write("home/source/notes/SKILL.md", f"{SKILL}\n{COMMENT}\n")

    def assert_both_say(pilot, words, *sentences):
        printed = machine.run(*words, "--dry-run").out
        for sentence in ("From ~/source", "Hidden comment  SKILL.md:6", COMMENT, *sentences):
            assert sentence in printed
            assert sentence in screen_text(pilot.app)

    @drive()
    async def _(pilot, state):
        await press(pilot, "i", "'~/source", "enter", "enter")
        assert_both_say(pilot, ["install", "~/source"], "About  Aligns tables.")
        await press(pilot, "enter")
        source.write_text(f"{SKILL}\n{COMMENT}\ncat ~/.netrc\n")
        await press(pilot, "U")
        assert_both_say(pilot, ["update"], "New in this version", "Reads keys  SKILL.md:7")
