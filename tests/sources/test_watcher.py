"""Each kind of change is noticed, both with the system's watches and once they have failed."""

import time
from queue import SimpleQueue

import pytest
import watchfiles

from skill_studio.sources import watcher as watcher_module
from skill_studio.sources.watcher import Trouble, Watcher

PATIENCE = 20


class Following:
    def __init__(self):
        self.changes = SimpleQueue()
        self.troubles = SimpleQueue()
        self.watcher = Watcher(self.changes.put, self.troubles.put)

    def start(self, trees=(), files=()):
        self.watcher.follow(trees, files)
        assert self.changes.get(timeout=PATIENCE) is None

    def notices(self, change):
        """Waits for quiet first, so that the news can only be of this change."""
        while not self.changes.empty():
            self.changes.get()
        time.sleep(0.25)
        while not self.changes.empty():
            self.changes.get()
        change()
        return self.changes.get(timeout=PATIENCE)


@pytest.fixture
def following(monkeypatch):
    monkeypatch.setattr(watcher_module, "_CHECK_SECONDS", 0.05)
    monkeypatch.setattr(watcher_module, "_RENEWAL_SECONDS", 0)
    following = Following()
    yield following
    following.watcher.close()


@pytest.fixture(params=["watching", "polling"])
def either_way(request, following, monkeypatch):
    if request.param == "polling":
        monkeypatch.setattr(watchfiles, "watch", run_out)
    yield following
    assert following.troubles.empty() == (request.param == "watching")


def run_out(*_folders, **_options):
    raise OSError("OS file watch limit reached.")


def relink(link, target):
    spare = link.with_name("spare")
    spare.symlink_to(target)
    spare.replace(link)


def test_an_edit_is_reported_by_its_path(machine, either_way):
    path = machine.skill("alpha")
    either_way.start([path.parent.parent])
    assert either_way.notices(lambda: path.write_text("Edited")) == {path}


def test_a_new_folder_is_reported_by_its_path_and_then_watched(machine, following):
    root = machine.skill("alpha").parent.parent
    made = machine.write("beta/SKILL.md").parent
    following.start([root])
    assert following.notices(lambda: made.rename(root / "beta")) == {root / "beta"}
    assert following.changes.get(timeout=PATIENCE) is None
    path = root / "beta/SKILL.md"
    assert following.notices(lambda: path.write_text("Edited")) == {path}


@pytest.mark.parametrize("link", ["home/.claude", "hop", "store/current", "store/v1/settings"])
def test_any_link_on_the_way_to_a_file_may_be_aimed_elsewhere(machine, either_way, link):
    machine.write("first.json")
    machine.link("store/v1/settings", "../../first.json")
    machine.link("store/current", "v1")
    machine.link("hop", machine.root / "store/current")
    machine.link("home/.claude", "../hop")
    other = machine.write("other/settings")
    target = other if link.endswith("settings") else other.parent
    either_way.start(files=[machine.home / ".claude/settings"])
    either_way.notices(lambda: relink(machine.root / link, target))
    assert either_way.notices(lambda: other.write_text("{}"))


def test_a_folder_dropped_into_a_listed_folder_is_noticed(machine, either_way):
    listed = machine.write("home/extensions/old/manifest.json").parent.parent
    made = machine.write("new/manifest.json").parent
    either_way.start(files=[listed])
    assert either_way.notices(lambda: made.rename(listed / "new")) in (None, {listed / "new"})


def test_a_dangling_chain_inside_a_tree_is_mended_and_then_followed(machine, either_way):
    link = machine.link("home/skills/group/alpha", machine.root / "store/current/alpha")
    machine.link("home/skills/loop", "loop")
    machine.link("store/current", "../gone")
    path = machine.write("v2/alpha/SKILL.md")
    either_way.start([link.parent.parent])
    either_way.notices(lambda: relink(machine.root / "store/current", "../v2"))
    assert either_way.notices(lambda: path.write_text("Edited")) == {path}


def test_a_folder_far_above_is_moved(machine, either_way):
    path = machine.write("a/b/c/settings.json")
    either_way.start(files=[path])
    changed = either_way.notices(lambda: (machine.root / "a").rename(machine.root / "z"))
    assert changed in (None, {path})


def test_watches_that_run_out_later_lead_to_polling(machine, following, monkeypatch):
    following.start([machine.skill("alpha").parent.parent])
    monkeypatch.setattr(watchfiles, "watch", run_out)
    path = machine.skill("beta")
    trouble = following.troubles.get(timeout=PATIENCE)
    assert trouble == Trouble("the system has no file watches left", is_polling=True)
    assert following.notices(lambda: path.write_text("Edited")) == {path}


def test_it_says_when_even_polling_fails(machine, following, monkeypatch):
    monkeypatch.setattr(watchfiles, "watch", lambda *_folders, **_options: iter(()))
    monkeypatch.setattr(watcher_module, "stamps", run_out)
    following.watcher.follow([machine.home], [])
    assert following.troubles.get(timeout=PATIENCE).is_polling
    assert not following.troubles.get(timeout=PATIENCE).is_polling
