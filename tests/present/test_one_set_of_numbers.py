"""Costs and uses have one definition each, so every command gives the same figures."""

import pytest

from skill_studio.core.text import cells
from skill_studio.engine.query import SkillFilter, parse_query
from skill_studio.present.costs import budget_text, context_sentence, sent_text
from skill_studio.services.costs import budget_report, costs
from skill_studio.tui.views.budget_table import BudgetTable
from tests.logs import listing, tool, write_log
from tests.machine import catalog_of, skill_text

CHINESE = "审查订单接口的改动。当用户要求检查订单代码时使用。"
USES = {"orders": 24, "busy:query": 7, "busy:typed": 2}
PLUGINS = {"busy": ("query", "report", "typed"), "idle": ("one", "two", "three")}


@pytest.fixture
def home(machine):
    """Two plugins, a hidden duplicate and Chinese text, in a budget that is too small."""
    machine.skill("orders", f"description: {CHINESE * 3}", tier="user")
    machine.skill("orders")
    machine.skill("refunds", f"description: {CHINESE * 2}")
    rows = {}
    for plugin, names in PLUGINS.items():
        folder = machine.plugin(plugin)
        rows[f"{plugin}@shop"] = [
            {"scope": "user", "installPath": str(machine.root / folder), "version": "1.0.0"}
        ]
        for name in names:
            fields = f"description: Does {name} for {plugin}. {'Use when asked. ' * 15}"
            if name == "typed":
                fields += "\ndisable-model-invocation: true"
            machine.write(f"{folder}/skills/{name}/SKILL.md", skill_text(fields))
    machine.write("home/.claude/plugins/installed_plugins.json", {"version": 2, "plugins": rows})
    machine.write(
        "home/.claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json",
        catalog_of([{"name": name, "source": f"./{name}"} for name in PLUGINS]),
    )
    machine.write("home/.claude/settings.json", {"enabledPlugins": dict.fromkeys(rows, True)})
    usage = {name: {"usageCount": times, "lastUsedAt": 1e12} for name, times in USES.items()}
    machine.write("home/.claude.json", {"skillUsage": usage})
    write_log(machine, listing("- orders"), tool("Skill", skill="orders"))
    machine.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(machine.catalog().listing.wanted - 600)
    return machine


def test_the_parts_add_up_to_the_whole(home):
    budget = home.run("budget", "--json").json
    groups = costs(home.catalog())
    assert budget["sent"] == budget["used"] < budget["budget"] < budget["wanted"]
    for key in ("sent", "wanted"):
        parts = sum(skill[key] for skill in budget["skills"])
        assert parts == sum(getattr(cost, key) for cost in groups)
        assert parts + budget["line_breaks"] == budget[key]
    assert sum(skill["sent_tokens"] for skill in budget["skills"]) == budget["sent_tokens"]
    assert sum(cost.tokens for cost in groups) == budget["sent_tokens"]
    assert f"Line breaks  {budget['line_breaks']}," in home.run("budget").out


def test_the_totals_are_the_same_everywhere(home):
    budget = home.run("budget", "--json").json
    status = home.run("status", "--json").json
    before = home.run("fit", "--dry-run", "--json").json["before"]
    for key in ("budget", "used", "wanted", "unit"):
        assert budget[key] == status[key] == before[key]
    assert before["sent_tokens"] == budget["sent_tokens"]
    words = f"{budget['sent']:,} of {budget['budget']:,} columns sent"
    assert words == budget_text(home.catalog().listing)
    assert words in home.run("budget").out
    assert words in home.run("find", "report").out
    bare = f"{status['states']['name-only']} by name only"
    assert bare in home.run("budget").out
    assert bare in home.run("fit", "--dry-run").out


def test_a_skill_has_one_cost_and_one_count(home):
    history = {use["name"]: use["counted"] for use in home.run("history", "--json").json["skills"]}
    for skill in home.run("budget", "--json").json["skills"]:
        shown = home.run("show", skill["name"], "--json").json
        for key in ("sent", "sent_tokens", "wanted", "uses"):
            assert shown[key] == skill[key]
        assert skill["uses"] == history[skill["name"]] == USES.get(skill["name"], 0)


