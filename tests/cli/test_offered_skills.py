"""Every command, and every kind of source, agrees on which skills a repository offers."""

import json
import os
import stat
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest

from skill_studio.sources.layout import LayoutEntry, layout_of
from skill_studio.sources.locks.hashing import folder_hash
from skill_studio.sources.origins.download import Download
from tests.machine import Machine, skill_text
from tests.upstream import Upstream

PLUGIN = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"


class Case(NamedTuple):
    """Skills by their folders. The one at the top, ".", is named repo."""

    offered: str
    others: str = ""
    manifests: dict | None = None
    links: dict | None = None


def shop(*rows):
    return {"name": "shop", "owner": {"name": "A"}, "plugins": list(rows)}


SHELVED = "archive/old templates/blank docs/examples/shown tests/fixtures/broken"
CASES = {
    "shelves and samples": Case("skills/alpha skills/beta", SHELVED),
    "a skill at the top too": Case(
        ". skills/alpha .agents/skills/beta", f"{SHELVED} references/inner template"
    ),
    "a skill at the top of flat ones": Case(". alpha beta", "example"),
    "one skill with a part": Case(".", "forms assets/skills/inner"),
    "a marketplace": Case(
        "plugins/a/skills/alpha plugins/docs/extra/beta examples/kit/skills/gamma templates/delta",
        "examples/other/skills/shown template",
        {
            MARKETPLACE: shop(
                {"name": "a", "source": "./plugins/a"},
                {"name": "docs", "source": "./plugins/docs", "skills": ["./extra"]},
                {"name": "kit", "source": "./examples/kit"},
                {"name": "own", "source": "./", "skills": ["./templates/delta"]},
            ),
            f"examples/other/{PLUGIN}": {"name": "other"},
        },
    ),
    "a manifest that names samples": Case(
        "skills/alpha templates/beta examples/gamma skills/alpha/parts/delta",
        "examples/shown flavours/short/alpha",
        {
            PLUGIN: {
                "name": "kit",
                "skills": ["./templates/", "./examples/gamma", "./skills/alpha/parts"],
            }
        },
    ),
    "plugins without a marketplace": Case(
        "docs/skills/alpha plugins/tests/skills/beta",
        "archive/kit/skills/old tests/fixtures/kit/skills/broken",
        {
            f"{folder}/{PLUGIN}": {"name": folder.replace("/", "-")}
            for folder in ("docs", "plugins/tests", "archive/kit", "tests/fixtures/kit")
        },
    ),
    "agents' folders and links": Case(
        ".agents/skills/alpha .claude/skills/beta examples/gamma",
        "examples/shown examples/demo/.claude/skills/inner",
        links={
            ".claude/skills/alpha": "../../.agents/skills/alpha",
            ".claude/skills/gamma": "../../examples/gamma",
            ".cursor/skills": "../.agents/skills",
        },
    ),
    "categories": Case(
        "skills/.curated/alpha skills/.experimental/beta skills/docs/gamma skills/a/b/delta",
        "skills/deprecated/old skills/.archive/older skills/a/b/c/d/buried skills/fixtures/broken",
    ),
    "skills with telling names": Case("skills/archive skills/tests docs", "archive/skills/old"),
    "an example inside a skill": Case(
        "skills/alpha", "skills/alpha/examples/shown skills/alpha/inner"
    ),
    "only examples": Case("examples/alpha examples/beta", "tests/fixtures/broken archive/old"),
    "packages": Case("skills/alpha", "node_modules/x/skills/theirs skills/node_modules/more"),
}


def name_of(folder):
    return "repo" if folder == "." else folder.rpartition("/")[2]


def lay(machine, case):
    """Each skill has one fault that lint warns of."""
    upstream = Upstream(machine, "repo")
    files = dict(case.manifests or {})
    for folder in f"{case.offered} {case.others}".split():
        fields = f"name: {name_of(folder)}\ndescription: Feeds a zebra. Use when it is hungry."
        files[f"{folder}/SKILL.md"] = skill_text(fields, "See [the guide](guide.md).\n")
    for link, target in (case.links or {}).items():
        machine.link(f"repo/{link}", target)
    upstream.commit(files)
    return upstream


def zipped(upstream, wrapper):
    path = upstream.path.with_name(f"{wrapper.strip('/') or 'bare'}.zip")
    with zipfile.ZipFile(path, "w") as archive:
        for name in upstream.git("ls-files").splitlines():
            info = zipfile.ZipInfo(wrapper + name)
            if (upstream.path / name).is_symlink():
                info.create_system = 3
                info.external_attr = stat.S_IFLNK << 16
                archive.writestr(info, os.readlink(upstream.path / name))
            else:
                archive.writestr(info, (upstream.path / name).read_bytes())
    return path


