"""Has the running code write each format that it stores, and lays such files out again.

After a release that changes a format, keep its files beside those of the earlier releases:
python -m tests.released.stored > tests/released/stored-COMMIT.json
"""

import hashlib
import json
import os
import shlex
import tempfile
from pathlib import Path

import pytest

from skill_studio.changes.journal.apply import apply
from skill_studio.services.drafts import Draft, DraftKeeper
from skill_studio.services.editing import save_plan
from tests.clients import FakeClient
from tests.machine import Machine, skill_text
from tests.scripted_api import scripted_api
from tests.upstream import Upstream

SKILLS = "project/.claude/skills"
PDF = skill_text("name: pdf\ndescription: Fills in forms.")
WEEKLY = skill_text("description: 写周报。")
# A BOM, CRLF, Chinese and a byte that is not UTF-8.
UNSAVED = b"\xef\xbb\xbf---\r\ndescription: \xe5\x91\xa8 \xff\r\n---\r\n"


def make_upstream(machine):
    """A repository whose commit has the same id on every machine."""
    upstream = Upstream(machine)
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, "2026-01-01T00:00:00Z")
        upstream.commit({"skills/pdf/SKILL.md": PDF, "skills/pdf/说明.md": "一\r\n"})
    upstream.git("branch", "v2")
    return upstream


def stand_ins(machine):
    """What differs from one machine to the next, by the word that stands for it."""
    record = hashlib.sha256(os.fsencode(machine.root / SKILLS / "pdf")).hexdigest()[:32]
    return {"{root}": str(machine.root), "{record}": record}


def lay(machine, files):
    for name, text in files.items():
        for word, value in stand_ins(machine).items():
            name = name.replace(word, value)
            text = text.replace(word, value)
        machine.write(name, text)


def _files(machine):
    files = {}
    for path in sorted([*machine.home.rglob("*"), *machine.cwd.rglob("*")]):
        if path.is_file() and not path.name.endswith("lock"):
            name = path.relative_to(machine.root).as_posix()
            text = path.read_bytes().decode()
            for word, value in stand_ins(machine).items():
                name = name.replace(value, word)
                text = text.replace(value, word)
            files[name] = text
    return files


def _run(machine, *calls):
    for call in calls:
        result = machine.run(*shlex.split(call), "--yes")
        assert result.code == 0, result


def _write_report(machine):
    machine.skill("odd", "description: Plans\neffort: low")
    with pytest.MonkeyPatch.context() as monkeypatch:
        client = FakeClient(machine, monkeypatch)
        client.does(refuses="effort:", listing=machine.catalog().listing.lines[1:])
        machine.run("verify", "--report", "case.json")
    return (machine.cwd / "case.json").read_text("utf-8")


def _use(machine):
    machine.write(f"{machine.plugin()}/skills/tool/SKILL.md", skill_text())
    weekly = machine.write(f"{SKILLS}/周报/SKILL.md", WEEKLY)
    machine.skill("notes")
    machine.skill("spare")
    machine.write(f"{SKILLS}/spare/参考.md", "Kept.\n")
    _run(machine, f"install {make_upstream(machine).url} --ref v2", "lock")
    _run(machine, "set save full --to project", "disable kit --plugin", "disable 周报")
    _run(machine, "disable notes --level name-only", "disable spare --level user-invocable-only")
    _run(machine, "set save lean", "set use full")
    with scripted_api() as api:
        _run(machine, f"match '[call notes]' --live --endpoint {api.url}")
    saved = f"{WEEKLY}More.\n".encode()
    apply(save_plan(machine.world, weekly, WEEKLY.encode(), saved), machine.world)
    _run(machine, "remove spare", "new fresh --description Starts.", "undo")
    keeper = DraftKeeper(machine.world)
    keeper.want(Draft(weekly, weekly, saved, UNSAVED))
    keeper.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        used = Machine(Path(scratch, "used").resolve())
        _use(used)
        report = _write_report(Machine(Path(scratch, "reported").resolve()))
        print(json.dumps(_files(used) | {"case.json": report}, indent=1, ensure_ascii=False))
