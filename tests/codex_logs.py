"""Conversation logs for a scratch machine, in the shapes that Codex 0.177.3 writes."""

import json
from datetime import datetime, timedelta

from tests.logs import WHEN

THREAD = "01a2cf25-d297-7672-876a-1c7d68cb2bc1"
LATER_THREAD = "01a2cf25-e55b-73c0-8c47-9a8ba4cf0f21"


def event(kind, **more):
    return {"type": "event_msg", "payload": {"type": kind, **more}}


def item(kind, **more):
    return event("item_completed", item={"type": kind, **more})


def response(kind, **more):
    return {"type": "response_item", "payload": {"type": kind, **more}}


def message(role, text):
    return response("message", role=role, content=[{"type": "input_text", "text": text}])


def meta(cwd, thread=THREAD, **more):
    payload = {"id": thread, "cwd": str(cwd), "cli_version": "0.177.3", "source": "exec", **more}
    return {"type": "session_meta", "payload": payload}


def listing(folder, *lines):
    roots = f"### Skill roots\n- `r0` = `{folder.as_posix()}`"
    text = "\n".join(["<skills_instructions>", roots, "### Available skills", *lines])
    return message("developer", f"{text}\n</skills_instructions>")


def said(text, *blocks, id="u1"):
    """The rows that open a turn."""
    content = [{"type": "text", "text": text}, *blocks]
    return [
        event("task_started"),
        message("user", text),
        item("UserMessage", id=id, content=content),
    ]


def injected(name, path):
    return message("user", f"<skill>\n<name>{name}</name>\n<path>{path}</path>\nBody.\n</skill>")


def ran(script, cwd, output="", source="unified_exec_startup"):
    command = ["/usr/bin/bash", "-lc", script]
    more = {"cwd": cwd.as_uri(), "source": source, "aggregated_output": output}
    return item("CommandExecution", id="exec-1", command=command, **more)


def replied():
    return [item("AgentMessage"), message("assistant", "Done."), event("task_complete")]


def write_log(machine, *rows, thread=THREAD, folder="home/.codex/sessions/2026/03/10", **more):
    """A log whose rows are a millisecond apart. `more` goes in its first line."""
    start = datetime.fromisoformat(WHEN)
    context = {"type": "turn_context", "payload": {"model": "gpt"}}
    lines = []
    for at, row in enumerate([meta(more.pop("cwd", machine.cwd), thread, **more), context, *rows]):
        when = (start + timedelta(milliseconds=at)).isoformat()
        lines.append(json.dumps({"timestamp": when} | row, separators=(",", ":")) + "\n")
    return machine.write(f"{folder}/rollout-2026-03-10T12-00-00-{thread}.jsonl", "".join(lines))
