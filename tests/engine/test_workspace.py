"""A workspace equals a fresh scan after any edits, and reads only what changed."""

import os
import random
import shutil
from pathlib import Path

import pytest

from skill_studio.agents.registry import AGENTS, rule_set
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import Workspace, load
from skill_studio.sources import reader as reader_module
from tests.machine import skill_text

ROOTS = (
    "home/.claude/skills",
    "home/.agents/skills",
    "project/.claude/skills",
    "project/.agents/skills",
    "project/.github/skills",
    "home/.claude/plugins/cache/shop/kit/1.0.0/skills",
    "store",
)
NAMES = ("alpha", "beta", "gamma", "部署", "alpha/inner")
FIELDS = (
    "name: {name}\ndescription: Does {name}.",
    "name: {name}\ndescription: " + "Long words. " * 30,
    "name: alpha\ndescription: Takes a name.",
    "name: {name}\ndescription: Hidden.\ndisable-model-invocation: true",
    "name: {name}\ndescription: Waits.\npaths: '*.py'",
    "name: {name}\ndescription: [broken",
    "name: {name}\ndescription: Has: a colon",
    "name: {name}",
)
BODIES = ("One.\n", "Two $ARGUMENTS\n", "\n\n# 标题\n", "", "Long line.\n" * 30_000)
SETTINGS = (
    ("project/.claude/settings.json", {"skillOverrides": {"alpha": "off"}}),
    ("project/.claude/settings.json", {"skillListingBudgetFraction": 0.0001}),
    ("project/.claude/settings.json", "{broken"),
    ("project/.gemini/settings.json", {"skills": {"disabled": ["beta"]}}),
    ("project/opencode.json", {"permission": {"skill": {"beta": "deny"}}}),
    ("project/.claude/commands/alpha.md", skill_text()),
)
BESIDE = (
    ("agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n"),
    (".claude-plugin/plugin.json", {"name": "inside"}),
    (".SKILL.md.swp", "swap"),
    ("notes.md", "Notes."),
)


class Editor:
    """Makes one random change at a time, and names the paths as a watcher does."""

    def __init__(self, machine, seed):
        self.machine = machine
        self.pick = random.Random(seed).choice

    def edit(self):
        before = self.entries()
        changes = [self.body] * 5 + [self.create] * 3 + [self.fields] * 2
        changes += [self.delete, self.rename, self.link, self.setting, self.plugin, self.beside]
        for _ in range(self.pick((1, 1, 1, 3))):
            self.pick(changes)()
        paths = {path for path, _ in before.items() ^ self.entries().items()}
        # Of a folder that came or went, only the top is sure to be reported.
        return {path for path in paths if path.parent not in paths}

    def entries(self):
        entries = {}
        for parent, folders, files in os.walk(self.machine.root):
            for name in folders + files:
                path = Path(parent, name)
                if path.is_symlink():
                    entries[path] = os.readlink(path)
                else:
                    entries[path] = None if name in folders else path.read_bytes()
        return entries

    def file(self):
        files = [path for path in self.entries() if path.name == "SKILL.md" and path.is_file()]
        return self.pick(sorted(files)) if files else self.create()

    def free_place(self):
        path = self.machine.root / self.pick(ROOTS) / self.pick(NAMES[:-1])
        path.parent.mkdir(parents=True, exist_ok=True)
        remove(path)
        return path

    def text(self, name):
        return skill_text(self.pick(FIELDS).format(name=name), self.pick(BODIES))

    def create(self):
        name = self.pick(NAMES)
        root = self.machine.root / self.pick(ROOTS)
        for path in (root / name.partition("/")[0], root / name / "SKILL.md"):
            if path.is_symlink():
                path.unlink()
        return self.machine.write(root / name / "SKILL.md", self.text(name))

    def body(self):
        file = self.file()
        head = file.read_bytes().partition(b"\n---\n")[0]
        file.write_bytes(head + b"\n---\n" + self.pick(BODIES).encode())

    def fields(self):
        file = self.file()
        file.write_bytes(self.text(file.parent.name).encode())

    def delete(self):
        file = self.file()
        remove(self.pick((file, file.parent, file.parent, file.parent.parent)))

    def rename(self):
        place = self.free_place()
        file = self.file()
        if not os.path.lexists(place):
            file.parent.rename(place)
        else:
            file.rename(file.with_name("skill.md"))

    def link(self):
        file = self.file()
        place = self.free_place()
        if self.pick((True, False)):
            place.symlink_to(file.parent)
        else:
            place.mkdir()
            (place / "SKILL.md").symlink_to(file)

    def setting(self):
        self.machine.write(*self.pick(SETTINGS))

    def plugin(self):
        self.machine.plugin(enabled=self.pick((True, True, False)))

    def beside(self):
        name, content = self.pick(BESIDE)
        self.machine.write(self.file().parent / name, content)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def answers(catalog):
    """Skills as text, because two errors of the same words are not equal."""
    skills = [repr(skill) for skill in (*catalog.survey.skills, *catalog.skills)]
    places = (catalog.reader.trees, catalog.reader.files)
    return skills, catalog.announcements, catalog.survey.problems, places


