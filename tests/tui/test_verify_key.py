from tests.clients import FakeClient
from tests.tui.driving import press, screen_text, until


def test_the_result_stays_until_a_file_that_matters_changes(machine, drive, monkeypatch):
    client = FakeClient(machine, monkeypatch)
    machine.skill("notes")
    client.does(listing=machine.catalog().listing.lines[1:])

    @drive()
    async def _(pilot, state):
        assert client.starts == []
        await press(pilot, "V")
        assert "The client does not list it" in screen_text(pilot.app)
        await press(pilot, "escape", "r", "8", "N")
        assert "✗ 1 difference" in screen_text(pilot.app)
        await press(pilot, "x")
        assert state.observation
        machine.skill("notes", "description: Changed")
        await until(pilot, lambda: "difference" not in screen_text(pilot.app))


def test_it_asks_first_and_escape_stops_the_client(machine, drive, monkeypatch):
    client = FakeClient(machine, monkeypatch)
    machine.write("managed/managed-settings.json", {"apiKeyHelper": "get-key"})
    client.does(hangs=True)

    @drive()
    async def _(pilot, state):
        await press(pilot, "V")
        assert "get-key" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert client.starts == []
        await press(pilot, "V")
        await pilot.press("enter")
        while not client.process_ids:
            await pilot.pause(0.02)
        await pilot.press("escape")
        await until(pilot, lambda: "Cancelled" in screen_text(pilot.app))
        assert state.observation is None