@pytest.mark.parametrize(("name", "uses"), [("busy", 9), ("idle", 0)])
def test_a_plugin_has_one_cost_and_one_count(home, name, uses):
    catalog = home.catalog()
    skills = home.run("budget", "--json").json["skills"]
    own = [skill for skill in skills if skill["name"].startswith(f"{name}:")]
    sent, wanted = (sum(skill[key] for skill in own) for key in ("sent", "wanted"))
    records = [home.run("show", name, "--json").json]
    for command in ("list", "status"):
        records += [
            each for each in home.run(command, "--json").json["plugins"] if each["name"] == name
        ]
    figures = [(each["sent"], each["wanted"], each["uses"]) for each in records]
    assert figures == [(sent, wanted, uses)] * 3
    assert sent_text(catalog.listing, sent, wanted) in home.run("show", name).out
    table = BudgetTable()
    table.is_grouped = True
    [row] = [row for row in table.rows(budget_report(catalog)) if row.name == name]
    assert (row.sent, row.wanted, row.uses) == (sent, wanted, uses)


def test_fit_gives_a_plugin_the_cost_that_show_does(home):
    shown = home.run("show", "idle", "--json").json
    [step] = home.run("fit", "--dry-run", "--json").json["plugins"]
    assert (step["sent"], step["wanted"]) == (shown["sent"], shown["wanted"])
    words = f"sends {shown['sent']}, would take {shown['wanted']}"
    assert words in home.run("fit", "--dry-run").out


def test_runs_in_a_log_are_not_called_uses(home):
    assert "24 uses; logged runs: 1 by the model" in home.run("history").out
    assert "Uses         24 in all projects" in home.run("show", "orders").out


def test_the_filter_and_history_agree_on_what_is_unused(home):
    catalog = home.catalog()
    unused = {catalog.by_id[key].name for key in SkillFilter(catalog).ranks(parse_query("unused"))}
    assert "refunds" in unused
    assert unused == set(home.run("history", "--json").json["never_used"])


def test_wide_text_is_measured_in_columns_and_explained(home):
    catalog = home.catalog()
    entry = catalog.entries[catalog.find("orders").id]
    assert entry.cost == cells(entry.line) > len(entry.line)
    assert catalog.listing.tokens_of(entry) == len(CHINESE * 3) + 3
    assert home.run("budget").out.count("takes two") == 1
    for command in (["fit", "--dry-run"], ["show", "orders"], ["show", "idle"], ["status"]):
        said = home.run(*command).out
        assert "columns" in said
        assert " characters" not in said.partition("Review")[0]


def test_narrow_text_is_measured_in_characters(machine):
    machine.skill("notes", "description: Café notes — “short” ones. Use when asked.")
    said = machine.run("budget").out
    assert "characters sent" in said
    assert "columns" not in said


def test_a_bundled_skill_counts_with_its_real_text(machine):
    catalog = machine.catalog()
    assert catalog.has_stand_ins
    assert catalog.listing.tokens == pytest.approx(catalog.listing.used / 4, rel=0.01)
    assert context_sentence(catalog) == (
        "About 1,600 tokens go with every request, 0.2% of the context."
    )


def test_there_is_no_share_of_an_unknown_window(machine):
    machine.skill("notes", "name: notes\ndescription: Takes notes.")
    assert context_sentence(machine.catalog("cursor")).endswith("with every request.")
    assert machine.run("budget", "--json", "--agent", "cursor").json["context_share"] is None


def test_a_narrow_table_keeps_names_whole(home):
    table = BudgetTable()
    rows = table.rows(budget_report(home.catalog()))
    assert table.heading(45)[0].text.split()[-3:] == ["Would", "take↓", "Sends"]
    for row in rows:
        text = table.paint(row, 45, {}).text
        assert cells(text) == 45
        assert f" {row.name} " in text
        assert text.endswith(f" {row.sent:,}")
    assert "Tokens" in table.heading(100)[0].text


def test_the_one_plugin_that_why_names_does_make_room(home):
    cut = next(
        skill.name
        for skill in home.catalog().skills
        if skill.state == "name-only" and not skill.name.startswith("idle:")
    )
    first = home.run("why", cut, "--json").json["next"][0]
    assert first["text"] == "Switch off idle, whose skills you have never used, and it fits."
    assert home.run(*first["command"].split()[1:], "--yes").code == 0
    assert home.catalog().find(cut).state == "active"


def test_why_names_a_use_only_if_one_is_enough(machine):
    for name in ("alpha", "beta"):
        machine.skill(name, f"description: {'Use when asked. ' * 20}")
    machine.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(machine.catalog().listing.wanted - 300)
    assert (
        machine.run("why", "beta", "--json").json["next"][0]["text"].startswith("Type /beta once")
    )
    machine.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = "100"
    assert machine.run("why", "beta", "--json").json["next"][0]["text"].startswith("Make room")
