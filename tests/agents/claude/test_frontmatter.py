import pytest

from skill_studio.agents.claude.frontmatter import PARSER
from skill_studio.core import limits
from tests.machine import skill_text


def header(fields):
    return PARSER.read(skill_text(fields).encode()).header


def test_positions_are_those_of_the_file():
    places = PARSER.frontmatter(
        "\ufeff---\r\n\r\nname: 周报\r\npaths:\r\n  - a\r\n  - 'b'\r\nmodel: \"x\"\r\n---\r\n"
    ).places
    assert places["name"] == (3, 0, 3, 6, 3, 8, "")
    assert places["paths"][:6] == (4, 0, 5, 2, 6, 7)
    assert places["model"] == (7, 0, 7, 7, 7, 10, '"')


def test_a_repair_keeps_lines_and_remembers_the_fault():
    frontmatter = header("name: x\ndescription: Use when: asked\nmodel: haiku").frontmatter
    assert frontmatter.is_repaired
    assert frontmatter.error.line == 3
    assert frontmatter.places["model"].line == 4


def test_an_unclosed_quote_is_reported_where_it_opens():
    frontmatter = header('name: x\ndescription: "open\nmodel: haiku').frontmatter
    assert (frontmatter.values, frontmatter.error.line, frontmatter.error.column) == ({}, 3, 13)


def test_an_alias_bomb_is_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    frontmatter = header("\n".join(["a0: &a0 x", *levels])).frontmatter
    assert frontmatter.error.is_limit
    assert "10,000 values" in frontmatter.error.problem


@pytest.mark.parametrize(
    ("depth", "is_refused"),
    [(limits.YAML_DEPTH, False), (limits.YAML_DEPTH + 1, True), (200_000, True)],
)
def test_the_depth_limit(depth, is_refused):
    error = header(f"a: {'[' * depth}{']' * depth}").frontmatter.error
    assert bool(error and error.is_limit) is is_refused


def test_aliases_cannot_get_round_the_depth_limit():
    chain = "\n".join(["a0: &a0 [x]", *(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 60))])
    assert "levels deep" in header(chain).frontmatter.error.problem


def test_a_value_cannot_hold_itself():
    assert header("a:\n  &x\n  - *x").frontmatter.values == {}


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        ("Read, Grep", ("Read", "Grep")),
        ("Bash(git add *) Write", ("Bash(git add *)", "Write")),
        ("[Read, 'Bash(a, b) Edit']", ("Read", "Bash(a, b)", "Edit")),
        ("3", ()),
    ],
)
def test_tool_lists(value, tools):
    assert header(f"allowed-tools: {value}").allowed_tools == tools


def test_a_lone_carriage_return_starts_no_line():
    assert header("a: 周\rb: 2\nc: 3").frontmatter.places == {
        "a": (2, 0, 2, 3, 2, 4, ""),
        "b": (2, 5, 2, 8, 2, 9, ""),
        "c": (3, 0, 3, 3, 3, 4, ""),
    }
    assert header('a: 1\r\r\rb: "open').frontmatter.error.line == 2
