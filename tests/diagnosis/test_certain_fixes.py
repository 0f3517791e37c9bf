"""A fix never makes a working skill wrong, and advice fits the fault."""

import pytest

from tests.diagnosis.text_cases import body, fields

FILE = "project/.claude/skills/notes/SKILL.md"


def after_fixing(machine, text):
    path = machine.write(FILE, text)
    machine.run("lint", "--fix", "--unsafe", "--yes")
    return path.read_text("utf-8")


@pytest.mark.parametrize(
    "text",
    [
        body("Give $1 of credit.", "argument-hint: customer"),
        body("Give them $1 of credit."),
        body("Tip the driver $1."),
        body("Refund $1 for the order.", "argument-hint: order"),
        body("Use $1 and ${2:-main}, then $2.", "argument-hint: a b"),
        body("```sh\ngh issue view $0\n```"),
        body("Run `sed -n 1p $0`."),
        body("Run `awk 'END {print NR}' $0`.", "argument-hint: file"),
        body("```python\nopen('$0')\n```", "argument-hint: file"),
        body("```sh\n#!/bin/sh\ngit show $0\n```", "argument-hint: commit"),
        body("Call $0 and say `$1+`.", "argument-hint: who what"),
        body("```\nName: $1\n```"),
        body("Run $SKILL_DIR/not-here.py."),
        fields('paths: "**/Release Notes/*.md"'),
        fields('paths: "**/Node.js Guides/*.md"'),
        fields('paths: "docs/v1.2 notes/**"'),
        fields("tools: [Read, Bash]"),
        fields("globs: src/**"),
    ],
)
def test_what_may_be_meant_is_not_renumbered_split_or_escaped(machine, text):
    fixed = after_fixing(machine, text)
    assert fixed in (text, text.replace("$1 of credit", "\\$1 of credit"))


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (
            body("From $1 to $2.", "argument-hint: <old> <new>"),
            body("From $0 to $1.", "argument-hint: <old> <new>"),
        ),
        (
            body("Run `awk '{s+=$1}' $0`.", "argument-hint: file"),
            body("Run `awk '{s+=\\$1}' $0`.", "argument-hint: file"),
        ),
        (
            fields("paths: Release Notes/*.md docs/*.md"),
            fields("paths: Release Notes/*.md, docs/*.md"),
        ),
        (
            fields("allowed-tools: Read，Bash(echo 好，完)"),
            fields("allowed-tools: Read, Bash(echo 好，完)"),
        ),
    ],
)
def test_a_certain_fault_is_mended(machine, text, fixed):
    assert after_fixing(machine, text) == fixed


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        (["allowed-tools:", "    - Read", "  - Grep"], "Indent every item"),
        (["paths:", "  - a/**", "- b/**"], "Indent every item"),
        (["model: haiku", "  effort: low"], "Remove the indent"),
        (["hooks:", "    Stop: []", "  Setup: []"], "indent only"),
        (["model：haiku"], "ASCII colon"),
    ],
)
def test_bad_layout_is_not_told_to_add_quotes(machine, lines, advice):
    machine.write(FILE, fields(*lines))
    (found,) = machine.run("lint", "--json").json["findings"]
    assert found["code"] == "yaml-invalid"
    assert advice in found["fix"]
