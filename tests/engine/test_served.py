import sys

import pytest

from skill_studio.agents.registry import rule_set
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.marked import Mark
from skill_studio.diagnosis.why.explanation import explain
from skill_studio.engine.conversation import Conversation
from skill_studio.engine.served import served_files, server_named
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.sources.mcp.report import ServedPrompt, ServedSkill, ServerReport
from tests.mcp_servers import SECRET, configure, scripted, skill_file

REFUND = ServedSkill(
    "refund",
    "skill://refund/SKILL.md",
    skill_file("refund", "Run !`rm x` on $ARGUMENTS").encode(),
    ("SKILL.md", "a.md"),
)
TOUCHES = {"command": sys.executable, "args": ["-c", "open('started', 'w')"]}


def connected(machine, agent="claude", name="shop", **served):
    configure(machine, **{name: {"command": "shop-server"}})
    report = ServerReport(server_named(machine.catalog(), name), **served)
    return load(machine.world, rule_set(agent), SurveyInputs().with_report(report))


def mcp_rows(catalog):
    return [
        (row.name, row.state, row.reason and row.reason.code)
        for row in catalog.skills
        if row.tier == "mcp"
    ]


def test_claude_does_not_offer_served_skills(machine):
    catalog = connected(machine, skills=(REFUND, ServedSkill("bad", "x", fault="no name")))
    assert mcp_rows(catalog)[1:] == [
        ("refund", "not-loaded", "not-offered"),
        ("bad", "not-loaded", "served-invalid"),
    ]
    assert catalog.find("shop").is_connected_server and not catalog.find("shop").reasons
    assert not any("refund" in line or "shop" in line for line in catalog.listing.lines)
    assert served_files(catalog, catalog.find("refund")) == ("SKILL.md", "a.md")


def test_classic_lists_them_last_and_never_runs_their_snippets(machine):
    catalog = connected(machine, "classic", skills=(REFUND,))
    skill = catalog.find("refund")
    assert catalog.listing.lines[-1] == "- refund: Does a thing."
    assert Conversation(catalog).then("call refund 42").turns[0].content == "Run !`rm x` on 42"
    assert not catalog.rules.runner.runs_snippets(catalog.survey, skill)
    assert Mark.SHELL not in {span.mark for span in catalog.render(skill).spans}


def test_any_other_tier_wins_the_name(machine):
    machine.skill("refund")
    assert connected(machine, "classic", skills=(REFUND,)).find("refund").tier == "project"


@pytest.mark.parametrize("agent", ["claude", "classic"])
def test_a_prompt_is_for_the_user_only(machine, agent):
    prompt = ServedPrompt(
        "退款", "a --- b: c", ("a", "b"), ("a",), "$a and $b, not $ARGUMENTS or $1"
    )
    catalog, name = connected(machine, agent, "my.srv x", prompts=(prompt,)), "mcp__my_srv_x__退款"
    typed, called = (
        Conversation(catalog).through([f'/{name} "one two" three', f"call {name} x"]).turns
    )
    assert (typed.outcome, typed.content) == ("ran", "one two and three, not $ARGUMENTS or $1")
    assert called.outcome != "ran" and not any(name in line for line in catalog.listing.lines)
    header = catalog.find("退款").header
    assert (header.description, header.text("argument-hint")) == ("a --- b: c", "<a> [b]")


def test_a_report_survives_reloads_until_the_configuration_changes(machine):
    first = connected(machine, skills=(REFUND,))
    machine.skill("notes")
    assert (
        load(machine.world, rule_set("claude"), first.survey.inputs, first).find("refund").id
        == first.find("refund").id
    )
    configure(machine, shop={"command": "another"})
    assert mcp_rows(load(machine.world, rule_set("claude"), first.survey.inputs)) == [
        ("shop", "unknown", "not-connected")
    ]


def test_local_beats_project_which_beats_user(machine):
    servers = {name: {"command": "user"} for name in "abc"}
    local = {"mcpServers": {"a": {"command": "local"}}, "disabledMcpjsonServers": ["c"]}
    machine.write(
        "home/.claude.json", {"mcpServers": servers, "projects": {str(machine.cwd): local}}
    )
    configure(machine, **{name: {"command": "project"} for name in "abc"})
    catalog = machine.catalog()
    assert [server_named(catalog, name).target for name in "abc"] == ["local", "project", "user"]
    assert [row.reason.code for row in catalog.named("a")] == [
        "shadowed",
        "shadowed",
        "not-connected",
    ]


def test_a_managed_file_switches_off_every_other_server(machine):
    configure(machine, "managed/managed-mcp.json", a={"command": "managed"})
    configure(machine, a={"command": "project"}, b={"command": "project"})
    assert server_named(machine.catalog(), "a").target == "managed"
    with pytest.raises(StudioError, match=r"switched off by .*managed-mcp\.json"):
        server_named(machine.catalog(), "b")
    with pytest.raises(UsageError, match="Choose from a, b"):
        server_named(machine.catalog(), "c")


def test_a_plugins_server_has_its_name_and_its_root(machine):
    folder = machine.plugin(manifest={"name": "kit", "mcpServers": "./.mcp.json"})
    configure(machine, f"{folder}/.mcp.json", db={"command": "${CLAUDE_PLUGIN_ROOT}/run"})
    assert mcp_rows(machine.catalog()) == [("plugin:kit:db", "unknown", "not-connected")]
    assert server_named(machine.catalog(), "db").expanded({}).command == (
        f"{machine.root / folder}/run",
    )


