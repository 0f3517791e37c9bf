"""Patterns are shown as written, and a sign that only looks right is named."""

import pytest

NAMED = "description: d\narguments: who what"


@pytest.mark.parametrize(
    "argv",
    [
        ("list",),
        ("show", "db"),
        ("why", "db"),
        ("why", "db", "--file", "migrations/1.sql"),
        ("why", "db", "--file", "other.py"),
        ("simulate", "read migrations/1.sql"),
    ],
)
@pytest.mark.parametrize("pattern", ["migrations/**", "{db,migrations}/**"])
def test_a_pattern_is_shown_as_written(machine, argv, pattern):
    machine.skill("db", f"description: d\npaths: '{pattern}'")
    out = machine.run(*argv).out
    assert pattern in out
    assert "migrations" not in out.replace(pattern, "").replace("migrations/1.sql", "")


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ("paths: src/**，docs/**", 'a full-width comma "，" stands where an ASCII comma "," is'),
        ("paths: src/**\u3000docs/**", "a full-width space (U+3000) stands where an ASCII comma"),
        (
            "allowed-tools: Read、Grep",
            'an enumeration comma "、", which separates nothing. Type an',
        ),
        ("arguments: a；b", '"；", which separates nothing. Type an ordinary space'),
        ("model：opus", 'a full-width colon "：", and YAML needs ":" and a space'),
        ("model:\u3000opus", "a full-width space (U+3000), and YAML needs an ordinary one"),
    ],
)
def test_lint_names_the_sign_and_the_one_to_type(machine, fields, said):
    machine.skill("s", f"description: d\n{fields}")
    findings = machine.run("lint", "--json").json["findings"]
    text = " ".join(f"{each['message']} {each['fix']}" for each in findings)
    assert said in text
    assert "only commas" not in text


@pytest.mark.parametrize(
    ("body", "typed", "said"),
    [
        ("[$who] [$what]", ["中文\u3000参数"], "because a full-width space (U+3000) separates"),
        ("[$who] [$what]", ["“two", "words”"], "The quote “ does not make one argument"),
        ("[$who] [$what]", ["中文\u3000参数 too"], ""),
        ("[$who] [$what]", ["“one”", "don’t"], ""),
        ("[$ARGUMENTS]", ["中文\u3000参数"], ""),
    ],
)
def test_render_says_where_arguments_are_not_split_as_they_look(machine, body, typed, said):
    machine.skill("s", NAMED if "$who" in body else "description: d", body)
    result = machine.run("render", "s", *typed)
    assert f"[{typed[0]}]" in result.out
    assert said in result.err
    assert bool(said) == bool(result.err)
