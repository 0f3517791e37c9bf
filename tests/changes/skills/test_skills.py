import io
import os

import pytest

from skill_studio.agents.claude.frontmatter import PARSER
from skill_studio.changes.edits.frontmatter import with_name
from skill_studio.changes.skills.names import check_name
from skill_studio.changes.skills.new import TEMPLATES
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.skill import Tier
from skill_studio.sources.installs import read_record
from tests.changes.trees import change, refusal, snapshot
from tests.machine import skill_text

SKILLS = "project/.claude/skills"


@pytest.mark.parametrize(
    ("flags", "code"), [([], 1), (["--json"], 1), (["--dry-run"], 0), (["--dry-run", "--yes"], 0)]
)
@pytest.mark.parametrize(
    "line",
    [
        "new b",
        "disable a",
        "move a --to user",
        "copy a --to user",
        "link a --to user",
        "rename a b",
        "remove a",
    ],
)
def test_nothing_changes_unasked(machine, line, flags, code):
    machine.skill("a")
    before = snapshot(machine)
    assert machine.run(*line.split(), *flags).code == code
    assert snapshot(machine) == before
    assert not machine.world.state_dir.exists()


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("\n", 1), ("", 1)])
def test_a_terminal_is_asked(machine, monkeypatch, answer, code):
    file = machine.skill("a")
    monkeypatch.setattr("skill_studio.cli.confirmation.can_ask", lambda call: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert (machine.run("remove", "a").code, file.exists()) == (code, bool(code))


def test_json_says_what_was_done(machine):
    source = machine.skill("a").parent
    record = change(machine, "move", "a", "--to", "user", "--json").json
    assert record["applied"] is True
    assert record["changes"] == [
        {"action": "move", "path": str(machine.home / ".claude/skills/a"), "source": str(source)}
    ]


@pytest.mark.parametrize("name", ["release-notes", "发布说明"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_passes_lint(machine, template, name):
    change(machine, "new", name, "--template", template)
    assert machine.states() == {name: "standby" if template == "conditional" else "active"}
    result = machine.run("lint", "--json")
    assert result.code == 0
    assert [each for each in result.json["findings"] if each["severity"] != "hint"] == []


@pytest.mark.parametrize(
    "text", ['Use: "it" #1', "a --- b ------ c", "true", "[x]", "写\x1b发布说明 🎉", "it's \\n"]
)
def test_any_description_reads_back(machine, text):
    change(machine, "new", "123", "--description", text)
    header = machine.catalog().find("123").header
    assert (header.frontmatter.values, header.frontmatter.error) == (
        {"name": "123", "description": text},
        None,
    )


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a\\b", "C:x", "CON", "nul.txt", "a b", "x.", "synced", "x" * 65]
)
def test_an_unusable_name_is_refused(machine, name):
    machine.skill("a")
    assert refusal(machine, "new", name) == refusal(machine, "rename", "a", name)


def test_a_clash_is_known_before_writing(machine):
    machine.skill("deploy", tier="user")
    catalog = machine.catalog()
    assert "already exists" in check_name(catalog, "deploy", Tier.USER).error
    assert check_name(catalog, "deploy", Tier.PROJECT) == (
        None,
        (
            "The user skill at ~/.claude/skills/deploy/SKILL.md is also named deploy, "
            "and comes first.",
        ),
    )


def test_a_name_with_two_copies_needs_a_path(machine):
    ours, users = machine.skill("deploy"), machine.skill("deploy", tier="user")
    assert "~/.claude/skills/deploy" in refusal(machine, "remove", "deploy")
    assert "already exists" in refusal(machine, "move", "deploy", "--to", "user")
    change(machine, "remove", ".claude/skills/deploy")
    assert (ours.exists(), users.exists()) == (False, True)


def test_removing_a_link_leaves_its_target(machine):
    target = machine.write("home/dotfiles/a/SKILL.md", skill_text())
    link = machine.link(f"{SKILLS}/a", target.parent)
    change(machine, "remove", "a")
    assert (os.path.lexists(link), target.read_text()) == (False, skill_text())


def test_a_stray_skill_file_does_not_take_its_folder_along(machine):
    machine.skill("a")
    change(machine, "remove", machine.write(f"{SKILLS}/SKILL.md", skill_text()))
    assert machine.states() == {"a": "active"}


def test_read_only_skills_say_why_and_can_be_copied(machine):
    machine.skill("policy", tier="managed").chmod(0o444)
    cached = machine.write(f"{machine.plugin()}/skills/review/SKILL.md", skill_text())
    for name, word in {
        "policy": "managed",
        "kit:review": "cache",
        "simplify": "built into",
    }.items():
        for words in (["remove", name], ["rename", name, "x"], ["move", name, "--to", "user"]):
            assert word in refusal(machine, *words)
        change(machine, "copy", name)
    assert {path.name for path in (machine.root / SKILLS).iterdir()} == {
        "policy",
        "review",
        "simplify",
    }
    assert (machine.root / SKILLS / "policy/SKILL.md").stat().st_mode & 0o200
    link = machine.link(f"{SKILLS}/mine", cached.parent)
    catalog = machine.catalog()
    assert "cache" in read_only_reason(catalog, catalog.find("mine"))
    change(machine, "remove", link)


def test_links_to_in_and_of_a_skill_survive_a_move(machine):
    machine.skill("a")
    machine.write("project/docs/notes.md", "Notes")
    machine.write("project/vendor/b/SKILL.md", skill_text())
    machine.link(f"{SKILLS}/a/notes.md", "../../../docs/notes.md")
    machine.link(f"{SKILLS}/a/self.md", "SKILL.md")
    machine.link(f"{SKILLS}/b", "../../vendor/b")
    other = machine.link("project/.agents/skills/a", "../../.claude/skills/a")
    change(machine, "move", "a", "b", "--to", "user")
    moved = machine.home / ".claude/skills"
    assert (other / "notes.md").read_text() == "Notes"
    assert (other.resolve(), os.readlink(moved / "a/self.md")) == (moved / "a", "SKILL.md")
    assert (moved / "b").resolve() == machine.cwd / "vendor/b"


def test_a_move_takes_the_place_of_its_own_link(machine):
    machine.skill("a")
    change(machine, "link", "a", "--to", "user")
    change(machine, "move", "a", "--to", "user")
    assert not (machine.home / ".claude/skills/a").is_symlink()
    assert machine.states() == {"a": "active"}


def test_a_link_inside_the_project_is_relative(machine):
    machine.write("project/.agents/skills/a/SKILL.md", skill_text())
    change(machine, "link", "a")
    assert os.readlink(machine.root / SKILLS / "a") == "../../.agents/skills/a"


def test_a_copy_shares_no_skill_file_with_its_original(machine):
    machine.link(f"{SKILLS}/a/SKILL.md", machine.write("project/a.md", skill_text()))
    change(machine, "copy", "a", "--to", "user")
    copy = machine.home / ".claude/skills/a/SKILL.md"
    assert (copy.is_symlink(), copy.read_text()) == (False, skill_text())


def test_commands_stay_commands_and_loose_files_get_a_folder(machine):
    machine.write("project/.claude/commands/team/ship.md", "Ship")
    machine.write(f"{SKILLS}/loose.md", skill_text())
    change(machine, "move", "team:ship", "loose", "--to", "user")
    change(machine, "rename", "team:ship", "send")
    assert machine.states() == {"team:send": "active", "loose": "active"}


def test_an_installed_skill_keeps_its_source_until_it_is_removed(machine):
    change(machine, "install", machine.write("home/source/a/SKILL.md", skill_text()).parent)
    change(machine, "rename", "a", "b")
    change(machine, "move", "b", "--to", "user")
    assert read_record(machine.world, machine.home / ".claude/skills/b").origin.location.endswith(
        "source/a"
    )
    change(machine, "remove", "b")
    assert not list((machine.world.state_dir / "installs").iterdir())


def test_rename_takes_links_along_and_warns_of_rules(machine):
    machine.skill("a", "name: a\ndescription: About a")
    link = machine.link("home/.claude/skills/a", machine.root / SKILLS / "a")
    machine.write("project/.claude/settings.json", {"permissions": {"deny": ["Skill(a)"]}})
    assert "no longer apply" in change(machine, "rename", "a", "b").err
    assert (link / "SKILL.md").read_text() == skill_text("name: b\ndescription: About a")


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        (b"name:   old # old", "新", "name:   新 # old".encode()),
        (b"description: old\xff\r\nname: 'old'", "it's", b"description: old\xff\r\nname: 'it''s'"),
        (
            b'"name": "old"\r\nmetadata:\r\n  name: old',
            "new",
            b'"name": "new"\r\nmetadata:\r\n  name: old',
        ),
        (b"name: >\r\n  old", "new", b"name: >\r\n  new"),
        (b"name: old\r\ndescription: a: b", "1e3", b'name: "1e3"\r\ndescription: a: b'),
        (b"name: old\r\nbroken\r\n  - yaml: [", "new", b"name: new\r\nbroken\r\n  - yaml: ["),
    ],
)
def test_only_the_names_value_changes(before, name, after):
    file = b"\xef\xbb\xbf---\r\n%b\r\n---\nname: old"
    assert with_name(file % before, "old", name, PARSER) == file % after
