import os
import shutil
import subprocess

import pytest

from skill_studio.agents.registry import AGENTS
from tests.machine import catalog_of, known_row, skill_text

LONG = "description: " + "Handles the monthly invoices of the shop. " * 10


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-c", "protocol.file.allow=always", *map(str, words)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A step")


def changes(machine, *words):
    result = machine.run("diff", "--json", *words)
    assert result.code == 0, result.err
    return {each["name"]: each for each in result.json["changes"]}


def states(machine, *words):
    found = changes(machine, *words)
    return {name: (each["before"], each["after"]) for name, each in found.items()}


@pytest.fixture
def repo(machine):
    machine.git_init()
    machine.skill("old", LONG)
    commit(machine.cwd)
    return machine


def test_a_new_skill_that_pushes_out_an_old_one_fails_the_check(repo):
    budget = repo.catalog().listing.wanted + 20
    assert repo.run("diff", "--check", "--budget", budget).code == 0
    repo.skill("a-new", LONG[:-20])
    found = changes(repo, "--budget", budget)
    assert (found["old"]["before"], found["old"]["after"]) == ("active", "name-only")
    assert found["old"]["regression"]
    assert found["a-new"]["before"] is None
    assert repo.run("diff", "--check", "--budget", budget).code == 1
    assert repo.run("diff", "--check").code == 0


def test_hiding_or_removing_a_skill_in_its_own_folder_passes(repo):
    repo.skill("old", f"{LONG}\ndisable-model-invocation: true")
    assert states(repo, "--check") == {"old": ("active", "user-only")}
    shutil.rmtree(repo.cwd / ".claude")
    assert states(repo, "--check") == {"old": ("active", None)}


def test_the_commits_settings_count_and_ignored_files_do_not(repo):
    repo.skill("other")
    repo.write("project/.gitignore", "*.local.json\nmine/\n")
    repo.write("project/.claude/settings.json", {"skillOverrides": {"old": "off"}})
    commit(repo.cwd)
    repo.skill("mine")
    repo.write("project/.claude/settings.local.json", {"skillOverrides": {"other": "off"}})
    (repo.cwd / ".claude/settings.json").unlink()
    assert states(repo) == {"old": ("off", "active")}


def test_taking_an_untouched_skills_name_is_a_regression(repo):
    repo.skill("simplify")
    assert changes(repo)["simplify"]["regression"]


@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_link_leads_to_the_commits_text(repo, is_ignored):
    repo.write("project/.gitignore", ".claude/skills/pdf\n" if is_ignored else "")
    repo.write("project/shared/pdf/SKILL.md", skill_text("description: Reads."))
    repo.link("project/.claude/skills/pdf", "../../shared/pdf")
    commit(repo.cwd)
    repo.write("project/shared/pdf/SKILL.md", skill_text("description: 读写。"))
    assert changes(repo)["pdf"]["description"] == {"before": "Reads.", "after": "读写。"}


def test_a_removed_link_is_a_touched_skill(repo):
    repo.write("outside/pdf/SKILL.md", skill_text())
    link = repo.link("project/.claude/skills/pdf", "../../../outside/pdf")
    commit(repo.cwd)
    link.unlink()
    assert states(repo, "--check") == {"pdf": ("active", None)}


def test_nested_folders_count_from_the_top_and_from_below(repo):
    repo.write("project/web/.claude/skills/css/SKILL.md", skill_text())
    commit(repo.cwd)
    shutil.rmtree(repo.cwd / "web/.claude")
    assert states(repo) == {"css": ("undiscovered", None)}
    repo.cwd /= "web"
    assert states(repo) == {"css": ("active", None)}


def test_a_plugin_of_the_repositorys_own_marketplace_is_read_at_the_commit(repo):
    known = known_row(repo.cwd, source="directory", path=str(repo.cwd))
    repo.write("home/.claude/plugins/known_marketplaces.json", {"own": known})
    offer = {"name": "kit", "source": "./kit"}
    repo.write("project/.claude-plugin/marketplace.json", catalog_of([offer], "own"))
    repo.write("project/.claude/settings.json", {"enabledPlugins": {"kit@own": True}})
    repo.write("project/kit/skills/one/SKILL.md", skill_text())
    commit(repo.cwd)
    (repo.cwd / "kit/skills/one").rename(repo.cwd / "kit/skills/two")
    repo.write("project/kit/hooks/hooks.json", {"hooks": {"Stop": []}})
    assert states(repo, "--check") == {"kit:one": ("active", None), "kit:two": (None, "active")}
    grants = repo.run("diff", "--json").json["plugin_grants"]
    assert grants == [{"plugin": "kit@own", "kind": "hook", "text": "Stop"}]


def test_a_plugin_installed_for_this_project_is_there_on_both_sides(repo):
    folder = repo.plugin()
    repo.write(f"{folder}/skills/one/SKILL.md", skill_text())
    row = {"scope": "project", "projectPath": str(repo.cwd), "installPath": str(repo.root / folder)}
    repo.write("home/.claude/plugins/installed_plugins.json", {"plugins": {"kit@shop": [row]}})
    repo.skill("new")
    assert states(repo) == {"new": (None, "active")}


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_sees_the_commit_as_it_would_a_checkout(repo, agent):
    homes = (".claude", ".agents", ".qwen")
    for home in homes:
        for name in ("kept", "gone"):
            text = skill_text(f"name: {name}\ndescription: Does {name}.")
            repo.write(f"project/{home}/skills/{name}/SKILL.md", text)
    commit(repo.cwd)
    wanted = repo.catalog(agent).listing.wanted
    state = repo.catalog(agent).find("gone").state
    for home in homes:
        shutil.rmtree(repo.cwd / home / "skills/gone")
    assert states(repo, "--agent", agent, "--check") == {"gone": (state, None)}
    assert repo.run("diff", "--json", "--agent", agent).json["wanted"]["before"] == wanted


