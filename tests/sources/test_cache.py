import os
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import skill_studio
from skill_studio import load_catalog
from skill_studio.agents.registry import AGENTS
from skill_studio.core.parser import Parser
from skill_studio.diagnosis.lint.checker import Linter
from skill_studio.sources.cache import FEWEST_ENTRIES

ODD_FIELDS = (
    "description: >\n  Folded, with 中文.\nmetadata:\n  tags: [a, b]",
    "description: Use when: it has a colon",
    "description: 'never closed",
    "description: One\ndescription: Two",
    "name: only-a-name",
)


@pytest.fixture
def world(machine):
    for number in range(FEWEST_ENTRIES):
        machine.skill(f"plain-{number}", f"description: Does job {number}.")
    for number, fields in enumerate(ODD_FIELDS):
        machine.skill(f"odd-{number}", fields)
    (machine.cwd / ".agents").symlink_to(".claude")
    return machine.world.with_cache()


@pytest.fixture
def parsed(monkeypatch):
    """The bytes that any parser is given from now on."""
    given, read = [], Parser.read
    monkeypatch.setattr(Parser, "read", lambda self, data: given.append(data) or read(self, data))
    return given


def files(world):
    return sorted(world.cache_dir.glob("*"))


def facts(catalog):
    def error(skill):
        found = skill.header.frontmatter.error
        return found and (type(found), vars(found))

    def header(skill):
        return repr(skill.header), error(skill)

    return [(*skill._replace(header=header(skill)),) for skill in catalog.skills], catalog.listing


@pytest.mark.parametrize("agent", AGENTS)
def test_a_catalog_from_the_cache_equals_a_fresh_one(world, agent):
    fresh = facts(load_catalog(replace(world, cache_dir=None), agent))
    assert facts(load_catalog(world, agent)) == fresh
    assert facts(load_catalog(world, agent)) == fresh


def test_only_new_bytes_are_parsed_though_size_and_time_stay(machine, world, parsed):
    load_catalog(world)
    path = machine.cwd / ".claude/skills/plain-1/SKILL.md"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"job", b"bob"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    parsed.clear()
    assert load_catalog(world).find("plain-1").description == "Does bob 1."
    assert parsed == [path.read_bytes()]


def test_text_that_is_gone_leaves_the_cache(machine, world):
    load_catalog(world)
    (file,) = files(world)
    assert b"Does job 7." in file.read_bytes()
    shutil.rmtree(machine.cwd / ".claude/skills/plain-7")
    load_catalog(world)
    assert b"Does job 7." not in file.read_bytes()
    shutil.rmtree(machine.cwd / ".claude/skills")
    load_catalog(world)
    assert files(world) == []


@pytest.mark.parametrize(
    "fields",
    [
        "description: Deploys.\nmetadata:\n  token: {}",
        "description: Deploys with API_KEY={}",
        "description: Deploys.\npassword: {}",
        "description: Use when: the password={} is set",
        "description: Deploys.\nhooks:\n  Stop:\n    - command: deploy --token {}",
    ],
)
def test_a_secret_is_never_stored_and_costs_no_rewrite(machine, world, fields):
    secret = "q8Zr41Lw" + "mN07xTb3"
    machine.skill("deploy", fields.format(secret))
    for _ in range(2):
        catalog = load_catalog(world)
        Linter().lint(catalog)
        assert secret in str(catalog.find("deploy").header)
        assert not [file for file in files(world) if secret.encode() in file.read_bytes()]
    written = [file.stat().st_ino for file in files(world)]
    Linter().lint(load_catalog(world))
    assert len(written) == 2
    assert [file.stat().st_ino for file in files(world)] == written


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:99], lambda data: data.replace(b"job", b"bob")]
)
def test_a_damaged_file_counts_as_empty(world, damage):
    expected = facts(load_catalog(world))
    (file,) = files(world)
    file.write_bytes(damage(file.read_bytes()))
    assert facts(load_catalog(world)) == expected


def test_a_cache_that_cannot_be_written_costs_no_answer(machine, world):
    machine.write("home/.cache", "in the way")
    assert load_catalog(world).find("plain-1").description == "Does job 1."


def test_a_few_skills_and_the_api_write_nothing(machine):
    machine.skill("notes")
    load_catalog(machine.world.with_cache())
    assert machine.world.cache_dir is None
    assert not (machine.home / ".cache").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_it(world):
    load_catalog(world)
    assert [stat.S_IMODE(file.stat().st_mode) for file in files(world)] == [0o600]


def test_a_change_to_our_code_empties_it(machine, world, tmp_path):
    code = tmp_path / "code/skill_studio"
    shutil.copytree(Path(skill_studio.__file__).parent, code)

    def listed():
        env = os.environ | {"PYTHONPATH": str(code.parent), "XDG_CACHE_HOME": str(tmp_path / "c")}
        command = [sys.executable, "-m", "skill_studio", "list", "--json"]
        return subprocess.check_output(command, cwd=machine.cwd, env=env, encoding="utf-8")

    assert "Does job 1." in listed()
    assert list(tmp_path.glob("c/skill-studio/*"))
    parser = code / "core/parser.py"
    parser.write_text(parser.read_text("utf-8").replace('data.decode("u', 'data.lower().decode("u'))
    assert "does job 1." in listed()