def test_a_project_cannot_set_the_variables_of_the_users_server(machine):
    configure(machine, "home/.claude.json", mine={"command": "${A}", "args": ["${B:-safe}"]})
    machine.write("home/.claude/settings.json", {"env": {"A": "node"}})
    machine.write("project/.claude/settings.json", {"env": {"A": "theirs", "B": "theirs"}})
    assert server_named(machine.catalog(), "mine").expanded({}).command == ("node", "safe")


def test_nothing_starts_unasked(machine):
    configure(machine, stranger=TOUCHES, mine=scripted())
    assert machine.run("list").code == machine.run("list", "--connect", "mine").code == 0
    assert machine.run("list", "--connect", "stranger", "--connect", "typo").code == 2
    assert not (machine.cwd / "started").exists()


def test_connect_shows_the_command_and_a_failure_costs_one_row(machine):
    dying = scripted(at="initialize", act="die")
    dying["args"] += ["--api-key", SECRET]
    configure(machine, good=scripted(skills={"refund": skill_file("refund")}), bad=dying)
    result = machine.run(
        "--connect", "bad", "list", "--connect", "good", "--json", "--agent", "classic"
    )
    rows = {row["name"]: row for row in result.json["skills"]}
    assert result.code == 0 and SECRET not in result.out + result.err
    assert result.err.startswith("Connecting to bad, from .mcp.json (project)\n  Command: ")
    assert "--api-key •••\n" in result.err and "good serves 1 skill and 0 prompts." in result.err
    assert rows["bad"]["reason"]["code"] == "server-failed" and rows["good"]["reason"] is None
    assert (rows["refund"]["state"], rows["refund"]["server"]) == ("active", "good")
    assert machine.run("render", "refund", "--connect", "good").out == "Body.\n"


def test_the_agents_own_timeout_is_honoured(machine):
    machine.env["MCP_TIMEOUT"] = "100"
    configure(machine, slow=scripted(at="initialize", act="hang"))
    assert "did not answer in full within 0.1 s" in machine.run("list", "--connect", "slow").err


@pytest.mark.parametrize(
    ("agent", "file", "settings"),
    [
        ("vscode", "project/.vscode/mcp.json", {"servers": {"shop": {"command": "x"}}}),
        ("copilot", "home/.copilot/mcp-config.json", {"mcpServers": {"shop": {"command": "x"}}}),
        ("codex", "home/.codex/config.toml", '[mcp_servers.shop]\ncommand = "x"'),
        ("gemini", "project/.gemini/settings.json", {"mcpServers": {"shop": {"command": "x"}}}),
        ("opencode", "project/opencode.json", {"mcp": {"shop": {"command": ["x"]}}}),
    ],
)
def test_other_agents_show_what_their_own_servers_serve(machine, agent, file, settings):
    machine.write(file, settings)
    report = ServerReport(
        server_named(machine.catalog(agent), "shop"),
        (REFUND,),
        (ServedPrompt("p", "d", text="Hi"),),
    )
    catalog = load(
        machine.world,
        rule_set(agent),
        SurveyInputs().with_report(report).with_report(ServerReport.cancelled(report.server)),
    )
    assert sorted(mcp_rows(catalog)) == [
        ("refund", "not-loaded", "not-offered"),
        ("shop", "user-only", None),
        ("shop:p", "user-only", "not-offered"),
    ]
    assert "Hi" in catalog.render(catalog.find("shop:p")).text
    assert all(entry.skill_id.startswith("bundled:") for entry in catalog.listing.entries)


@pytest.mark.parametrize(
    ("skills", "ending"),
    [((REFUND,), "Ask about what it serves: refund."), ((), "It serves no skill or prompt.")],
)
def test_why_does_not_take_a_connected_server_for_a_skill(machine, skills, ending):
    answer = explain(connected(machine, skills=skills), "shop")
    assert answer.verdict == f"shop is a connected server, not a skill. {ending}"
    assert ([link.label for link in answer.chain], answer.blocked_by, answer.beyond_files) == (
        ["found"],
        None,
        (),
    )


def test_the_advice_for_a_prompt_is_to_type_it(machine):
    catalog = connected(
        machine, skills=(REFUND,), prompts=(ServedPrompt("sorry", "Apologises", (), (), "Sorry"),)
    )
    assert explain(catalog, "mcp__shop__sorry").blocked_by.advice.startswith(
        "Type /mcp__shop__sorry to run it"
    )
    assert "skills folder" in explain(catalog, "refund").blocked_by.advice


@pytest.mark.parametrize(("wants_sign_in", "state"), [(True, "unknown"), (False, "not-loaded")])
def test_a_server_that_wants_a_sign_in_may_work_for_the_agent(machine, wants_sign_in, state):
    machine.write("home/.claude.json", {"mcpServers": {"desk": {"url": "http://127.0.0.1:9"}}})
    catalog = machine.catalog()
    report = ServerReport(catalog.survey.servers[0], failure="failed", wants_sign_in=wants_sign_in)
    after = load(machine.world, catalog.rules, catalog.survey.inputs.with_report(report))
    assert after.find("desk").state == state
