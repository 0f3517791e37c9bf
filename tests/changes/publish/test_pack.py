import os
import zipfile

import pytest

from skill_studio.changes.skills.templates import TEMPLATES
from skill_studio.core.parser import OPEN_FORMAT
from skill_studio.diagnosis.rules.portable import open_format_faults
from tests.machine import HEALTHY
from tests.upstream import contents

FIELDS = f"name: notes\ndescription: {HEALTHY}"


def test_a_pack_installs_as_the_same_skill(machine):
    skill = machine.skill("notes", FIELDS)
    machine.write("project/.claude/skills/notes/脚本/run.sh", "echo\r\n").chmod(0o755)
    for litter in (".git/config", "node_modules/x/a.js", ".DS_Store", ".env"):
        machine.write(f"project/.claude/skills/notes/{litter}", "x")
    assert ".env is left out" in machine.run("pack", "notes", "--yes").err
    with zipfile.ZipFile(machine.cwd / "notes.zip") as packed:
        assert packed.namelist() == ["notes/SKILL.md", "notes/脚本/run.sh"]
    machine.run("install", "notes.zip", "--to", "user", "--yes")
    copy = machine.home / ".claude/skills/notes"
    assert (copy / "SKILL.md").read_bytes() == skill.read_bytes()
    assert os.access(copy / "脚本/run.sh", os.X_OK)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [(FIELDS + "\ncolour: red", "has no colour"), ("description: x", "no name")],
)
def test_a_skill_that_breaks_the_open_format_is_refused(machine, fields, fault):
    machine.skill("notes", fields)
    result = machine.run("pack", "notes", "--yes")
    assert (result.code, fault in result.err, (machine.cwd / "notes.zip").exists()) == (
        1,
        True,
        False,
    )


def test_an_existing_file_is_replaced_only_by_force(machine):
    machine.skill("notes", FIELDS)
    machine.write("project/notes.zip", "Mine.")
    before = contents(machine)
    assert machine.run("pack", "notes", "--yes").code == 1
    assert machine.run("pack", "notes", "--yes", "--force").code == 0
    assert zipfile.is_zipfile(machine.cwd / "notes.zip")
    machine.run("undo", "--yes")
    assert contents(machine) == before


def test_any_folder_packs_and_a_zip_never_holds_itself(machine):
    machine.write("project/drafts/notes/SKILL.md", f"---\n{FIELDS}\n---\n")
    words = ("pack", "drafts/notes", "--output", "drafts/notes", "--yes")
    assert machine.run(*words).code == 0
    assert "is up to date" in machine.run(*words).out


def test_a_link_out_and_a_bundled_skill_are_refused(machine):
    machine.skill("notes", FIELDS)
    machine.link("project/.claude/skills/notes/key", machine.write("home/secret", "private"))
    assert "leads out" in machine.run("pack", "notes", "--yes").err
    assert "cannot be packed" in machine.run("pack", "init", "--yes").err


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_template_packs_in_the_open_format(machine, template):
    machine.run("new", "notes", "--template", template, "--yes")
    source = (machine.cwd / ".claude/skills/notes/SKILL.md").read_bytes()
    result = machine.run("pack", "notes", "--yes")
    with zipfile.ZipFile(machine.cwd / "notes.zip") as archive:
        packed = OPEN_FORMAT.read(archive.read("notes/SKILL.md"))
    original = OPEN_FORMAT.read(source)
    assert list(open_format_faults(packed.header, "notes")) == []
    assert packed.body == original.body
    for key in original.header.frontmatter.values:
        is_kept = key in packed.header.frontmatter.values
        assert is_kept != (f"leaves out {key}," in result.err)


def test_only_an_agents_fields_are_cut_from_a_windows_file(machine):
    kept = f"\ufeff---\r\nname: notes\r\n%sdescription: {HEALTHY}\r\n---\r\n正文\r\n"
    machine.write("project/notes/SKILL.md", kept % "paths:\r\n  - src\r\n")
    machine.run("pack", "notes", "--yes")
    with zipfile.ZipFile(machine.cwd / "notes.zip") as archive:
        assert archive.read("notes/SKILL.md").decode() == kept % ""


def test_what_claude_ai_is_reported_to_refuse_is_a_warning(machine):
    machine.skill("claude-notes", "name: claude-notes\ndescription: Writes <b>notes</b>.")
    result = machine.run("pack", "claude-notes", "--yes")
    assert result.code == 0
    assert "XML tag, such as <b>" in result.err
    assert 'a name that holds "claude"' in result.err
