import random

import pytest

from skill_studio.core.arguments import join_arguments, split_arguments
from skill_studio.core.substitution import Syntax, fill_variables, substitute

BITS = [
    "$",
    "0",
    "1",
    "ARGUMENTS",
    "[",
    "]",
    "\\",
    '"',
    "'",
    " ",
    "\n",
    "who",
    "名",
    "!",
    "`",
    "${DIR}",
    "$0",
    "$who",
]


def marked(content):
    return [(content.text[start:end], mark, source) for start, end, mark, source in content.spans]


def test_each_value_has_its_span():
    content = fill_variables(
        substitute("${DIR} \\$0 为$who建 $1 $2", "用户 'a b'", ["who"], Syntax()), {"DIR": "/d"}
    )
    assert content.text == "/d $0 为用户建 a b $2"
    assert marked(content) == [
        ("/d", "variable", "${DIR}"),
        ("用户", "value", "$who"),
        ("a b", "value", "$1"),
        ("$2", "unfilled", "$2"),
    ]


def test_a_missing_name_leaves_an_empty_span():
    assert marked(substitute("[$who]", "", ["who"], Syntax())) == [("", "unfilled", "$who")]


def test_a_variable_inside_a_value_stays_part_of_it():
    content = fill_variables(substitute("<$0>", "a${DIR}b", [], Syntax()), {"DIR": "/d"})
    assert marked(content) == [("a/db", "value", "$0"), ("/d", "variable", "${DIR}")]


@pytest.mark.parametrize(
    "syntax", [Syntax(), Syntax(first_position=1, keeps_missing=False, appends="unused")]
)
def test_any_text_gives_spans_that_lie_inside_it(syntax):
    chance = random.Random(1)
    for _ in range(2_000):
        body, typed = ("".join(chance.choices(BITS, k=chance.randint(0, 12))) for _ in range(2))
        content = fill_variables(substitute(body, typed, ["who", "名"], syntax), {"DIR": "/d"})
        assert all(0 <= start <= end <= len(content.text) for start, end, *_ in content.spans), (
            body,
            typed,
        )
        assert all("!`" not in text for text, mark, _ in marked(content) if mark == "value"), (
            body,
            typed,
        )


def test_joined_arguments_split_back():
    chance = random.Random(2)
    for _ in range(2_000):
        values = ["".join(chance.choices(BITS, k=chance.randint(0, 4))) for _ in range(3)]
        assert [argument.value for argument in split_arguments(join_arguments(values))] == values
