import psutil

from skill_studio.triggers.live import route


def test_the_client_can_only_choose_and_is_ended(agent, starts):
    agent.run("match", "[call notes]", "--permission-mode", "bypassPermissions")
    start = starts()[-1]
    wanted = {"--tools=Skill", "--max-turns=1", "--no-session-persistence", "--strict-mcp-config"}
    assert wanted <= set(start["words"])
    assert [word for word in start["words"] if "permission" in word] == [
        "--permission-mode=dontAsk"
    ]
    assert start["settings"]["permissions"]["ask"] == ["Skill"]
    assert start["settings"]["disableAllHooks"] is True
    assert not psutil.pid_exists(start["pid"])


def test_a_project_cannot_redirect_the_client(agent, starts, machine):
    names = ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "HTTPS_PROXY")
    theirs = {"env": dict.fromkeys(names, "theirs"), "apiKeyHelper": "theirs"}
    machine.write("project/.claude/settings.json", theirs)
    machine.write("project/.claude/settings.local.json", {**theirs, "awsAuthRefresh": "theirs"})
    mine = {"env": {"ANTHROPIC_BASE_URL": "my-gateway"}, "apiKeyHelper": "my-helper"}
    machine.write("home/.claude/settings.json", mine)
    machine.env["ANTHROPIC_AUTH_TOKEN"] = "my-token"
    result = agent.run("match", "x")
    settings = starts()[-1]["settings"]
    assert [settings["env"][name] for name in names] == ["my-gateway", "my-token", ""]
    assert (settings["apiKeyHelper"], settings["awsAuthRefresh"]) == ("my-helper", "")
    assert "ignored in .claude/settings.json" in result.err
    assert "at my-gateway" in result.err


def test_a_prompt_runs_no_command_and_attaches_no_file(agent, starts):
    agent.run("match", "/deploy @.env 看。@a to me@example.com")
    assert starts()[-1]["prompt"] == r"\/deploy \@.env 看。\@a to me@example.com"


def test_a_refused_sign_in_is_not_retried_or_shown(agent):
    agent.machine.env["ANTHROPIC_API_KEY"] = "plainword"
    result = agent.tests(["[status 401]"])
    assert "refused" in result.err
    assert "plainword" not in result.out + result.err
    assert agent.count() == 2


def test_a_silent_client_is_given_up(agent, monkeypatch):
    agent.tests(["[call notes]"])
    monkeypatch.setattr(route, "PATIENCE_SECONDS", 0.3)
    assert "no answer in 0.3 seconds" in agent.tests(["[hang]"]).out


def test_the_demo_finds_no_client(agent):
    assert agent.run("match", "x", "--demo").code == 2
    assert agent.count() == 0


def test_a_managed_hook_is_named_before_the_start(agent):
    hooks = {"SessionStart": [{"hooks": [{"command": "audit"}]}]}
    agent.machine.write("managed/managed-settings.json", {"hooks": hooks})
    assert "audit" in agent.machine.run("match", "x", "--live").err
    assert agent.count() == 0
