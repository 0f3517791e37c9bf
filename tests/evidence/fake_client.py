"""Stands in for any agent's client, doing what the plan beside its launcher says.

usage: python fake_client.py FOLDER WORDS...
"""

import json
import os
import re
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

HEADING = "The following skills are available for use with the Skill tool:"


def files_in(folder):
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {str(path): path.read_text("utf-8", "replace") for path in paths}


def note_start(folder, words, given):
    scratch = Path(os.environ["TMPDIR"]).parent
    start = {
        "words": words,
        "input": given,
        "env": dict(os.environ),
        "cwd": os.getcwd(),
        "files": files_in(scratch),
    }
    with (folder / "starts.jsonl").open("a") as log:
        log.write(json.dumps(start) + "\n")
    return start


def hang(folder):
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    children = [subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True)]
    (folder / "ids.new").write_text(json.dumps([os.getpid(), *(each.pid for each in children)]))
    (folder / "ids.new").rename(folder / "ids")
    time.sleep(600)


def own_listing(refused_key):
    """A client with one rule that we do not know: it refuses the skills that have some key."""
    for root in (Path(os.environ["CLAUDE_CONFIG_DIR"]), Path(".claude")):
        for path in sorted(root.glob("skills/*/SKILL.md")):
            text = path.read_text("utf-8")
            if refused_key not in text:
                yield f"- {path.parent.name}: {re.search('description: (.*)', text)[1]}"


def send_listing(plan):
    lines = plan.get("listing", [])
    if "refuses" in plan:
        lines = [*own_listing(plan["refuses"]), *lines]
    text = "\n".join(["<system-reminder>", HEADING, "", *lines, "", "More.", "</system-reminder>"])
    body = {"model": "m", "messages": [{"role": "user", "content": [{"text": text}]}]}
    connection = HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
    connection.request("POST", "/v1/messages", json.dumps(body))
    assert b"message_stop" in connection.getresponse().read()
    names = plan.get("names", [])
    print(json.dumps({"claude_code_version": plan["version"], "slash_commands": names}))


def main():
    folder = Path(sys.argv[1])
    words = sys.argv[2:]
    plan = json.loads((folder / "plan.json").read_text())
    given = sys.stdin.read()
    start = note_start(folder, words, given)
    for path in start["files"]:
        Path(path).write_text(start["files"][path] + "\n", "utf-8")
    if plan.get("hangs"):
        hang(folder)
    elif "fails" in plan:
        sys.exit(plan["fails"])
    elif words == ["--version"]:
        print(f"client {plan['version']}.")
    elif "prints" in plan:
        sys.stdout.buffer.write(plan["prints"].encode())
    elif "get_settings" in given:
        print(json.dumps({"response": {"response": {"applied": {"model": "the-model"}}}}))
    else:
        send_listing(plan)


main()
