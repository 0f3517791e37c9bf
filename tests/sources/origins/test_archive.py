import zipfile

import pytest

from tests.machine import skill_text


def write_zip(machine, name, encoding, content="one"):
    """Without the flag that says UTF-8, unless `encoding` is None."""
    path = machine.root / "alpha.zip"
    stand_in = "Q" * len(name.encode(encoding)) if encoding else name
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("alpha/SKILL.md", skill_text())
        archive.writestr(f"alpha/{stand_in}", content)
    if encoding:
        path.write_bytes(path.read_bytes().replace(stand_in.encode(), name.encode(encoding)))
    return path


@pytest.mark.parametrize("name", ["目录.md", "说明.md"])
def test_the_named_encoding_serves_for_updates_too(machine, name):
    path = write_zip(machine, name, "gbk")
    assert machine.run("install", path, "--zip-encoding", "gbk", "--yes").code == 0
    write_zip(machine, name, "gbk", "two")
    assert machine.run("update", "--yes").code == 0
    installed = machine.cwd / ".claude/skills/alpha" / name
    assert installed.read_text() == "two"
    write_zip(machine, name, "utf-8", "three")
    assert machine.run("update", "--zip-encoding", "utf-8", "--yes").code == 0
    assert installed.read_text() == "three"


def test_names_that_pass_for_utf8_are_shown(machine):
    result = machine.run("install", write_zip(machine, "目录.md", "gbk"), "--dry-run")
    assert "alpha/Ŀ¼.md" in result.err and "--zip-encoding" in result.err


def test_names_that_are_not_utf8_are_shown_as_bytes(machine):
    result = machine.run("install", write_zip(machine, "文件.md", "gbk"), "--yes")
    assert result.code == 1 and not machine.states()
    assert r"\xce\xc4\xbc\xfe.md" in result.err and "--zip-encoding" in result.err


def test_stated_names_need_no_flag(machine):
    result = machine.run("install", write_zip(machine, "目录.md", None), "--yes")
    assert result.code == 0 and "encoding" not in result.err


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-16"])
def test_an_unknown_encoding_is_named(machine, encoding):
    for argv in (["install", write_zip(machine, "a.md", None)], ["update"]):
        result = machine.run(*argv, "--zip-encoding", encoding)
        assert result.code == 2 and f'"{encoding}" is not an encoding' in result.err
