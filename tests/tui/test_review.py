import pytest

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
        await press(pilot, "enter", "2", "I")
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


def test_an_install_says_what_it_passed_over(machine, drive):
    machine.write("source/skills/notes/SKILL.md", SKILL)
    machine.write("source/archive/old/SKILL.md", SKILL)
    sentences = ("Passed over 1 skill.", "--skill NAME", "archive/old  set aside")
    dry_run = ("install", "../source", "--dry-run")
    printed = machine.run(*dry_run).out
    assert all(sentence in printed for sentence in sentences)
    [entry] = machine.run(*dry_run, "--json").json["passed_over"]
    assert (entry["name"], entry["path"], entry["status"]) == ("old", "archive/old", "set aside")
    assert "Passed over" not in machine.run(*dry_run, "--skill", "notes").out
    for way in (("--skill", "old"), ("--path", "archive/old")):
        assert "Install old in" in machine.run(*dry_run, *way).out

    @drive()
    async def _(pilot, state):
        await press(pilot, "i", "'../source", "enter")
        assert "1 picked  1 passed over" in screen_text(pilot.app)
        await press(pilot, "enter")
        shown = " ".join(screen_text(pilot.app).split())
        assert "Passed over 1 skill." in shown
        assert "archive/old set aside" in shown


@pytest.mark.parametrize(
    ("steps", "line", "is_reviewed"),
    [(1, "Mine.", True), (2, "Theirs.", True), (4, "Mine.", False)],
    ids=["mine", "theirs", "skip"],
)
def test_a_skill_in_conflict_is_reviewed_unless_skipped(machine, drive, steps, line, is_reviewed):
    sources = [machine.write(f"source/{name}/SKILL.md", SKILL) for name in ("kept", "taken")]
    machine.run("install", "../source", "--yes")
    kept = machine.write("project/.claude/skills/kept/SKILL.md", f"{SKILL}Mine.\n")
    # With the cursor on a skill that we did not install, all that we did are updated.
    machine.skill("alpha")
    for source in sources:
        source.write_text(f"{SKILL}Theirs.\n")

    @drive()
    async def _(pilot, state):
        await press(pilot, "U")
        assert "A conflict in kept" in screen_text(pilot.app)
        await press(pilot, *["down"] * steps, "enter")
        assert "taken  1 file" in screen_text(pilot.app)
        assert ("kept  1 file" in screen_text(pilot.app)) == is_reviewed
        await press(pilot, "enter")
        assert kept.read_text() == f"{SKILL}{line}\n"