def installs(machine, source, *flags):
    result = machine.run("install", source, *flags, "--dry-run", "--json")
    assert result.code == 0, result.err
    return sorted(skill["name"] for skill in result.json["skills"])


def opens(machine, path, *tiers):
    rows = machine.run("list", "--skills-dir", path, "--json").json["skills"]
    listed = [row for row in rows if row["tier"] in tiers and row["state"] == "active"]
    return sorted(row["name"].rpartition(":")[2] for row in listed)


def lints(machine, path):
    report = machine.run("lint", path, "--json").json
    faults = [each for each in report["findings"] if each["code"] == "missing-file"]
    names = sorted(Path(each["path"]).parent.name for each in faults if each["severity"] != "hint")
    assert report["skills"] == len(names)
    return names


@pytest.mark.parametrize("title", CASES)
def test_all_agree(machine, title):
    upstream = lay(machine, CASES[title])
    folder = upstream.path
    offered = sorted(map(name_of, CASES[title].offered.split()))
    assert lints(machine, folder) == offered
    assert opens(machine, folder, "project", "plugin") == offered
    for source in (folder, zipped(upstream, ""), zipped(upstream, "repo/"), upstream.url):
        assert installs(machine, source) == offered
    found = machine.run("find", "zebra", "--in", folder, "--json").json["results"]
    assert sorted(each["name"] for each in found) == offered
    assert machine.run("plugin", "init", folder, "--yes").code == 0
    assert opens(machine, folder, "plugin") == offered
    assert installs(machine, folder) == offered


@pytest.mark.parametrize("shelf", ["archive", "templates", "tests/fixtures"])
def test_a_folder_that_is_pointed_at_offers_its_skills(machine, shelf):
    upstream = lay(machine, Case("skills/alpha", f"{shelf}/old"))
    folder = upstream.path / shelf
    assert lints(machine, folder) == opens(machine, folder, "project") == ["old"]
    assert installs(machine, folder) == installs(machine, upstream.url, "--path", shelf) == ["old"]


def test_a_skills_folder_that_is_pointed_at_keeps_its_categories(machine):
    upstream = lay(machine, Case("skills/alpha skills/docs/beta", "skills/archive/old"))
    assert lints(machine, upstream.path / "skills") == ["alpha", "beta"]
    assert installs(machine, upstream.url, "--path", "skills") == ["alpha", "beta"]


def test_a_name_or_a_path_reaches_any_skill_and_a_glob_only_offered_ones(machine):
    upstream = lay(machine, Case(". skills/alpha", "archive/old archive/alpha skills/alpha/inner"))

    def paths(name):
        result = machine.run("install", upstream.url, "--skill", name, "--dry-run", "--json")
        return [skill["path"] for skill in result.json["skills"]]

    assert paths("alpha") == ["skills/alpha"]
    assert paths("archive/alpha") == ["archive/alpha"]
    assert paths("old") == ["archive/old"]
    assert paths("inner") == ["skills/alpha/inner"]
    assert paths("repo") == [""]
    assert paths("*") == ["skills/alpha", ""]


def test_a_shelved_skill_is_still_updated_and_synced(machine):
    upstream = lay(machine, Case("skills/alpha", "archive/old"))
    assert machine.run("install", upstream.url, "--skill", "old", "--yes").code == 0
    upstream.commit({"archive/old/guide.md": "New."})
    assert machine.run("update", "--yes").code == 0
    assert machine.run("lock", "--yes").code == 0
    lock = json.loads((machine.cwd / "skills-lock.json").read_text())
    without_path = json.loads(json.dumps(lock))
    del without_path["skills"]["old"]["skillPath"]
    for name, content in (("with", lock), ("without", without_path)):
        clone = Machine(machine.root / name)
        clone.write("project/skills-lock.json", content)
        assert clone.run("sync", "--yes").code == 0
        assert (clone.cwd / ".claude/skills/old/guide.md").read_text() == "New."


def test_a_source_with_only_shelved_skills_says_so(machine):
    folder = lay(machine, Case("", "archive/old")).path
    for words in (["install"], ["list", "--skills-dir"], ["plugin", "init"]):
        assert "offers no skill: it has set aside archive/old." in machine.run(*words, folder).err
    assert installs(machine, folder, "--skill", "old") == ["old"]


