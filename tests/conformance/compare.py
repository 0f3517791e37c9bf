"""Holding what skill-studio says of a case against what was recorded."""

import json
from difflib import ndiff

from tests.conformance.case import fill, lay, start_flags, variables


def asker(case, machine):
    """Lays the case on the machine. The function that it returns runs a command there."""
    root = str(machine.root)
    lay(case, machine.root, root)
    machine.cwd = machine.root / case.get("cwd", "project")
    machine.env |= variables(case, root)
    flags = ["--agent", case.get("agent", "claude"), *start_flags(case, root)]

    def ask(command, *words):
        printed = machine.run(command, "--json", *flags, *(fill(word, root) for word in words)).out
        return json.loads(printed.replace(root, "{root}"))

    return ask


def differences(case, simulated):
    """One line each. Only what was recorded counts."""
    steps = ["start", *case.get("steps", [])]
    recorded = [case["expect"], *case["expect"]["steps"]]
    predicted = [simulated, *simulated["steps"]]
    for step, wanted, got in zip(steps, recorded, predicted, strict=True):
        for line in _of_turn(wanted, got, case.get("ordered", True)):
            yield f"{step}: {line}"


def _of_turn(wanted, got, is_ordered):
    if "listing" in wanted:
        yield from _of_listing(wanted["listing"], got["listing"], is_ordered)
    for key in ("outcome", "fork", "content"):
        if key in wanted and _trimmed(wanted[key]) != _trimmed(got[key]):
            yield f"{key} was {wanted[key]!r}, and we say {got[key]!r}"


def _trimmed(value):
    return value.rstrip("\n") if isinstance(value, str) else value


def _of_listing(wanted, got, is_ordered):
    """`*` stands for a bundled skill's own text."""
    starred = tuple(entry[:-1] for entry in wanted if entry.endswith(": *"))
    got = [entry.split(": ")[0] + ": *" if entry.startswith(starred) else entry for entry in got]
    if not is_ordered:
        wanted = sorted(wanted)
        got = sorted(got)
    for row in ndiff(wanted, got):
        if row.startswith("-"):
            yield f"we lack {row[2:]!r}"
        elif row.startswith("+"):
            yield f"we add {row[2:]!r}"
