"""Each case is a small tree with what a real agent did on it."""

import json
from pathlib import Path

import pytest

from tests.conformance.case import fill, lay

CASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("cases").iterdir())
}


def cases_with(part):
    return pytest.mark.parametrize(
        "case", [pytest.param(case, id=name) for name, case in CASES.items() if part in case]
    )


@pytest.fixture
def ask(case, machine):
    root = str(machine.root)
    lay(case, machine.root, root)
    machine.cwd = machine.root / case.get("cwd", "project")
    machine.env |= {name: fill(value, root) for name, value in case.get("env", {}).items()}
    flags = [
        "--agent",
        case.get("agent", "claude"),
        *(["--model", case["model"]] if "model" in case else []),
    ]
    flags += [f"--add-dir={root}/{added}" for added in case.get("add_dirs", [])]
    flags += [fill(flag, root) for flag in case.get("flags", [])]

    def ask(command, *words):
        printed = machine.run(command, "--json", *flags, *(fill(word, root) for word in words)).out
        return json.loads(printed.replace(root, "{root}"))

    return ask


def comparable(turn, expected, is_ordered):
    """Only what was recorded counts, and `*` stands for a bundled skill's own text."""
    turn = {key: turn[key] for key in expected if key != "steps"}
    if "content" in turn:
        turn["content"] = turn["content"].rstrip("\n")
    if "listing" in turn:
        starred = tuple(entry[:-1] for entry in expected["listing"] if entry.endswith(": *"))
        entries = [
            entry.split(": ")[0] + ": *" if entry.startswith(starred) else entry
            for entry in turn["listing"]
        ]
        turn["listing"] = entries if is_ordered else sorted(entries)
    return turn


@cases_with("expect")
def test_conversation(case, ask):
    got, want, is_ordered = (
        ask("simulate", *case.get("steps", [])),
        case["expect"],
        case.get("ordered", True),
    )
    for actual, expected in zip([got, *got["steps"]], [want, *want["steps"]], strict=True):
        assert comparable(actual, expected, is_ordered) == comparable(
            expected, expected, is_ordered
        )
