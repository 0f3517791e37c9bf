import io

import pytest

from tests.changes.trees import change, snapshot


@pytest.mark.parametrize(
    ("flags", "code"), [([], 1), (["--json"], 1), (["--dry-run"], 0), (["--dry-run", "--yes"], 0)]
)
@pytest.mark.parametrize(
    "line",
    [
        "new b",
        "disable a",
        "move a --to user",
        "copy a --to user",
        "link a --to user",
        "rename a b",
        "remove a",
    ],
)
def test_nothing_changes_unasked(machine, line, flags, code):
    machine.skill("a")
    before = snapshot(machine)
    assert machine.run(*line.split(), *flags).code == code
    assert snapshot(machine) == before
    assert not machine.world.state_dir.exists()


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("\n", 1), ("", 1)])
def test_a_terminal_is_asked(machine, monkeypatch, answer, code):
    file = machine.skill("a")
    monkeypatch.setattr("skill_studio.cli.confirmation.can_ask", lambda call: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert (machine.run("remove", "a").code, file.exists()) == (code, bool(code))


def test_json_says_what_was_done(machine):
    source = machine.skill("a").parent
    record = change(machine, "move", "a", "--to", "user", "--json").json
    assert record["applied"] is True
    assert record["changes"] == [
        {"action": "move", "path": str(machine.home / ".claude/skills/a"), "source": str(source)}
    ]
