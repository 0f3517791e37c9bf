"""The choices behind the key that fixes."""

import os
import subprocess
import sys

import pytest

from skill_studio.changes.journal.apply import apply
from skill_studio.changes.plan import Plan
from skill_studio.core.text import cells
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.present.duplicates import difference_lines
from skill_studio.services.editing import is_users_file, open_file
from skill_studio.services.remedies.action_words import Way, action_word, ways
from skill_studio.services.remedies.choices import plugin_off, remedies_by, remedies_for
from skill_studio.services.remedies.remedy import CopyCommand, OpenEditor, RunAction
from skill_studio.services.remedies.settings import room_for
from skill_studio.services.undo import undo_plan
from skill_studio.tui.actions import ACTIONS
from tests.changes.remedy_cases import CASES, LOCK, catalog_of, findings_of
from tests.changes.trees import snapshot
from tests.diagnosis.asking import lint
from tests.diagnosis.place_cases import NAMED, RIGHT, SKILLS, in_plugin
from tests.machine import HEALTHY, skill_text

DESCRIBED = f"description: {HEALTHY}"


def choices(machine, code, file=""):
    catalog = machine.catalog()
    remedies = remedies_for(catalog, findings_of(catalog, code), file)
    return {remedy.label: remedy for remedy in remedies}


def take(machine, remedy):
    apply(remedy.step, machine.world)


def problems(machine):
    return [found.code for found in lint(machine.catalog()) if found.is_problem]


def assert_opens(catalog, editor):
    assert is_users_file(catalog, editor.path, editor.skill_id)
    assert open_file(editor.path).count(b"\n") + 1 >= (editor.line or 1)


def test_every_error_and_warning_has_a_case():
    grave = {cause.value for cause, info in CAUSES.items() if info.severity != "hint"}
    assert not grave - {code for code, _, _ in CASES.values()}


@pytest.mark.parametrize("name", CASES)
def test_a_cause_leads_somewhere(machine, name):
    code, _, lay = CASES[name]
    if code == "not-executable" and os.name == "nt":
        pytest.skip("Windows has no run bit")
    flags = lay(machine) or {}
    catalog = catalog_of(machine, name, flags)
    findings = findings_of(catalog, code)
    remedies = remedies_for(catalog, findings)
    assert 0 < len(remedies) == len({remedy.label for remedy in remedies}) <= 7
    assert cells(action_word(catalog, findings)) <= 12
    assert remedies[:1] == remedies_by(*next(ways(catalog, findings)), findings)[:1]
    before = snapshot(machine)
    for remedy in remedies:
        assert cells(remedy.label) <= 70 and remedy.gain
        match remedy.step:
            case Plan():
                take(machine, remedy)
                after = catalog_of(machine, name, flags)
                if remedy.then:
                    assert_opens(after, remedy.then)
                else:
                    assert code not in {found.code for found in lint(after)}, remedy.label
                apply(undo_plan(machine.world), machine.world)
                assert snapshot(machine) == before
            case OpenEditor():
                assert remedy is remedies[-1]
                assert_opens(catalog, remedy.step)
            case RunAction(action_id):
                assert action_id in ACTIONS
            case CopyCommand(command):
                assert command


def test_the_words_import_no_plans():
    script = "import sys, skill_studio.services.remedies.action_words; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = ("changes.plan", "services.fit", "services.remedies.remedy", "diagnosis.lint.checker")
    assert not {f"skill_studio.{name}" for name in heavy} & set(done.stdout.split())


def test_every_word_fits():
    assert max(map(cells, Way)) <= 12


