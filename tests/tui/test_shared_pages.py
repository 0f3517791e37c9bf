"""A command and the app say the same of each thing that both show."""

import io
import re
from contextlib import redirect_stdout

import pytest

from skill_studio.cli.main import main
from skill_studio.tui.widgets.page import Page
from tests.logs import listing, write_log
from tests.tui.driving import press, screen_text


def printed(world, *argv):
    with redirect_stdout(io.StringIO()) as out:
        main(list(argv), world)
    return out.getvalue()


def page_text(pilot, page_id):
    return "\n".join(line.text for line in pilot.app.main.query_one(f"#{page_id}", Page).lines)


def sentences(text):
    """The lines that end in a full stop, without their padding."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [line for line in lines if line.endswith(".")]


def details(pilot):
    """All that the Skill view says, with its wrapped lines joined."""
    return " ".join(f"{page_text(pilot, 'summary')} {page_text(pilot, 'content')}".split())


def assert_says(pilot, said):
    """Every sentence of a command's answer is in the view, in whichever place."""
    parts = [part for line in sentences(said) for part in re.split(r"(?<=\.) |^[✗!✓?] ", line)]
    assert len(parts) > 3
    assert [part for part in parts if part not in details(pilot)] == []


def find(name):
    return "slash", f"'{name}", "enter"


@pytest.mark.parametrize("name", ["deploy", "db-migration", "cloud-kit:restore-drill"])
def test_why(demo, drive, name):
    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *find(name), "full_stop")
        assert_says(pilot, printed(demo, "why", name, "--all"))


def test_why_in_a_past_conversation(demo, drive):
    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *find("db-migration"), "w", "enter")
        said = printed(demo, "why", "db-migration", "--conversation", "last", "--all")
        assert "In the conversation of" in said
        assert_says(pilot, said)


def test_each_copy_names_the_other(demo, drive):
    user, project = "~/.claude/skills/deploy/SKILL.md", ".claude/skills/deploy/SKILL.md"

    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *find("deploy"), "full_stop")
        section = f"Other copies\n{project} (shadowed)"
        assert section in page_text(pilot, "content")
        assert section in printed(demo, "show", "deploy")
        assert section in printed(demo, "why", "deploy")
        await press(pilot, "up", "up")
        section = f"Other copies\n{user} (active)"
        assert section in page_text(pilot, "content")
        assert section in printed(demo, "why", project)


def test_why_warns_of_another_release(machine, drive):
    machine.skill("notes")
    write_log(machine, listing("- notes"), version="2.2.0")
    warning = "Your logs are from Claude Code 2.2.0"
    assert warning in machine.run("why", "notes").out

    @drive()
    async def _(pilot, state):
        await press(pilot, *find("notes"), "full_stop")
        assert warning in details(pilot)
        assert f"Check them with {state.key('verify')}." in details(pilot)


def test_the_overview(demo, drive):
    @drive(demo, size=(240, 60), view=None)
    async def _(pilot, state):
        shown = " ".join(screen_text(pilot.app).split())
        said = " ".join(printed(demo, "status").split())
        for pattern in (
            r"\d+ found → .*? listed",
            r"[\d,]+ of 8,400",
            r"\d+ name only",
            r"About [\d,]+ tokens go with every request, [\d.]+% of the context\.",
            r"\d+ problems",
            r"The pattern \S+ starts with ./, which no path does\.",
            r"cloud-kit:restore-drill newly listed Its file has changed since\.",
            r"checks with your Claude Code",
        ):
            assert re.search(pattern, said)[0] in shown


def test_history(demo, drive):
    @drive(demo, view="requests")
    async def _(pilot, state):
        await press(pilot, "full_stop")
        shown = page_text(pilot, "past")
        said = printed(demo, "history")
        for part in ("Ran  in 3 conversations", "31 uses; logged runs: 3 by the model"):
            assert part in shown
            assert part in said
        assert shown[shown.index("Against our prediction") :] in said
        pilot.app.main.query_one("#conversations").focus()
        await press(pilot, "down")
        timeline = printed(demo, "history", "last").splitlines()[1:]
        assert len(timeline) > 40
        assert page_text(pilot, "past").splitlines()[-len(timeline) :] == timeline


def test_a_skill(demo, drive):
    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *find("db-migration"), "full_stop")
        said = printed(demo, "show", "db-migration").replace(": ", " ")
        fields = re.search(r"(?s)Fields\n.*?SKILL.md", page_text(pilot, "content"))[0]
        assert fields.replace(": ", " ") in said
        assert state.selected.reason.text in said
        assert state.selected.reason.text in details(pilot)


def test_a_plugin(demo, drive):
    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *find("cloud-kit"), "up")
        facts = page_text(pilot, "content").partition("Scope")[0]
        assert "never used" in facts
        assert printed(demo, "show", "cloud-kit").startswith(facts)
