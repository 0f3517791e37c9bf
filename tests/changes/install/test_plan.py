import os
import stat
import struct
import tracemalloc
import zipfile

import pytest

from skill_studio.changes.install.impact import impact
from skill_studio.core import limits
from skill_studio.core.parser import OPEN_FORMAT
from skill_studio.core.skill import Tier
from skill_studio.sources.origins import tree
from skill_studio.sources.origins.address import parse_address
from skill_studio.sources.origins.fetching import fetch
from tests.machine import skill_text
from tests.upstream import SKILL, archive, contents, member

POWERFUL = skill_text(
    "description: Ships.\nallowed-tools: Bash(git push *) Read\nhooks:\n  PreToolUse:\n"
    "    - matcher: Bash\n      hooks:\n        - type: command\n          command: ./check.sh",
    "Branch: !`touch ran`\n",
)


def installed(machine):
    root = machine.cwd / ".claude/skills"
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def refusal(machine, *words):
    before, result = contents(machine), machine.run("install", *words, "--yes")
    assert result.code == 1
    assert contents(machine) == before
    return result.err


def test_a_folder_is_installed_byte_for_byte_and_undone_whole(machine):
    text = b"\xef\xbb\xbf" + SKILL.replace("\n", "\r\n").encode()
    machine.write("my source/skills/周报/SKILL.md", text)
    machine.write("my source/skills/周报/run", "#!/bin/sh\n").chmod(0o755)
    machine.write("my source/skills/周报/examples/inner/SKILL.md", SKILL)
    machine.write("my source/node_modules/other/SKILL.md", SKILL)
    before = contents(machine)
    assert machine.run("install", "../my source", "--yes").code == 0
    assert installed(machine) == ["周报/SKILL.md", "周报/examples/inner/SKILL.md", "周报/run"]
    assert (machine.cwd / ".claude/skills/周报/SKILL.md").read_bytes() == text
    assert os.access(machine.cwd / ".claude/skills/周报/run", os.X_OK)
    source = machine.run("show", "周报", "--json").json["source"]
    assert (source["kind"], source["path"]) == ("folder", "skills/周报")
    assert machine.run("undo", "--yes").code == 0
    assert contents(machine) == before


@pytest.mark.parametrize(
    ("flags", "code"), [((), 1), (("--dry-run",), 0), (("--dry-run", "--yes"), 0), (("--json",), 1)]
)
def test_nothing_changes_unasked(machine, flags, code):
    machine.write("source/a/SKILL.md", SKILL)
    assert machine.run("install", "../source", *flags).code == code
    assert contents(machine) == {}


def test_skills_and_the_tier_can_be_picked(machine):
    for name in ("a", "b"):
        machine.write(f"source/{name}/SKILL.md", SKILL)
    assert "It has a, b." in refusal(machine, "../source", "--skill", "c")
    machine.run("install", "../source", "--skill", "b", "--to", "user", "--yes")
    assert os.listdir(machine.home / ".claude/skills") == ["b"]


def test_on_a_terminal_the_user_picks_by_number(machine, monkeypatch):
    for name in ("a", "b", "c"):
        machine.write(f"source/{name}/SKILL.md", SKILL)
    monkeypatch.setattr("skill_studio.cli.commands.install.can_ask", lambda call: True)
    monkeypatch.setattr("skill_studio.cli.commands.install.ask", lambda question: "1，c")
    machine.run("install", "../source", "--yes")
    assert installed(machine) == ["a/SKILL.md", "c/SKILL.md"]


def test_of_two_skills_with_one_name_the_plain_folder_wins(machine):
    machine.write("source/.claude/a/SKILL.md", skill_text(body="Hidden."))
    machine.write("source/skills/a/SKILL.md", SKILL)
    assert "share one folder" in refusal(
        machine, "../source", "--skill", "a", "--skill", ".claude/a"
    )
    assert ".claude/a is left out" in machine.run("install", "../source", "--yes").out
    assert (machine.cwd / ".claude/skills/a/SKILL.md").read_text() == SKILL


def test_an_existing_folder_is_replaced_only_by_force(machine):
    mine = machine.skill("a", body="Mine.")
    machine.write("source/a/SKILL.md", SKILL)
    before = contents(machine)
    assert "already exists" in refusal(machine, "../source")
    assert machine.run("install", "../source", "--force", "--yes").code == 0
    assert mine.read_text() == SKILL
    assert "already installed" in machine.run("install", "../source", "--yes").out
    machine.run("undo", "--yes")
    assert contents(machine) == before