def test_each_way_to_make_room_is_enough(machine):
    long = "description: " + "Does one of many things. " * 40
    in_plugin(machine, "idle", skill_text(long.replace("one", "two")))
    for name in "abcdefgh":
        machine.skill(name, f"{long} {name}", body=name, tier="user")
    machine.skill("notes", long.replace("many", "few"))
    machine.write("home/.claude.json", {"skillUsage": {}})
    machine.write("project/.claude/settings.json", {"skillListingBudgetFraction": 0.004})
    catalog = machine.catalog()
    remedies = list(room_for(catalog, [catalog.find("notes")]))
    assert catalog.find("notes").state == "name-only"
    assert [each.label.split()[0] for each in remedies] == ["List", "Raise", "Type"]
    assert "more characters go with every request" in remedies[1].gain
    for remedy in remedies[:2]:
        take(machine, remedy)
        assert machine.states()["notes"] == "active"
        apply(undo_plan(machine.world), machine.world)


def test_a_skill_set_to_name_only_gets_its_description_back(machine):
    machine.skill("notes")
    machine.write("home/.claude/settings.json", {"skillOverrides": {"notes": "name-only"}})
    catalog = machine.catalog()
    [remedy] = list(room_for(catalog, [catalog.find("notes")]))
    take(machine, remedy)
    assert machine.states() == {"notes": "active"}


@pytest.mark.parametrize(
    ("label", "left"),
    [
        ("Keep your own copy", {"notes": "user"}),
        ("Keep the project's copy", {"notes": "project"}),
        ("Rename the project's to notes-project", {"notes": "user", "notes-project": "project"}),
        ("Rename your own to notes-user", {"notes": "project", "notes-user": "user"}),
    ],
)
def test_a_duplicate_is_kept_or_renamed(machine, label, left):
    machine.write("home/.claude/skills/notes/SKILL.md", NAMED)
    machine.write(RIGHT, NAMED + "More.\n")
    remedy = choices(machine, "shadowed")[label]
    assert {skill.tier for skill in remedy.compares} == {"user", "project"}
    assert ("every project" in remedy.gain or "other projects" in remedy.gain) == (
        left["notes"] == "project"
    )
    take(machine, remedy)
    assert {each.name: each.tier for each in machine.catalog().skills if each.path} == left


def test_many_duplicates_are_one_plan(machine):
    for name in "ab":
        machine.skill(name, f"{DESCRIBED} {name}")
        machine.skill(name, f"{DESCRIBED} {name}", tier="user")
    take(machine, choices(machine, "shadowed")["Keep one copy of each"])
    assert (problems(machine), machine.states()) == ([], {"a": "active", "b": "active"})


@pytest.mark.parametrize(
    ("paths", "file", "pattern", "after"),
    [
        (" src/**/*.ts", "src/ui/a.tsx", "src/**/*.tsx", " src/**/*.ts, src/**/*.tsx"),
        (" ['src/*.ts']", "src/ui/a.ts", "src/**/*.ts", ' ["src/*.ts", "src/**/*.ts"]'),
        (
            "\n  - 'src/*.ts' # ours",
            "src/ui/a.ts",
            "src/**/*.ts",
            "\n  - 'src/*.ts' # ours\n  - src/**/*.ts",
        ),
    ],
)
def test_the_nearest_pattern_wakes_the_skill(machine, paths, file, pattern, after):
    def saved(paths):
        return ("\ufeff" + skill_text(f"paths:{paths}\n# 说明\n{DESCRIBED}")).replace("\n", "\r\n")

    path = machine.write(RIGHT, saved(paths))
    other = file.replace("a.", "b.")
    for name in (file, other, "docs/c.md"):
        machine.write(f"project/{name}")
    first, *_ = choices(machine, "standby", file).values()
    assert first.label == f"Add {pattern}"
    assert f"1 other file in the project: {other}." in first.gain
    take(machine, first)
    assert path.read_bytes() == saved(after).encode()


@pytest.mark.parametrize("file", ["app/[id]/a,b.tsx", "gen/a.ts", "文档/说 明.md", "Makefile"])
def test_every_pattern_matches_an_awkward_file(machine, file):
    machine.skill("notes", f"{DESCRIBED}\npaths: '*.ts, !gen/*.ts'")
    added = [each for each in choices(machine, "standby", file).values() if "Add" in each.label]
    assert added
    for remedy in added:
        take(machine, remedy)
        assert machine.catalog().find("notes").header.condition.match(file)
        apply(undo_plan(machine.world), machine.world)