def opened(machine, agent="claude"):
    return Workspace(load(machine.world, rule_set(agent), SurveyInputs()))


def fresh(workspace, drafts=None):
    catalog = workspace.catalog
    return load(catalog.world, catalog.rules, catalog.survey.inputs, drafts=drafts)


@pytest.mark.parametrize("agent", AGENTS)
def test_after_any_edits_it_equals_a_fresh_scan(machine, agent):
    editor = Editor(machine, agent)
    for _ in range(8):
        editor.create()
    workspace = opened(machine, agent)
    shortcuts = 0
    for _ in range(50):
        before = workspace.catalog
        paths = editor.edit()
        workspace = workspace.changed(paths)
        assert answers(workspace.catalog) == answers(fresh(workspace)), paths
        shortcuts += bool(paths) and workspace.catalog.is_settled_like(before)
    assert shortcuts


@pytest.mark.parametrize("agent", AGENTS)
def test_any_drafts_equal_a_fresh_scan_with_them(machine, agent):
    editor = Editor(machine, agent)
    for _ in range(8):
        editor.create()
    editor.link()
    workspace = opened(machine, agent)
    for _ in range(12):
        file = editor.file()
        text = editor.text(file.parent.name).encode()
        drafts = editor.pick(({}, {file: text}, {file: file.read_bytes() + b"More."}))
        workspace = workspace.with_drafts(drafts)
        assert answers(workspace.catalog) == answers(fresh(workspace, drafts))


@pytest.fixture
def looked_at(monkeypatch):
    """The names of the skills whose files were looked at."""
    names = []
    status = reader_module._status

    def noting(path, limit):
        if path.name == "SKILL.md":
            names.append(path.parent.name)
        return status(path, limit)

    monkeypatch.setattr(reader_module, "_status", noting)
    return names


@pytest.mark.parametrize(
    ("name", "change", "keeps_states"),
    [
        ("alpha", {"body": "New."}, True),
        ("alpha", {"fields": "description: New."}, False),
        ("gamma", {}, False),
    ],
)
def test_only_the_changed_skill_is_read(machine, looked_at, name, change, keeps_states):
    machine.skill("alpha")
    machine.skill("beta")
    before = opened(machine)
    looked_at.clear()
    path = machine.skill(name, **change)
    after = before.changed({path, path.with_name("SKILL.md~")})
    assert set(looked_at) == {name}
    assert after.catalog.is_settled_like(before.catalog) == keeps_states


def test_an_unknown_path_looks_at_everything(machine):
    machine.skill("alpha")
    workspace = opened(machine)
    machine.skill("alpha", "description: Unreported.")
    after = workspace.changed({machine.root / "elsewhere"})
    assert after.catalog.find("alpha").description == "Unreported."


def test_values_that_python_calls_equal_are_a_change(machine):
    machine.skill("alpha", "description: true")
    workspace = opened(machine)
    path = machine.skill("alpha", "description: 1.00")
    assert workspace.changed({path}).catalog.find("alpha").description == "1"


@pytest.mark.parametrize(
    "read",
    [lambda reader, path: reader.read(path), lambda reader, path: reader.parsed(path, bytes)],
)
def test_a_scanner_that_reads_bodies_is_asked_again(machine, read):
    rules = rule_set("claude")

    class Thorough(type(rules.scanner)):
        def read_skill(self, found, root, reader):
            skill = super().read_skill(found, root, reader)
            return skill._replace(description=read(reader, found.path).decode()[-4:])

    rules = type(rules)()
    rules.scanner = Thorough(rules.about, rules.parser)
    machine.skill("alpha", body="Old.")
    workspace = Workspace(load(machine.world, rules, SurveyInputs()))
    path = machine.skill("alpha", body="New.")
    assert workspace.changed({path}).catalog.find("alpha").description == "New."


def test_a_manifest_that_comes_and_goes_beside_a_skill_is_noticed(machine):
    folder = machine.root / "home/.claude/skills/alpha"
    machine.write(folder / "SKILL.md", skill_text())
    workspace = opened(machine)

    machine.write(folder / ".claude-plugin/plugin.json", {"name": "inside"})
    workspace = workspace.changed({folder / ".claude-plugin"})
    assert [plugin.name for plugin in workspace.catalog.survey.plugins] == ["inside"]

    remove(folder / ".claude-plugin")
    workspace = workspace.changed({folder / ".claude-plugin"})
    assert not workspace.catalog.survey.plugins