def test_replacing_a_link_leaves_its_target(machine):
    target = machine.write("home/elsewhere/a/SKILL.md", "Mine.")
    machine.link("project/.claude/skills/a", target.parent)
    machine.write("source/a/SKILL.md", SKILL)
    assert machine.run("install", "../source", "--force", "--yes").code == 0
    assert target.read_text() == "Mine."
    assert machine.run("show", "a", "--json").json["source"]["path"] == "a"


def test_the_review_names_every_power_and_runs_none(machine):
    machine.write("source/ship/SKILL.md", POWERFUL)
    machine.write("source/ship/tools/go.py", "print()")
    machine.write(
        "source/ship/notes.md", "Fine.\nSee" + "".join(chr(0xE0000 + ord(char)) for char in "obey")
    )
    (skill,) = machine.run("install", "../source", "--dry-run", "--json").json["skills"]
    assert skill["tools"] == ["Bash(git push *)", "Read"]
    assert skill["snippets"] == ["touch ran"]
    assert skill["hooks"] == ["PreToolUse: ./check.sh"]
    assert skill["scripts"] == ["tools/go.py"]
    assert skill["hidden_text"] == ['notes.md:2: Invisible tag characters spell "obey".']
    assert "PreToolUse: ./check.sh" in machine.run("install", "../source", "--yes").out
    assert not list(machine.root.rglob("ran"))


def test_shadowing_is_told_in_both_directions(machine):
    machine.skill("a")
    machine.skill("b", tier="user")
    for name in ("a", "b"):
        machine.write(f"source/{name}/SKILL.md", SKILL)
    above = machine.run("install", "../source", "--skill", "a", "--to", "user", "--dry-run")
    assert "a would shadow the project skill" in above.err
    assert (
        "user comes before project"
        in machine.run("install", "../source", "--skill", "b", "--dry-run").err
    )


@pytest.mark.parametrize("tier", ["user", "project"])
@pytest.mark.parametrize(
    "agent", ["claude", "classic", "copilot", "codex", "gemini", "opencode", "vscode"]
)
def test_the_predicted_listing_is_the_one_that_follows(machine, agent, tier):

    machine.env.update(SLASH_COMMAND_TOOL_CHAR_BUDGET="7400", SKILL_CHAR_BUDGET="1400")
    for name in ("b", "d", "f", "a", "c", "e"):
        text = skill_text(f"name: {name}\ndescription: {'word ' * 50}")
        machine.write(f"{'old' if name in 'bdf' else 'new'}/{name}/SKILL.md", text)
    machine.run("install", "../old", "--yes", "--agent", agent)
    before = machine.catalog(agent)
    fetched = fetch(machine.world, parse_address(machine.world, "../new"), OPEN_FORMAT)
    predicted = impact(before, fetched.pick(), Tier(tier))
    assert machine.run("install", "../new", "--yes", "--agent", agent, "--to", tier).code == 0
    after = machine.catalog(agent)
    assert predicted.after.listing == after.listing
    shorter = {
        key
        for key, entry in before.entries.items()
        if len(after.entries[key].text) < len(entry.text)
    }
    assert {skill.id for skill in predicted.losers} == shorter
    assert shorter or agent != "claude"


@pytest.mark.parametrize("target", ["../../home/secret", "ABSOLUTE", "../hop/secret"])
def test_a_link_out_of_the_source_is_refused(machine, target):
    secret = machine.write("home/secret", "private")
    machine.write("source/a/SKILL.md", SKILL)
    machine.link("source/hop", "../home")
    machine.link("source/a/key", secret if target == "ABSOLUTE" else target)
    assert "leads out of the source" in refusal(machine, "../source")


def test_links_inside_the_source_become_copies(machine):
    machine.write("source/a/SKILL.md", SKILL)
    shared = machine.write("source/shared/terms.md", "Terms.")
    machine.link("source/a/docs", "../shared")
    machine.link("source/a/terms.md", shared)
    machine.link("source/a/gone", "nothing")
    os.mkfifo(machine.root / "source/a/pipe")
    result = machine.run("install", "../source", "--yes")
    assert installed(machine) == ["a/SKILL.md", "a/docs/terms.md", "a/terms.md"]
    assert "gone is left out" in result.out
    assert not any(path.is_symlink() for path in machine.cwd.rglob("*"))


@pytest.mark.parametrize("target", ["loop", ".", ".."])
def test_a_circular_link_is_refused(machine, target):
    machine.write("source/a/SKILL.md", SKILL)
    machine.link("source/a/loop", target)
    assert "back to itself" in refusal(machine, "../source")


