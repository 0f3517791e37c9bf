"""Both of git's hashes, each kind of server, and repositories larger than an install may be."""

import json
import os
import random
import shutil

import pytest

from skill_studio.core import limits
from skill_studio.sources.locks.hashing import folder_hash
from tests.machine import skill_text
from tests.upstream import SERVERS, SKILL, Upstream, served

KINDS = [*SERVERS, "file", "path"]
LIMIT = 200_000
LARGE = random.Random(1).randbytes(2 * LIMIT)
LATER = skill_text(body="Later.\n")


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "INSTALL_BYTES", LIMIT)


@pytest.fixture
def large(machine):
    """A small skill that links to a shared file, beside a large skill."""
    upstream = Upstream(machine)
    machine.link("upstream/skills/a/notes.md", "../../notes.md")
    files = {"skills/a/SKILL.md": SKILL, "notes.md": "Notes.", "skills/big/SKILL.md": SKILL}
    upstream.commit(files | {"skills/big/model.bin": LARGE})
    return upstream


def run(machine, *words):
    result = machine.run(*words)
    assert result.code == 0, result.err
    return result


def installed(machine, name="a/SKILL.md"):
    return (machine.cwd / ".claude/skills" / name).read_text()


def commit_of(machine):
    return run(machine, "show", "a", "--json").json["source"]["commit"]


def sync_afresh(machine):
    shutil.rmtree(machine.cwd / ".claude")
    shutil.rmtree(machine.world.state_dir)
    run(machine, "sync", "--yes")


