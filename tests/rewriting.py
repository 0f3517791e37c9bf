"""Two skills, and a model that calls the first whose description has a request's last word."""

import json
import re
from contextlib import contextmanager

from tests.logs import exchange, listing, typed, write_log
from tests.scripted_api import scripted_api

OLD = "Drafts notes."
BETTER = "Drafts notes, a changelog or highlights."


def write_tests(machine, name, should, should_not=()):
    tests = {"should_trigger": should, "should_not_trigger": list(should_not)}
    return machine.write(f"project/.claude/skills/{name}/evals/tests.json", tests)


def log_misses(machine, *requests):
    """Log these requests, the newest first, each followed by the user typing the skill."""
    rows = [row for text in reversed(requests) for row in (*exchange(text), typed("notes"))]
    write_log(machine, listing(f"- notes: {OLD}"), *rows)


def order_for(body):
    if not body.get("tools"):
        return ""
    listing, request = (block["text"] for block in body["messages"][0]["content"])
    for name, description in re.findall(r"(?m)^- (notes|weekly): (.*)", listing):
        if request.split()[-1] in description:
            return f"[call {name}]"
    return ""


def rewrite_requests(api):
    """The text of each request that offered no tool."""
    bodies = (request.body for request in api.requests)
    return [json.dumps(body["messages"]) for body in bodies if not body.get("tools")]


@contextmanager
def rewriting_api(machine):
    machine.skill("notes", f"description: {OLD}")
    machine.skill("weekly", "description: Writes the weekly summary.")
    write_tests(machine, "notes", ["draft the notes", "write the changelog"], ["fix the bug"])
    write_tests(machine, "weekly", ["write the summary"])
    with scripted_api() as api:
        api.words = BETTER
        api.order_for = order_for
        yield api
