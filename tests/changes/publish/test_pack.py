import os
import zipfile

import pytest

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
