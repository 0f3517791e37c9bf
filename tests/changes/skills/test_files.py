"""A skill's supporting files and trigger tests change safely, and change back."""

import os

import pytest

from skill_studio.changes.disk import inventory
from skill_studio.changes.journal.apply import apply
from skill_studio.core.errors import StudioError
from skill_studio.services.skill_files import add_file_plan, remove_file_plan, rename_file_plan
from skill_studio.services.triggers import add_test_plan
from skill_studio.services.undo import undo_plan

SKILL = "project/.claude/skills/notes"


@pytest.fixture
def folder(machine):
    machine.write(f"{SKILL}/references/a.md", "[up](../SKILL.md) [b](b.md#top)\n")
    machine.write(f"{SKILL}/references/b.md", "[a](./a.md)\n")
    return machine.skill("notes").parent


@pytest.fixture
def applied(machine, folder):
    """Applies a plan, and checks at the end that undo brings everything back."""
    befores = []

    def run(plan):
        befores.append(inventory(folder))
        apply(plan, machine.world)

    yield run
    for before in reversed(befores):
        apply(undo_plan(machine.world), machine.world)
        assert inventory(folder) == before


@pytest.mark.parametrize(
    "name",
    [
        *("", ".", "../x.md", "a/../../x.md", "/x.md", "~/x.md", "C:/x.md", "a\\b.md", "a\0"),
        *("scripts/", "skill.md", "references/A.md", "SKILL.md/x", "nul.txt", ".git/x", "长" * 90),
        "conin$.md",
    ],
)
def test_a_bad_name_is_refused(folder, name):
    with pytest.raises(StudioError):
        add_file_plan(folder, name)
    with pytest.raises(StudioError):
        rename_file_plan(folder, "references/b.md", name)


@pytest.mark.parametrize("name", ["SKILL.md", "", "..", "../notes", "gone.md"])
def test_only_a_supporting_file_can_be_removed(folder, name):
    with pytest.raises(StudioError):
        remove_file_plan(folder, name)


@pytest.mark.skipif(os.name == "nt", reason="needs links and run bits")
def test_a_script_can_be_run_and_no_link_leads_out(folder, applied, tmp_path):
    (folder / "out").symlink_to(tmp_path)
    with pytest.raises(StudioError, match="outside"):
        add_file_plan(folder, "out/x.md")
    applied(add_file_plan(folder, "scripts/检查.py"))
    assert os.access(folder / "scripts/检查.py", os.X_OK)


def test_a_rename_mends_links_to_the_file_and_from_it(folder, applied):
    text = (
        "\ufeff[a](references/a.md#x) 见{0}。 `${{CLAUDE_SKILL_DIR}}/{0}`\r\n"
        "other/references/a.md references/a.md.bak [w](https://example.com/references/a.md)\r\n"
    )
    (folder / "SKILL.md").write_bytes(text.format("references/a.md").encode())
    applied(rename_file_plan(folder, "references/a.md", "指南 1.md"))
    wanted = text.format("指南 1.md").replace("(references/a.md#", "(指南%201.md#")
    assert (folder / "SKILL.md").read_bytes() == wanted.encode()
    assert (folder / "指南 1.md").read_text() == "[up](SKILL.md) [b](references/b.md#top)\n"
    assert (folder / "references/b.md").read_bytes().decode() == "[a](../指南%201.md)\n"


def test_a_folder_is_renamed_but_not_the_word(folder, applied):
    (folder / "SKILL.md").write_text("The references are in references/: [a](references/a.md)")
    applied(rename_file_plan(folder, "references", "docs"))
    assert (folder / "SKILL.md").read_text() == "The references are in docs/: [a](docs/a.md)"


def test_removing_warns_of_links_and_leaves_no_empty_folder(folder, applied):
    plan = remove_file_plan(folder, "references/a.md")
    assert plan.warnings == ("references/b.md still points to it.",)
    applied(plan)
    applied(remove_file_plan(folder, "references/b.md"))
    assert os.listdir(folder) == ["SKILL.md"]


OLD = '{"prompt": "a", "should_trigger": true}'
NEW = '{"prompt": "周报", "should_trigger": false}'
TALL = '{\n    "query": "%s",\n    "should_trigger": %s\n  }'


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("triggers.json", "[]", '[\n  {"query": "周报", "should_trigger": false}\n]'),
        ("a.json", f"\ufeff[\r\n\t{OLD}\r\n]", f"\ufeff[\r\n\t{OLD},\r\n\t{NEW}\r\n]"),
        ("a.json", f'{{"n": 1.0, "evals": [{OLD}]}}', f'{{"n": 1.0, "evals": [{OLD}, {NEW}]}}'),
        ("a.jsonl", OLD, f"{OLD}\n{NEW}\n"),
        (
            "a.json",
            f"[\n  {TALL % ('a', 'true')}\n]",
            f"[\n  {TALL % ('a', 'true')},\n  {TALL % ('周报', 'false')}\n]",
        ),
        (
            "a.json",
            '{"should_trigger": ["a"]}',
            '{"should_trigger": ["a"], "should_not_trigger": ["周报"]}',
        ),
    ],
)
def test_a_new_test_leaves_the_rest_of_its_file_alone(folder, applied, name, before, after):
    path = folder / "evals" / name
    path.parent.mkdir()
    path.write_bytes(before.encode())
    applied(add_test_plan(folder, "周报", should_trigger=False))
    assert path.read_bytes().decode() == after
    with pytest.raises(StudioError, match="already says that this should not trigger"):
        add_test_plan(folder, "周报", should_trigger=True)


def test_a_broken_file_of_tests_is_left_alone(machine, folder):
    machine.write(f"{SKILL}/evals/triggers.json", "[{")
    with pytest.raises(StudioError, match="not valid JSON"):
        add_test_plan(folder, "a", should_trigger=True)