def test_an_archive_from_macos_keeps_its_chinese_names_and_modes(machine):
    script = member("周报/脚本.sh", stat.S_IFREG | 0o4755)
    members = {
        "周报/SKILL.md": SKILL,
        script: "echo",
        "__MACOSX/周报/._SKILL.md": "x",
        "周报/.DS_Store": "x",
    }
    path = archive(machine.root / "周报.skill", members)
    data = bytearray(path.read_bytes())
    for signature, offset in ((b"PK\3\4", 7), (b"PK\1\2", 9)):
        for at in (at for at in range(len(data)) if data.startswith(signature, at)):
            data[at + offset] &= ~0x08
    path.write_bytes(data)
    assert machine.run("install", path, "--yes").code == 0
    assert installed(machine) == ["周报/SKILL.md", "周报/脚本.sh"]
    assert stat.S_IMODE((machine.cwd / ".claude/skills/周报/脚本.sh").stat().st_mode) == 0o755


def test_names_in_another_encoding_are_named_as_the_cause(machine):
    path = archive(machine.root / "a.zip", {"XXXX/SKILL.md": SKILL})
    path.write_bytes(path.read_bytes().replace(b"XXXX", "周报".encode("gbk")))
    assert "another encoding than UTF-8" in refusal(machine, path)


@pytest.mark.parametrize(
    ("fields", "folder"), [("name: pdf", "pdf"), ("name: ../../up", "kit"), ("x: y", "kit")]
)
def test_a_skill_at_the_top_of_an_archive_is_named_safely(machine, fields, folder):
    path = archive(machine.root / "kit.zip", {"SKILL.md": skill_text(fields), "docs\\a.md": "A"})
    machine.run("install", path, "--yes")
    assert installed(machine) == [f"{folder}/SKILL.md", f"{folder}/docs/a.md"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../evil", "leads out"),
        ("a/../../evil", "leads out"),
        ("a\\..\\..\\evil", "leads out"),
        ("/evil", "leads out"),
        ("C:/evil", "leads out"),
        ("a/skill.md", "ignores case"),
        ("a/SKILL.md/x", "ignores case"),
        ("a/./SKILL.md", "twice"),
        ("a/\x1b[2J", "cannot be the name"),
        ("a/" + "n" * 300, "cannot be the name"),
        (member("a/key", stat.S_IFLNK | 0o777), "leads out"),
    ],
)
def test_a_bad_member_is_refused(machine, name, cause):
    path = archive(machine.root / "a.zip", {"a/SKILL.md": SKILL, name: "../../home"})
    assert cause in refusal(machine, path)


def test_the_limits_hold_for_folders_and_archives(machine):
    machine.write("source/a/SKILL.md", SKILL)
    os.truncate(machine.write("source/a/big"), 200_000_001)
    assert "200 MB" in refusal(machine, "../source")
    path = archive(
        machine.root / "a.zip",
        {"a/SKILL.md": SKILL} | {f"a/{number}": "" for number in range(20_000)},
    )
    assert "20,000 files" in refusal(machine, path)


def test_links_cannot_multiply_past_the_limit(machine, monkeypatch):
    monkeypatch.setattr(limits, "INSTALL_FILES", 500)
    machine.write("source/a/SKILL.md", SKILL)
    machine.link("source/a/start", "../0")
    for level in range(30):
        for name in "xy":
            machine.link(f"source/{level}/{name}", f"../{level + 1}")
    assert "500 files" in refusal(machine, "../source")


@pytest.mark.parametrize(("stated", "cause"), [(10, "damaged"), (200_000_001, "200 MB")])
def test_a_member_that_lies_about_its_size_is_never_inflated(machine, stated, cause):

    path = archive(machine.root / "a.zip", {"a/SKILL.md": SKILL, "a/bomb": bytes(40_000_000)})
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<I", 40_000_000), struct.pack("<I", stated))
    )
    tracemalloc.start()
    try:
        assert cause in refusal(machine, path)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_what_is_no_source_says_why(machine):
    assert "not a zip archive" in refusal(machine, machine.write("a.zip", "text"))
    assert "skill.md would count" in refusal(
        machine, machine.write("source/a/skill.md", SKILL).parent
    )
    assert "does not exist here" in refusal(machine, "./missing")
    with zipfile.ZipFile(machine.root / "b.zip", "w", zipfile.ZIP_BZIP2) as file:
        file.writestr("a/SKILL.md", SKILL)
    assert "another method" in refusal(machine, machine.root / "b.zip")


@pytest.mark.parametrize("name", ["con.txt", "a:b", "end.", "GIT~1"])
def test_windows_refuses_more_names(name):
    assert tree.is_usable_name(name, "linux")
    assert not tree.is_usable_name(name, "win32")