def test_standby_with_no_file_opens_paths(machine):
    path = machine.skill("notes", f"{DESCRIBED}\npaths: '*.ts'")
    [remedy] = choices(machine, "standby").values()
    assert remedy.step == OpenEditor(path, 3, str(path))


def test_an_absolute_pattern_gives_way_to_its_end(machine):
    machine.skill("notes", f"{DESCRIBED}\npaths: ~/old/shop/src/*.ts")
    machine.write("project/src/a.ts")
    take(machine, choices(machine, "paths-never-match")["Write src/*.ts"])
    assert machine.catalog().find("notes").header.condition.match("src/a.ts")


@pytest.mark.parametrize("place", ["home/src/moved/notes", "home/.agents/skills/notes"])
def test_a_broken_link_is_aimed_at_a_namesake(machine, place):
    file = machine.write(f"{place}/SKILL.md", NAMED)
    machine.link("home/.claude/skills/notes", machine.home / "src/notes")
    first, *_, last = choices(machine, "broken-link").values()
    assert last.label == "Remove the link"
    take(machine, first)
    skill = machine.catalog().find("notes")
    assert (skill.state, skill.real_path) == ("active", os.path.realpath(file))


def test_a_broken_link_that_is_locked_is_synced(machine):
    machine.write("project/skills-lock.json", LOCK)
    machine.link(f"{SKILLS}/notes", "../../.agents/skills/notes")
    first, _ = choices(machine, "broken-link").values()
    assert first.step == RunAction("sync")


def test_tools_is_removed_or_renamed(machine):
    machine.skill("notes", f"{DESCRIBED}\ntools:\n  - Read\n  - Bash")
    remove, rename, _ = choices(machine, "misspelt-key").values()
    assert "Read, Bash" in rename.gain and "every command" in rename.gain
    assert list(remove.step.drafts.values()) == [skill_text().encode()]
    take(machine, rename)
    assert list(machine.catalog().find("notes").header.allowed_tools) == ["Read", "Bash"]


@pytest.mark.parametrize(
    ("codec", "name", "words"),
    [
        ("gbk", "GBK", "整理每周的周报"),
        ("big5", "Big5", "整理每週的週報"),
        ("shift_jis", "Shift-JIS", "週報をまとめる"),
        ("cp1252", "Windows-1252", "Résumé du café"),
        ("utf-16", "UTF-16", "整理每周的周报"),
    ],
)
def test_the_user_picks_the_encoding_by_its_sample(machine, codec, name, words):
    text = skill_text(f"description: {words}").replace("\n", "\r\n")
    path = machine.write(RIGHT, text.encode(codec))
    [remedy] = [
        each
        for each in choices(machine, "not-utf8").values()
        if words in each.gain and name in each.label
    ]
    take(machine, remedy)
    assert path.read_bytes() == text.encode()


def test_one_pasted_line_is_converted_alone(machine):
    sound = skill_text("description: 整理每周的周报").encode()
    path = machine.write(RIGHT, sound + "café\n".encode("cp1252"))
    take(machine, choices(machine, "not-utf8")["Convert from Windows-1252 (Western)"])
    assert path.read_bytes() == sound + "café\n".encode()


@pytest.mark.parametrize("name", ["notes", "notes-own"])
def test_a_strangers_skill_is_copied_under_a_free_name(machine, name):
    theirs = in_plugin(machine, text=NAMED + "!`npm test`\n")
    if name != "notes":
        machine.skill("notes", tier="user")
    offered = choices(machine, "shell-not-allowed")
    assert list(offered) == [
        "Switch kit off here",
        "Switch kit off in every project",
        "Copy the skill to edit it",
    ]
    copy = offered["Copy the skill to edit it"]
    take(machine, copy)
    assert copy.then[:2] == (machine.home / f".claude/skills/{name}/SKILL.md", 6)
    assert machine.states()[name] == machine.states()["kit:notes"] == "active"
    assert theirs.read_text("utf-8") == NAMED + "!`npm test`\n"


