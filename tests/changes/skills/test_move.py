import os

from skill_studio.changes.targets import read_only_reason
from skill_studio.sources.installs import read_record
from tests.changes.trees import change, refusal
from tests.machine import skill_text

SKILLS = "project/.claude/skills"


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
