from tests.changes.trees import change, refusal


def test_a_name_with_two_copies_needs_a_path(machine):
    ours, users = machine.skill("deploy"), machine.skill("deploy", tier="user")
    assert "~/.claude/skills/deploy" in refusal(machine, "remove", "deploy")
    assert "already exists" in refusal(machine, "move", "deploy", "--to", "user")
    change(machine, "remove", ".claude/skills/deploy")
    assert (ours.exists(), users.exists()) == (False, True)
