import random
import subprocess

import pytest

from skill_studio.core import limits
from skill_studio.core.patterns import read_condition

NAMES = ["a", "b", "src", "a.ts", "B.TS", ".env", "x y", "文档"]
PARTS = [*NAMES, "*", "**", "*.ts", "a*", "?", "[ab]", "[a-c].ts", ".*", "\\a"]


def random_pattern(chance):
    body = "/".join(chance.choices(PARTS, k=chance.choice([1, 1, 2, 3])))
    return (
        chance.choice(["", "", "", "!"])
        + chance.choice(["", "", "/"])
        + body
        + chance.choice(["", "", "/"])
    )


@pytest.mark.parametrize("seed", range(4))
def test_patterns_agree_with_git(seed, machine):
    """Except for a final `**` and negated classes, where recorded cases show the agent differs."""
    machine.git_init()
    chance, compared = random.Random(seed), 0
    paths = sorted({"/".join(chance.choices(NAMES, k=chance.randint(1, 4))) for _ in range(60)})
    for _ in range(50):
        patterns = [random_pattern(chance) for _ in range(chance.randint(1, 4))]
        patterns = [pattern for pattern in patterns if not pattern.rstrip("/").endswith("**")]
        machine.write("project/.gitignore", "\n".join(patterns))
        command = ["git", "-c", "core.ignorecase=true", "check-ignore", "-z", "--stdin"]
        said = subprocess.run(
            command, input="\0".join(paths).encode(), cwd=machine.cwd, capture_output=True
        ).stdout
        condition = read_condition(patterns)
        ours = [path for path in paths if condition and condition.match(path)]
        assert ours == said.decode().split("\0")[:-1], patterns
        compared += len(ours)
    assert compared > 100


def test_the_deciding_pattern_may_be_a_negation():
    condition = read_condition(["*.sql", "!seed.sql"])
    assert [condition.deciding_pattern(path) for path in ("a.sql", "db/seed.sql", "a.py")] == [
        "*.sql",
        "!seed.sql",
        None,
    ]


def test_braces_expand_up_to_the_limit():
    assert len(read_condition("{0,1,2,3,4,5,6,7,8,9}" * 3).patterns) == limits.PATTERNS
    assert read_condition("{a,b}" * 60).is_over_limit


def test_braces_cannot_multiply_a_long_pattern():
    assert read_condition("{0,1,2,3,4,5,6,7,8,9}" * 3 + "a" * 98).is_over_limit


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("odd", ["[a-[[]", "[a-[:alpha:][:alpha:]]"])
def test_a_malformed_class_costs_only_its_pattern(odd):
    assert read_condition(["*.ts", odd]).match("src/a.ts") == "*.ts"
