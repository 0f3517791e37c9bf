import threading

from skill_studio.services.find import OfferIndex
from skill_studio.tui.app import StudioApp
from skill_studio.tui.dialogs import finder
from tests.machine import catalog_of, skill_text
from tests.tui.driving import press, screen_text

SHOP = "home/.claude/plugins/marketplaces/shop"
OFFERED = {
    "kit/skills/alerts": "Tunes the alerts behind dashboards.",
    "watch/skills/grafana": "Builds Grafana dashboards. Use for 监控面板.",
}


def lay_shop(machine):
    machine.plugin()
    offers = [{"name": name, "source": f"./{name}"} for name in ("kit", "watch")]
    machine.write(f"{SHOP}/.claude-plugin/marketplace.json", catalog_of(offers))
    for folder, description in OFFERED.items():
        text = skill_text(f"description: {description}", "# Steps\n\nStart with [b]rates[/b].\n")
        machine.write(f"{SHOP}/{folder}/SKILL.md", text)


def test_a_plugins_skill_is_previewed_and_its_command_copied(machine, drive):
    lay_shop(machine)

    @drive()
    async def _(pilot, _state):
        await press(pilot, "F", "'grafana", "tab", "down")
        assert "Start with [b]rates[/b]." in screen_text(pilot.app)
        assert "Review of the whole plugin" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert pilot.app.clipboard == "claude plugin install watch@shop"


def test_a_repository_is_read_on_request_and_its_skill_installed(machine, drive):
    machine.write("team/weekly/SKILL.md", skill_text("description: Writes the weekly report."))
    settings = f"[find]\nsources = ['{machine.root / 'team'}']\n"
    machine.write("home/.config/skill-studio/settings.toml", settings)

    @drive()
    async def _(pilot, _state):
        await press(pilot, "F", "'weekly")
        assert "Nothing matches" in screen_text(pilot.app)
        await press(pilot, "ctrl+f", "enter")
        assert "Writes the weekly report." in screen_text(pilot.app)
        await press(pilot, "enter", "enter", "enter", "enter")
        assert machine.states() == {"weekly": "active"}


def test_the_command_and_the_app_give_the_same_facts(machine, drive):
    lay_shop(machine)
    printed = machine.run("find", "grafana").out.splitlines()
    facts = [row.strip() for row in printed if row.startswith(("  From", "  Cost", "  Get it"))]
    assert len(facts) == 3

    @drive()
    async def _(pilot, _state):
        await press(pilot, "F")
        assert printed[-1].removeprefix("Searched ") in screen_text(pilot.app)
        await press(pilot, "'grafana")
        assert [fact for fact in facts if fact not in screen_text(pilot.app)] == []


def test_words_typed_while_the_marketplaces_are_read_stay_words(machine, drive, monkeypatch):
    lay_shop(machine)
    has_typed = threading.Event()

    def slow_index(*given):
        has_typed.wait(20)
        return OfferIndex(*given)

    monkeypatch.setattr(finder, "OfferIndex", slow_index)

    @drive()
    async def _(pilot, _state):
        await pilot.press("F", *"grafana")
        has_typed.set()
        await press(pilot)
        assert "watch:grafana" in screen_text(pilot.app)


def test_the_screen(machine, snap_compare):
    lay_shop(machine)
    assert snap_compare(
        StudioApp(machine.world),
        terminal_size=(80, 24),
        run_before=lambda pilot: press(pilot, "F", "'grafana dashboards"),
    )
