from tests.clients import FakeClient
from tests.logs import append, date, listing, tool, write_log
from tests.tui.driving import press, screen_text, until

NOTES = "- notes: Keeps meeting notes."
TO_NOTES = ("slash", "'notes", "enter")


def shows(pilot, text):
    return until(pilot, lambda: text in screen_text(pilot.app))


async def open_view(pilot, name):
    await pilot.app.main.open_view(name)
    await press(pilot)


def test_history_follows_the_agent(machine, drive):
    machine.skill("notes", "description: Keeps meeting notes.")

    @drive()
    async def _(pilot, state):
        await open_view(pilot, "requests")
        path = write_log(machine, listing(NOTES))
        await shows(pilot, "listed 1 skill")
        append(path, listing("- sql: Migrates.", initial=False), tool("Skill", skill="sql"))
        await shows(pilot, "the model called sql")
        assert "listed 1 more skill: sql" in screen_text(pilot.app)
        write_log(machine, tool("Skill", skill="far"), cwd=machine.home)
        await press(pilot, "percent_sign")
        await shows(pilot, "in 2 conversations")
        await press(pilot, "percent_sign")
        assert "in 1 conversation" in screen_text(pilot.app)


def test_history_leads_to_why_for_that_conversation_and_back(machine, drive):
    machine.skill("notes", "description: Keeps meeting notes.")
    write_log(machine, listing("- notes"))

    @drive()
    async def _(pilot, state):
        await press(pilot, *TO_NOTES)
        await open_view(pilot, "requests")
        await press(pilot, "w")
        assert "Only its name was sent" in screen_text(pilot.app)
        await press(pilot, "w", "enter", "full_stop")
        assert "Predicted from the files" in screen_text(pilot.app)


def test_an_observation_outranks_the_log_until_a_file_changes(machine, drive, monkeypatch):
    client = FakeClient(machine, monkeypatch)
    machine.skill("notes", "description: Keeps meeting notes.")
    date(machine.root)
    write_log(machine, listing(NOTES))
    client.does(listing=[*machine.catalog().listing.lines[1:], "- novel: New in this release."])

    @drive()
    async def _(pilot, state):
        await press(pilot, *TO_NOTES)
        await open_view(pilot, "skill")
        await press(pilot, "full_stop")
        assert "Logged:" in screen_text(pilot.app)
        await press(pilot, "V", "escape")
        assert "does not list it, against our prediction" in screen_text(pilot.app)
        assert "Observed:" in screen_text(pilot.app)
        assert state.catalog.find("novel").id in state.catalog.entries
        machine.skill("notes", "description: Changed")
        await shows(pilot, "Predicted from the files")
        assert not state.catalog.named("novel")
