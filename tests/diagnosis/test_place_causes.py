from dataclasses import replace

import pytest

from skill_studio.agents.registry import load_catalog, rule_set
from skill_studio.diagnosis.why.explanation import explain
from skill_studio.engine.deep_search import with_deep_search
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.sources.mcp.report import ServedSkill, ServerReport
from tests.diagnosis.asking import causes, lint, take_fix
from tests.diagnosis.place_cases import CASES, NAMED

MENDED = {
    "nested-too-deep",
    "in_a_clone",
    "other-agent-folder",
    "loose-file",
    "in-the-root",
    "file-name-case",
}
MENDED |= {
    "no-skill-file",
    "overridden",
    "under_a_linked_root",
    "file_link_as_text",
    "folder_link_as_text",
}
MENDED |= {
    "above_the_repository",
    "moved_config",
    "ignored_folder",
    "disabled_plugin",
    "names_only",
    "nameless",
}


def found_on(machine, name, faulty):
    code, agent, lay = CASES[name]
    flags = lay(machine, faulty) or {}
    catalog = with_deep_search(load_catalog(replace(machine.world, **flags), agent), "notes")
    return [found for found, _ in explain(catalog, "notes").causes if found.code == code]


@pytest.mark.parametrize("name", CASES)
def test_a_cause_fires_and_its_fix_clears_it(machine, name):
    found, *_ = found_on(machine, name, faulty=True)
    assert (found.fix is not None) == (name in MENDED)
    if found.fix:
        _, agent, _ = CASES[name]
        take_fix(machine, found, agent)
        assert not causes(machine, found.code, agent=agent)
        assert any(skill.state == "active" for skill in machine.catalog(agent).named("notes"))


@pytest.mark.parametrize("name", CASES)
def test_a_near_neighbour_does_not_fire(machine, name):
    assert not found_on(machine, name, faulty=False)


@pytest.mark.parametrize(
    ("is_off", "report", "codes"),
    [
        (False, None, ["not-connected"]),
        (True, None, ["server-disabled"]),
        (False, {"failure": "did not answer"}, ["server-failed"]),
        (
            False,
            {"skills": (ServedSkill("notes", "skill://notes", fault="it has no file"),)},
            ["served-invalid"],
        ),
        (False, {"skills": (ServedSkill("notes", "skill://notes", NAMED.encode()),)}, []),
    ],
)
def test_servers(machine, is_off, report, codes):
    machine.write("project/.mcp.json", {"mcpServers": {"shop": {"command": "never-run"}}})
    machine.write("project/.claude/settings.json", {"disabledMcpjsonServers": ["shop"] * is_off})
    reports = (
        () if report is None else (ServerReport(machine.catalog().survey.servers[0], **report),)
    )
    assert [
        found.code
        for found in lint(load(machine.world, rule_set("classic"), SurveyInputs(reports=reports)))
    ] == codes
