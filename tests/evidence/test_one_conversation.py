import json
import os

import pytest

from skill_studio.agents.claude.logs import folder_name
from skill_studio.sources.logs.index import LogIndex


@pytest.mark.parametrize(("start", "found"), [("last", "c3"), ("c2", "c2")])
def test_one_conversation_reads_one_log(machine, monkeypatch, start, found):
    for day in (1, 2, 3):
        row = {"type": "user", "cwd": str(machine.cwd), "timestamp": f"2026-01-0{day}T10:00:00Z"}
        name = f"home/.claude/projects/{folder_name(machine.cwd)}/c{day}.jsonl"
        # The oldest was resumed last.
        os.utime(machine.write(name, json.dumps(row) + "\n"), (2e9 - day, 2e9 - day))
    read = []
    read_log = LogIndex.read

    def counted(index, path):
        read.append(path.stem)
        return read_log(index, path)

    monkeypatch.setattr(LogIndex, "read", counted)
    assert machine.run("history", start, "--json").json["id"] == found
    assert read == [found]
    assert "Several" in machine.run("history", "c").err