def test_switching_a_plugin_off_names_what_was_used(machine):
    in_plugin(machine)
    machine.write(
        "home/.claude.json", {"skillUsage": {"kit:notes": {"usageCount": 2, "lastUsedAt": 1}}}
    )
    catalog = machine.catalog()
    here, _ = plugin_off(catalog, catalog.survey.plugins[0])
    assert "you have used kit:notes" in here.gain
    assert f"frees {catalog.entries[catalog.find('kit:notes').id].cost} characters" in here.gain


def test_missing_files_come_from_another_copy_or_are_created(machine):
    body = "See [the format](FORMAT.md) and [the terms](TERMS.md).\n"
    path = machine.skill("notes", body=body, tier="user")
    assert choices(machine, "missing-file")["Start writing 2 files"].then.path == path.with_name(
        "FORMAT.md"
    )
    machine.skill("notes", body=body)
    for name in ("FORMAT.md", "TERMS.md"):
        machine.write(f"{SKILLS}/notes/{name}", name)
    take(machine, choices(machine, "missing-file")["Copy 2 files here"])
    assert path.with_name("TERMS.md").read_text("utf-8") == "TERMS.md"


@pytest.mark.parametrize(("is_shared", "start"), [(False, "${CLAUDE_SKILL_DIR}/"), (True, "")])
def test_a_wrong_path_is_corrected_wherever_it_stands(machine, is_shared, start):
    body = "Run:\n\n```sh\npython {0}scripts/a.py\npython {0}scripts/a.py --all\n```\n"
    folder = "home/.agents/skills/notes" if is_shared else "home/.claude/skills/notes"
    path = machine.write(f"{folder}/SKILL.md", NAMED + body.format("skills/notes/"))
    machine.write(f"{folder}/scripts/a.py")
    if is_shared:
        machine.link("home/.claude/skills/notes", path.parent)
    take(machine, choices(machine, "missing-file")["Correct the text"])
    assert (path.read_text("utf-8"), problems(machine)) == (NAMED + body.format(start), [])


def test_a_call_of_a_missing_skill_becomes_optional(machine):
    path = machine.skill("notes", body="Invoke the `ship` skill with the list.\n")
    take(machine, choices(machine, "calls-hidden")["Make that step optional"])
    assert "`ship` skill (if it is available) with" in path.read_text("utf-8")


def test_all_of_a_skills_fixes_are_one_plan(machine):
    machine.skill("notes", f"{DESCRIBED}\nuser_invocable: false", "zero\u200bwidth\n")
    catalog = machine.catalog()
    findings = [found for found in lint(catalog) if found.is_problem]
    assert action_word(catalog, findings) == "fix all"
    take(machine, remedies_for(catalog, findings)[0])
    assert problems(machine) == []


@pytest.mark.parametrize("label", ["Move 2 skills", "Remove 2 skills"])
def test_no_empty_category_folder_is_left(machine, label):
    for name in "ab":
        machine.skill(f"team/docs/{name}", f"{DESCRIBED} {name}")
    before = snapshot(machine)
    take(machine, choices(machine, "nested-too-deep")[label])
    assert problems(machine) == []
    apply(undo_plan(machine.world), machine.world)
    assert snapshot(machine) == before


def test_the_comparison_names_the_other_files_that_differ(machine):
    for tier, only in (("user", "mine.md"), ("project", "ours.md")):
        folder = machine.skill("notes", tier=tier).parent
        for name, text in ((only, ""), ("same.md", ""), ("run.py", tier)):
            (folder / name).write_text(text)
    remedy = choices(machine, "shadowed")["Keep your own copy"]
    shown = [each.text for each in difference_lines(machine.catalog(), *remedy.compares)]
    assert remedy.is_a_loss
    assert shown[3:6] == ["- only: mine.md", "+ only: ours.md", "Not the same: run.py"]


