"""Conversation logs for a scratch machine, in the shapes that Claude Code writes."""

import json
import os
from pathlib import Path

from skill_studio.agents.claude.logs import folder_name

# Made with `record.py --keep`, less the lines and keys that we do not read, and with our words for
# the client's.
RECORDED = Path(__file__).parent / "diagnosis/logs/conversation.jsonl"
WHEN = "2026-03-10T12:00:00.000Z"
BEFORE, AFTER = 1_700_000_000, 1_800_000_000


def listing(*lines, initial=True):
    names = [line[2:].split(": ")[0].split(" (")[0] for line in lines]
    attachment = {
        "type": "skill_listing",
        "content": "\n".join(lines),
        "names": names,
        "isInitial": initial,
    }
    return {"type": "attachment", "attachment": attachment}


def model(name):
    return {"type": "attachment", "attachment": {"type": "model", "identity": {"modelId": name}}}


def tool(name, **given):
    return {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "id": "1", "name": name, "input": given}]},
    }


def said(text):
    return {"type": "user", "message": {"role": "user", "content": text}}


def replied(text="Done."):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def typed(name):
    return said(f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>")


def exchange(text, *called, **more):
    """The rows of a request, the model's calls of skills, and its reply. `more` goes in each."""
    calls = [tool("Skill", skill=name) for name in called]
    return [row | more for row in (said(text), *calls, replied())]


def write_log(machine, *rows, name="talk", cwd=None, when=WHEN, version="2.1.358", folder=None):
    """Rows that are bytes are written as they are."""
    common = {"cwd": str(cwd or machine.cwd), "timestamp": when, "version": version}
    lines = [row if isinstance(row, bytes) else json.dumps(common | row).encode() for row in rows]
    return machine.write(
        f"home/.claude/projects/{folder or folder_name(common['cwd'])}/{name}.jsonl",
        b"\n".join(lines),
    )


def write_recorded_log(machine):
    text = RECORDED.read_text("utf-8").replace("{root}", machine.root.as_posix())
    return machine.write(f"home/.claude/projects/{folder_name(machine.cwd)}/491bc20b.jsonl", text)


def date(path, when=BEFORE):
    """Set the time of a file, or of a folder and all in it."""
    for each in (path, *path.rglob("*")):
        os.utime(each, (when, when))


def append(path, *rows):
    with path.open("a", encoding="utf-8") as file:
        file.writelines(f"\n{json.dumps(row)}\n" for row in rows)