@pytest.mark.parametrize("kind", ["file", "filtering", "plain"])
@pytest.mark.parametrize(("own", "default"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_every_command_with_either_hash(machine, kind, own, default):
    machine.env["GIT_DEFAULT_HASH"] = default
    upstream = Upstream(machine, object_format=own)
    upstream.commit({"skills/a/SKILL.md": SKILL})
    with served(upstream, kind) as (url, _):
        assert run(machine, "find", "a", "--in", url, "--json").json["errors"] == []
        run(machine, "install", url, "--yes")
        commit = upstream.commit({"skills/a/SKILL.md": LATER})
        upstream.git("update-server-info")
        run(machine, "update", "--yes")
        run(machine, "lock", "--yes")
        lock = json.loads((machine.cwd / "skills-lock.json").read_text())
        assert lock["skills"]["a"]["ref"] == commit
        upstream.commit({"skills/a/SKILL.md": SKILL})
        upstream.git("update-server-info")
        sync_afresh(machine)
    assert (installed(machine), commit_of(machine)) == (LATER, commit)


@pytest.mark.parametrize("kind", ["path", "plain", "old-protocol"])
@pytest.mark.parametrize("named_by", ["branch", "tag", "commit", "short", "40 digits"])
def test_each_kind_of_ref_in_a_sha256_repository(machine, kind, named_by):
    upstream = Upstream(machine, object_format="sha256")
    commit = upstream.commit({"skills/a/SKILL.md": SKILL})
    upstream.git("branch", "发布/1")
    upstream.git("tag", "-a", "v1", "-m", "One")
    upstream.commit({"skills/a/SKILL.md": LATER})
    upstream.git("gc", "-q")
    refs = {"branch": "发布/1", "tag": "v1", "short": commit[:8], "40 digits": commit[:40]}
    with served(upstream, kind) as (url, _):
        run(machine, "install", url, "--ref", refs.get(named_by, commit), "--yes")
    assert (installed(machine), commit_of(machine)) == (SKILL, commit)


def test_a_sha256_commit_in_a_page_address(machine):
    upstream = Upstream(machine, object_format="sha256")
    commit = upstream.commit({"skills/a/SKILL.md": SKILL})
    site = "https://github.com/acme/kit"
    machine.write("home/.gitconfig", f'[url "{upstream.url}"]\n\tinsteadOf = {site}.git\n')
    run(machine, "install", f"{site}/tree/{commit}/skills/a", "--yes")
    assert commit_of(machine) == commit


def test_an_empty_repository_is_called_that(machine):
    empty = Upstream(machine, object_format="sha256")
    assert "with no commits" in machine.run("install", empty.url, "--yes").err


@pytest.mark.parametrize("kind", ["filtering", "old-protocol", "plain"])
def test_a_lock_without_a_commit_is_found_in_the_history(machine, kind):
    upstream = Upstream(machine, object_format="sha256")
    commit = upstream.commit({"skills/a/SKILL.md": SKILL})
    upstream.commit({"skills/a/SKILL.md": LATER})
    with served(upstream, kind) as (url, _):
        row = {"source": url, "sourceType": "git", "skillPath": "skills/a/SKILL.md"}
        row["computedHash"] = folder_hash({"SKILL.md": SKILL.encode()})
        machine.write("project/skills-lock.json", {"version": 1, "skills": {"a": row}})
        run(machine, "sync", "--yes")
    assert (installed(machine), commit_of(machine)) == (SKILL, commit)


def test_a_project_that_is_a_sha256_repository(machine):
    machine.cwd.rmdir()
    project = Upstream(machine, "project", "sha256")
    commit = project.commit({"vendor/a/SKILL.md": SKILL})
    run(machine, "install", "vendor/a", "--yes")
    assert commit_of(machine) == commit
    run(machine, "lock", "--yes")
    assert "a" in machine.run("diff", commit).out.split()
    sync_afresh(machine)
    assert installed(machine) == SKILL


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("flag", ["--path=skills/a", "--skill=a"])
def test_a_named_skill_comes_from_a_large_repository(machine, large, kind, flag):
    with served(large, kind) as (url, sent):
        run(machine, "install", url, flag, "--yes")
    assert os.listdir(machine.cwd / ".claude/skills") == ["a"]
    assert installed(machine, "a/notes.md") == "Notes."
    assert kind != "filtering" or sum(sent) < LIMIT / 10


@pytest.mark.parametrize("kind", ["filtering", "smart"])
def test_it_can_then_be_updated_locked_and_synced(machine, large, kind):
    with served(large, kind) as (url, _):
        run(machine, "install", url, "--skill=a", "--yes")
        large.commit({"skills/a/SKILL.md": LATER})
        run(machine, "update", "--yes")
        run(machine, "lock", "--yes")
        sync_afresh(machine)
    assert installed(machine) == LATER


def test_a_named_skill_comes_from_a_large_folder(machine, large):
    run(machine, "install", large.path, "--skill=a", "--yes")
    assert 'no skill "c". It has a, big.' in machine.run("install", large.path, "--skill=c").err


@pytest.mark.parametrize("kind", ["file", "filtering"])
def test_large_files_outside_the_skills_are_not_fetched(machine, large, kind, monkeypatch):
    monkeypatch.setattr(limits, "REPOSITORY_BYTES", LIMIT)
    large.commit({"skills/big/SKILL.md": None})
    with served(large, kind) as (url, _):
        assert run(machine, "find", "a", "--in", url, "--json").json["errors"] == []
        run(machine, "install", url, "--yes")


@pytest.mark.parametrize("kind", ["file", "filtering", "smart", "plain"])
@pytest.mark.parametrize(
    ("flags", "advice"), [([], "--skill NAME or --path DIR"), (["--skill=big"], "that copy")]
)
def test_too_much_is_refused_with_the_way_out(machine, large, kind, flags, advice):
    with served(large, kind) as (url, _):
        result = machine.run("install", url, *flags, "--yes")
    assert result.code == 1 and "larger than the limit" in result.err and advice in result.err
    assert not (machine.cwd / ".claude").exists()


@pytest.mark.parametrize("kind", ["smart", "plain"])
def test_a_download_has_a_limit_even_for_a_named_skill(machine, large, kind, monkeypatch):
    monkeypatch.setattr(limits, "REPOSITORY_BYTES", LIMIT + 1)
    with served(large, kind) as (url, _):
        assert "Clone the repository" in machine.run("install", url, "--skill=a", "--yes").err


def test_large_litter_does_not_stand_in_the_way(machine, large):
    large.commit({"skills/a/.venv/lib.so": LARGE})
    run(machine, "install", large.url, "--skill=a", "--yes")
    assert sorted(os.listdir(machine.cwd / ".claude/skills/a")) == ["SKILL.md", "notes.md"]


def test_a_sync_takes_no_more_requests_for_more_skills(machine):
    upstream = Upstream(machine)
    upstream.commit({f"skills/{name}/SKILL.md": skill_text(body=name) for name in "abcd"})
    requests = []
    with served(upstream, "filtering") as (url, sent):
        for names in ("a", "*"):
            run(machine, "install", url, "--skill", names, "--yes")
            run(machine, "lock", "--yes")
            sent.clear()
            sync_afresh(machine)
            requests.append(len(sent))
    assert requests[0] == requests[1]