def test_lint_and_plugin_init_say_what_they_pass_over(machine):
    folder = lay(machine, Case("skills/alpha", "archive/old docs/shown")).path
    printed = machine.run("lint", folder).out
    assert "Passed over 2 skills." in printed
    assert "old  set aside: it lies under archive/" in printed
    assert "shown  example: it lies under docs/" in printed
    notes = machine.run("plugin", "init", folder, "--dry-run", "--json").json["notes"]
    assert "Left out, as set aside or examples: archive/old, docs/shown." in notes


def test_lint_is_silent_about_what_is_excluded(machine):
    for folder in ("skills/alpha", "docs/shown"):
        machine.write(f"project/{folder}/SKILL.md", skill_text())
    assert "Passed over 1 skill." in machine.run("lint", ".").out
    assert "Passed over" not in machine.run("lint", ".", "--exclude", "docs/").out


@pytest.mark.parametrize("source", ["../outside", "/outside", "C:/outside", 7, {"repo": "a/b"}])
def test_a_row_that_leads_out_of_its_marketplace_is_no_plugin(source):
    manifests = {MARKETPLACE: shop({"name": "kit", "source": source}, None)}
    layout = layout_of(["skills/alpha/SKILL.md"], manifests, {})
    assert (layout.plugins, layout.offered) == ([], [LayoutEntry("skills/alpha")])


def test_a_locked_skill_of_a_local_folder_is_found_on_its_shelf(machine):
    folder = lay(machine, Case("skills/alpha", "archive/old")).path
    wanted = folder_hash({"SKILL.md": (folder / "archive/old/SKILL.md").read_bytes()})
    row = {"source": "../repo", "sourceType": "local", "computedHash": wanted}
    machine.write("project/skills-lock.json", {"version": 1, "skills": {"old": row}})
    assert machine.run("sync", "--yes").code == 0
    assert machine.states() == {"old": "active"}


@pytest.mark.parametrize(("others", "downloads"), [("", [1]), ("archive/old", [1, 1])])
def test_a_manifest_is_downloaded_only_if_it_could_matter(machine, monkeypatch, others, downloads):
    upstream = lay(machine, Case("skills/alpha", others, {PLUGIN: {"name": "kit"}}))
    counts = []
    fetch_files = Download.fetch_files

    def counting(self, object_ids):
        counts.append(len(object_ids))
        fetch_files(self, object_ids)

    monkeypatch.setattr(Download, "fetch_files", counting)
    assert installs(machine, upstream.url) == ["alpha"]
    assert [count for count in counts if count] == downloads


LINKED_OUT = "it leads out of the source, to ../../elsewhere/far. Install it from there"


def lay_with_a_link_out(machine, offered):
    machine.write("elsewhere/far/SKILL.md", skill_text())
    links = {"skills/far": "../../elsewhere/far", "skills/notes.md": "../../elsewhere/notes.md"}
    return lay(machine, Case(offered, links=links))


def test_install_says_that_it_passes_over_a_skill_linked_from_outside(machine):
    upstream = lay_with_a_link_out(machine, "skills/alpha")
    assert opens(machine, upstream.path, "project") == ["alpha", "far"]
    entry = {"name": "far", "path": "skills/far", "status": "linked", "reason": LINKED_OUT}
    for source in (upstream.path, zipped(upstream, ""), upstream.url):
        assert installs(machine, source) == ["alpha"]
        assert machine.run("install", source, "--dry-run", "--json").json["passed_over"] == [entry]
    printed = machine.run("install", upstream.path, "--dry-run").out
    assert f"skills/far linked: {LINKED_OUT}" in " ".join(printed.split())


@pytest.mark.parametrize(("offered", "flags"), [("skills/alpha", ["--skill", "far"]), ("", [])])
def test_a_skill_linked_from_outside_is_refused_if_named_or_alone(machine, offered, flags):
    folder = lay_with_a_link_out(machine, offered).path
    result = machine.run("install", folder, *flags, "--yes")
    assert result.code != 0
    assert f"skills/far is passed over: {LINKED_OUT}." in " ".join(result.err.split())
    assert machine.states() == {}


def test_install_says_that_it_passes_over_a_link_out_of_the_sub_folder(machine):
    upstream = lay(machine, Case("skills/alpha shared/far", links={"skills/far": "../shared/far"}))
    result = machine.run("install", upstream.url, "--path", "skills", "--dry-run", "--json")
    [entry] = result.json["passed_over"]
    assert (entry["path"], entry["status"]) == ("skills/far", "linked")
