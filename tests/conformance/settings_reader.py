"""Runs inside record.py's jail: asks the client, of each settings file, whether it ignores it."""

import json
import sys
from pathlib import Path

from scripted_model import environment, serve, start

PLACE = Path("/box/home/.claude/settings.json")
QUESTION = {"type": "control_request", "request_id": "1", "request": {"subtype": "get_settings"}}


def sources_read(client):
    """The client reads its files anew for each such question."""
    print(json.dumps(QUESTION), file=client.stdin, flush=True)
    for event in map(json.loads, client.stdout):
        if event["type"] == "control_response":
            return event["response"]["response"]["sources"]
    raise SystemExit("The client ended early.")


def main():
    env = environment(serve()) | {"HOME": "/box/home"}
    client = start({"flags": [], "cwd": "/box/project"}, env)
    sources_read(client)
    verdicts = []
    for settings in json.load(sys.stdin):
        # The client does not count a file of which nothing is left, so two good keys go along.
        PLACE.write_text(json.dumps({"plansDirectory": "a", "language": "a", **settings}))
        verdicts.append(not sources_read(client))
    client.kill()
    json.dump(verdicts, sys.stdout)


main()
