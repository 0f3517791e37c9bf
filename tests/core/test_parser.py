import random

import pytest

from skill_studio.core.budget import in_turns
from skill_studio.core.parser import Dialect, quoting


@pytest.mark.parametrize(
    "text", ["\n---\na: b\n---\n", "---\na: b\n", "---\na: b\n--- x\n", "----\na: b\n---\n"]
)
def test_a_fence_is_a_whole_line_and_the_first_one_opens_the_file(text):
    assert not Dialect().frontmatter(text).is_present


def test_a_repeated_key_is_an_error_only_where_it_must_be_unique():
    text = "---\na: one\na: two\n---\n"
    assert Dialect().frontmatter(text).error.line == 3
    assert Dialect(unique_keys=("name",)).frontmatter(text).values == {"a": "two"}


def test_reading_by_line_joins_a_descriptions_lines():
    read = Dialect(reads_lines=("name", "description")).frontmatter(
        "---\nname: a\ndescription: b: c\n  name: d\nx: [\n---\n"
    )
    assert (read.values, read.is_repaired) == ({"name": "a", "description": "b: c name: d"}, True)


def test_quoting_spares_blocks_and_line_endings():
    source = "a: it's: so\r\nb: |\r\n  c: d: e\r\nf: 'g'\r\n"
    assert quoting(source, lambda _, value: value) == source.replace("it's: so", "'it''s: so'")


@pytest.mark.parametrize("seed", range(30))
def test_in_turns_equals_handing_out_one_character_at_a_time(seed):
    chance = random.Random(seed)
    wanted, widths = (
        [chance.randrange(30) for _ in range(5)],
        [chance.choice((1, 3)) for _ in range(5)],
    )
    budget, lengths = chance.randrange(10, 60), [0] * 5

    def cost(at, length):
        return (at + length * widths[at] + 3) // 4

    for _ in range(30):
        for at in range(5):
            longer = [length + (each == at) for each, length in enumerate(lengths)]
            if longer[at] <= wanted[at] and sum(map(cost, range(5), longer)) <= budget:
                lengths = longer
    assert in_turns(wanted, cost, budget) == lengths
