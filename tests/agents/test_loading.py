"""What the rule sets load, and what they know of each other without loading."""

import subprocess
import sys

import pytest

from skill_studio.agents.about import ABOUTS
from skill_studio.agents.claude import on_demand
from skill_studio.agents.registry import AGENTS, rule_set
from skill_studio.core.cause import Cause
from skill_studio.engine.workspace import Workspace


def imported_by(script, cwd):
    script += "; import sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=cwd, capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_the_names_of_the_agents_need_no_engine(machine):
    imported = imported_by("import skill_studio.agents.registry", machine.cwd)
    assert "skill_studio.engine" not in imported


def test_a_plain_listing_imports_nothing_that_is_on_demand(machine):
    machine.skill("notes")
    machine.skill("mine", tier="user")
    script = "from skill_studio.cli.main import main; main(['list', '--json'])"
    imported = imported_by(script, machine.cwd)
    assert "skill_studio.agents.claude.scanner" in imported
    assert not imported & {getattr(on_demand, name).__name__ for name in on_demand.__all__}


def test_each_agent_has_one_about():
    assert sorted(about.name for about in ABOUTS) == sorted(AGENTS)
    assert [rule_set(agent).name for agent in AGENTS] == list(AGENTS)


@pytest.mark.parametrize(
    "folder",
    ["home/.config/opencode", "home/.copilot", "home/.kimi-code", "{cwd}/.github", "{cwd}/.codex"],
)
def test_a_skill_in_another_agents_folder_is_a_near_miss(machine, folder):
    folder = folder.format(cwd=machine.cwd.relative_to(machine.root).as_posix())
    machine.write(f"{folder}/skills/notes/SKILL.md", "---\ndescription: Takes notes.\n---\n")
    assert machine.catalog().find("notes").cause is Cause.OTHER_AGENT_FOLDER


def test_a_first_plugin_is_noticed_by_its_record_alone(machine):
    workspace = Workspace(machine.catalog())
    machine.plugin("kit", enabled=False)
    records = machine.home / ".claude/plugins/installed_plugins.json"
    assert [plugin.name for plugin in workspace.changed({records}).catalog.survey.plugins] == [
        "kit"
    ]


@pytest.mark.parametrize("name", ["known_marketplaces.json", "installed_plugins.json"])
def test_a_broken_record_is_reported_where_there_is_no_plugin(machine, name):
    path = machine.write(f"home/.claude/plugins/{name}", "{")
    assert [problem.path for problem in machine.catalog().survey.problems] == [path]
