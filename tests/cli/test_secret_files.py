import zipfile

import pytest

from tests.machine import skill_text

KEY = "-----BEGIN PRIVATE KEY-----\nplumtree{0}\n-----END PRIVATE KEY-----\n"
FILES = {
    ".env": 'A="first\nplumtree{0}=\nlast"\n# B=plumtree\n',
    ".env.local": "A=plumtree{0}\n",
    ".env.example": "A=plumtree{0}\n",
    "config/PROD.env": "A=plumtree{0}\n",
    "id_ed25519": KEY,
    "credentials.json": '"plumtree{0}"',
    "notes.txt": KEY,
    ".mcp.json": '{{"db": {{"command": "db", "args": ["plumtree{0}"], '
    '"env": {{"A": "plumtree"}}}}}}',
}


def write_source(machine, version):
    text = skill_text("name: alpha\ndescription: Handles alpha.", f"Version {version}.\n")
    machine.write("source/alpha/SKILL.md", text)
    for name, content in FILES.items():
        machine.write(f"source/alpha/{name}", content.format(version))
    return machine.root / "source/alpha"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_no_command_shows_a_secret(machine, flags):
    def check(*argv):
        said = ""
        for mode in ("--dry-run", "--yes"):
            result = machine.run(*argv, mode, *flags)
            assert result.code == 0, result.err
            said += result.out + result.err
        assert "plumtree" not in said
        return said

    source = write_source(machine, 1)
    machine.link("source/alpha/settings.txt", ".env")
    assert "Version 1" in check("install", source)
    installed = machine.cwd / ".claude/skills/alpha/.env"
    assert installed.read_bytes() == (source / ".env").read_bytes()
    (source / "settings.txt").unlink()
    write_source(machine, 2)
    assert "may hold secrets" in check("update")
    check("undo")
    for argv in (["show", "alpha"], ["why", "alpha"], ["lint"]):
        assert "plumtree" not in machine.run(*argv, *flags).out
    for change in (["copy", "--to", "user"], ["move", "--to", "user"], ["remove"]):
        check(*change, "alpha")
        check("undo")


def test_pack_leaves_secret_files_out(machine):
    source = write_source(machine, 1)
    allowed = ("--allow-secret", "notes.txt")
    result = machine.run("pack", source, "--yes", *allowed)
    with zipfile.ZipFile(machine.cwd / "alpha.zip") as archive:
        names = {name.removeprefix("alpha/") for name in archive.namelist()}
    assert names == {"SKILL.md", ".env.example", "notes.txt", ".mcp.json"}
    assert "config/PROD.env is left out" in result.err
    assert "notes.txt is packed with any secrets" in result.err