def test_a_copy_is_not_kept_at_the_cost_of_what_it_links_to(machine):
    own, shared = (machine.skill("notes", tier=tier).parent for tier in ("user", "project"))
    (shared / "refs").mkdir()
    (own / "refs").symlink_to(shared / "refs")
    offered = choices(machine, "shadowed")
    assert "Keep the project's copy" in offered and "Keep your own copy" not in offered


def test_keeping_a_copy_leaves_those_that_lose_to_it(machine):
    for tier in ("user", "project"):
        machine.skill("notes", tier=tier)
    command = machine.write("project/.claude/commands/notes.md", "Notes.")
    catalog = machine.catalog()
    hidden = [each for each in findings_of(catalog, "shadowed") if each.path != command]
    take(machine, next(r for r in remedies_for(catalog, hidden) if "project's copy" in r.label))
    assert command.exists()
    assert machine.catalog().find("notes").path == machine.cwd / ".claude/skills/notes/SKILL.md"


def test_a_second_path_to_one_file_can_go_and_the_file_cannot(machine):
    real = machine.skill("notes", tier="user")
    link = machine.cwd / ".claude/skills/memo"
    machine.link("project/.claude/skills/memo", real.parent)
    [remedy] = [each for each in choices(machine, "same-file").values() if each.compares]
    take(machine, remedy)
    assert real.exists() and not link.is_symlink()


def test_a_broken_link_goes_without_the_files_beside_it(machine):
    script = machine.write("project/.claude/skills/notes/mine.py", "")
    (script.parent / "SKILL.md").symlink_to(machine.root / "gone.md")
    first, second, *_ = choices(machine, "broken-link").values()
    assert (second.label, second.is_a_loss) == ("Remove the folder, with 2 files", True)
    take(machine, first)
    assert list(script.parent.iterdir()) == [script]


def test_links_to_missing_files_can_be_removed(machine):
    body = (
        "If one is missing, skip it. Follow [格式](a.md) and [the rest](./b.md#top).\r\n"
        "Read [c](c.md), if it exists. Use [d.md](d.md).\r\n"
    )
    path = machine.skill("notes", body="")
    path.write_bytes(path.read_bytes() + body.encode())
    take(machine, choices(machine, "missing-file")["Remove the links"])
    kept = (
        "skip it. Follow 格式 and the rest.\r\nRead [c](c.md), if it exists. Use [d.md](d.md).\r\n"
    )
    assert path.read_bytes().endswith(kept.encode())


def test_the_editor_goes_to_the_fault_that_has_a_line(machine):
    machine.skill("notes", tier="user")
    path = machine.skill("notes", f"{DESCRIBED}\ntools: Read")
    catalog = machine.catalog()
    row = [*findings_of(catalog, "shadowed"), *findings_of(catalog, "misspelt-key")]
    assert remedies_for(catalog, row)[-1].step[:2] == (path, 3)


def test_the_nearest_pattern_to_a_dead_one_only_drops_its_dot(machine):
    machine.skill("notes", f"{DESCRIBED}\npaths: ./db/*.sql")
    assert next(iter(choices(machine, "paths-never-match", "db/a.sql"))) == "Write db/*.sql"


@pytest.mark.parametrize(("target", "is_same"), [("one", True), ("two", False)])
def test_copies_are_the_same_only_if_their_linked_folders_are(machine, target, is_same):
    for tier, name in (("user", "one"), ("project", target)):
        folder = machine.write(f"{name}/guide.md", name).parent
        (machine.skill("notes", tier=tier).parent / "refs").symlink_to(folder)
    copies = choices(machine, "shadowed")["Keep your own copy"].compares
    shown = " ".join(each.text for each in difference_lines(machine.catalog(), *copies))
    assert ("The copies are the same" in shown) == is_same
    assert ("Not the same: refs" in shown) != is_same
