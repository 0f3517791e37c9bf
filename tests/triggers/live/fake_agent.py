"""Stands for Claude Code: notes how it was started, and prints the events that it was seen to."""

import json
import os
import re
import sys
import time
from pathlib import Path


def say(**event):
    print(json.dumps(event), flush=True)


def main():
    prompt = json.loads(sys.stdin.readline())["message"]["content"]
    listing = ""
    if isinstance(prompt, list):
        listing, prompt = (block["text"] for block in prompt)
    settings = json.loads(Path(sys.argv[sys.argv.index("--settings") + 1]).read_text("utf-8"))
    start = {"words": sys.argv[1:], "settings": settings, "prompt": prompt, "pid": os.getpid()}
    start["listing"] = listing
    Path(os.environ["STARTS"], f"{time.time_ns()}-{os.getpid()}").write_text(json.dumps(start))
    say(type="system", subtype="init", model="claude-fake")
    if "--tools=" in sys.argv:
        say(type="assistant", message={"content": [{"type": "text", "text": "Well."}]})
    if "[events]" in prompt:
        for event in json.loads(os.environ["EVENTS"]):
            say(**event)
    elif called := re.search(r"Use the (\S+) skill now|\[call (\S+)\]", prompt):
        call = {"type": "tool_use", "name": "Skill", "input": {"skill": called[1] or called[2]}}
        say(type="assistant", message={"content": [call]})
    elif status := re.search(r"\[status (\d+)\]", prompt):
        key = os.environ.get("ANTHROPIC_API_KEY", "")
        refusal = {"error_status": int(status[1]), "error": f"not for {key}"}
        say(type="system", subtype="api_retry", retry_delay_ms=1, **refusal)
    elif "[cut]" in prompt:
        say(type="stream_event", event={"type": "message_stop"}, abandoned_blocks={})
    elif stop := re.search(r"\[stop (\w+)\]", prompt):
        say(type="stream_event", event={"delta": {"stop_reason": stop[1]}})
    elif "[garbage]" in prompt:
        sys.exit("no such flag")
    elif "[hang]" not in prompt:
        say(type="result", subtype="success", is_error=False, stop_reason="end_turn")
    time.sleep(60)


main()