def test_only_new_grants_are_listed(repo):
    repo.skill("old", f"{LONG}\nallowed-tools: Read")
    commit(repo.cwd)
    hooks = "hooks:\n  Stop:\n    - hooks:\n        - command: ./tidy"
    repo.skill("old", f"{LONG}\nallowed-tools: Read Bash\n{hooks}", "Now: !`date`\n")
    grants = [(each["kind"], each["text"]) for each in changes(repo)["old"]["grants"]]
    assert grants == [("tool", "Bash"), ("hook", "Stop: ./tidy"), ("snippet", "date")]


@pytest.mark.parametrize("form", [[], ["--json"], ["--format", "markdown"]], ids=str)
def test_a_changed_secret_is_a_new_grant_and_is_not_shown(repo, form):
    def with_token(token):
        command = f"./notify --token {token}"
        hooks = f"hooks:\n  Stop:\n    - hooks:\n        - command: {command}"
        repo.skill("old", f"{LONG}\n{hooks}", f"Now: !`{command}`\n")

    with_token("made-up-1111")
    commit(repo.cwd)
    with_token("made-up-2222")
    printed = repo.run("diff", *form).out
    assert printed.count("./notify --token") == 2
    assert "made-up" not in printed


def test_a_trigger_test_that_a_rival_now_wins_flips(repo):
    tests = [{"query": "send the invoices by post", "should_trigger": True}]
    repo.write("project/.claude/skills/old/evals/triggers.json", tests)
    commit(repo.cwd)
    repo.skill("send-invoices", "description: Send the invoices by post.")
    (flip,) = repo.run("diff", "--json").json["flips"]
    assert (flip["name"], flip["passes"], flip["rival"]) == ("old", False, "send-invoices")


def test_markdown_keeps_a_skills_text_in_code_spans(repo):
    repo.skill("old", 'description: "@team **x** | ``a`` [l](u)\\n# Title"')
    repo.skill("new", body="!`echo <b>@all</b>`")
    lines = repo.run("diff", "--format", "markdown").out.splitlines()
    assert "  - new snippet: `echo <b>@all</b>`" in lines
    assert "  - now: ``` @team **x** | ``a`` [l](u) # Title ```" in lines


def test_nothing_is_written_and_no_program_of_the_config_runs(repo):
    mark = repo.root / "ran"
    repo.write("project/.gitattributes", "* filter=x diff=x\n")
    commit(repo.cwd)
    for key in ("filter.x.clean", "filter.x.process", "diff.x.textconv", "core.fsmonitor"):
        git(repo.cwd, "config", key, f"touch {mark}")
    git(repo.cwd, "config", "filter.x.required", "true")
    # With an index older than the files, git reads them to see whether they changed.
    os.utime(repo.cwd / ".git/index", (1, 1))
    repo.skill("new")

    def files():
        return {path: path.read_bytes() for path in repo.cwd.rglob("*") if path.is_file()}

    before = files()
    assert states(repo) == {"new": (None, "active")}
    assert files() == before
    assert not mark.exists()


def test_new_line_endings_do_not_touch_a_skill(repo):
    path = repo.cwd / ".claude/skills/old/SKILL.md"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    repo.write("project/.claude/settings.json", {"skillOverrides": {"old": "off"}})
    assert repo.run("diff", "--check").code == 1


def test_a_linked_worktree(repo):
    git(repo.cwd, "worktree", "add", "-q", repo.root / "linked")
    repo.cwd = repo.root / "linked"
    repo.write("linked/.claude/skills/new/SKILL.md", skill_text())
    assert states(repo) == {"new": (None, "active")}


def test_a_submodule_is_compared_too(repo):
    repo.write("team/pdf/SKILL.md", skill_text())
    git(repo.root / "team", "init", "-q")
    commit(repo.root / "team")
    git(repo.cwd, "submodule", "add", "-q", repo.root / "team", "vendor")
    repo.link("project/.claude/skills/pdf", "../../vendor/pdf")
    commit(repo.cwd)
    repo.write("project/vendor/pdf/SKILL.md", skill_text("description: New."))
    commit(repo.cwd / "vendor")
    assert changes(repo)["pdf"]["description"]["after"] == "New."


def test_shallow_and_partial_clones_fetch_nothing(repo):
    repo.write("project/README.md", "One")
    repo.skill("old")
    commit(repo.cwd)
    repo.write("project/README.md", "Two")
    commit(repo.cwd)
    git(repo.cwd, "config", "uploadpack.allowFilter", "true")
    git(repo.root, "clone", "-q", "--depth=1", repo.cwd.as_uri(), "shallow")
    git(repo.root, "clone", "-q", "--filter=blob:none", repo.cwd.as_uri(), "partial")
    repo.cwd = repo.root / "shallow"
    assert states(repo) == {}
    assert "shallow" in repo.run("diff", "HEAD~1").err
    repo.cwd = repo.root / "partial"
    assert states(repo, "HEAD~1") == {}
    result = repo.run("diff", "HEAD~2")
    assert result.code == 1
    assert "lacks the commit's copy of .claude/skills/old/SKILL.md" in result.err


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", "^HEAD", "HEAD:.claude", "a\nb", ""])
def test_an_unknown_ref_is_a_usage_error(repo, ref):
    result = repo.run("diff", "--", ref)
    assert result.code == 2
    assert "is not a commit" in result.err


def test_no_repository_and_no_commit(machine):
    assert "not in a git repository" in machine.run("diff").err
    machine.git_init()
    assert "no commit yet" in machine.run("diff").err
