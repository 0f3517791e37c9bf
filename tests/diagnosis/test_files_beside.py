"""What lint finds in the scripts and pages beside a skill."""

import os

import pytest

from tests.diagnosis.text_cases import body

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no run bit")


def found(machine, text):
    machine.write("project/notes/SKILL.md", body(text))
    findings = machine.run("lint", "notes", "--json").json["findings"]
    return [each for each in findings if each["code"] in ("not-executable", "missing-file")]


def warnings(machine, text):
    return [each["code"] for each in found(machine, text) if each["severity"] == "warning"]


@posix_only
@pytest.mark.parametrize(
    "text",
    [
        "Run `${CLAUDE_SKILL_DIR}/scripts/a.sh`.",
        "执行 `scripts/a.sh`。",
        "```bash\n./scripts/a.sh --all\n```",
        '```sh\ngit log | "${CLAUDE_SKILL_DIR}/scripts/a.sh"\n```',
        "State: !`${CLAUDE_SKILL_DIR}/scripts/a.sh`",
    ],
)
def test_a_script_that_is_run_directly_needs_its_run_bit(machine, text):
    script = machine.write("project/notes/scripts/a.sh", "#!/bin/sh\n")
    assert warnings(machine, text) == ["not-executable"]
    script.chmod(0o755)
    assert warnings(machine, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Run `sh scripts/a.sh`.",
        "```bash\nOUT=$(sh scripts/a.sh now)\n```",
        "The work is done in `scripts/a.sh`.",
        "```bash\nchmod +x scripts/a.sh\n./scripts/a.sh\n```",
        "```bash\nbash \\\n  scripts/a.sh\n```",
        '```bash\nTOOL="sh ${CLAUDE_SKILL_DIR}/scripts/a.sh"\n```',
    ],
)
def test_a_script_that_is_not_run_directly_needs_none(machine, text):
    machine.write("project/notes/scripts/a.sh", "#!/bin/sh\n")
    assert warnings(machine, text) == []


def test_pages_are_followed_through_a_circle(machine):
    machine.write("project/notes/references/a.md", "See [b](b.md).")
    machine.write("project/notes/references/b.md", "\ufeff[a](a.md)\r\n见[表](表格.md)。\r\n")
    (broken,) = found(machine, "Read `references/a.md`.")
    assert broken["path"].endswith("b.md")
    assert (broken["line"], broken["column"]) == (2, 6)


@pytest.mark.parametrize(
    "page",
    [
        "```md\n[a](gone.md)\n```",
        "![logo](gone.png)",
        "[a](gone.md) <!-- skill-studio: ignore missing-file -->",
        "[a](1.md) [b](2.md) [c](3.md) [d](4.md)",
    ],
)
def test_a_page_may_show_links_that_lead_nowhere(machine, page):
    machine.write("project/notes/references/a.md", page)
    assert warnings(machine, "Read `references/a.md`.") == []


@pytest.mark.parametrize(
    ("text", "is_missing"),
    [
        ("To create a chart, see [the guide](guide.md).", True),
        ("Write it as [the guide](guide.md) says.", True),
        ("> [the guide](guide.md)", True),
        ("Run `python scripts/gone.py`.", True),
        ("把结果保存到 [草稿](draft.md)。", False),
        ("```sh\ncurl -o references/a.json x\n```\nRead `references/a.json`.", False),
        ("Load these if they exist:\n- `references/a.md`", False),
        ("例如：\n- `references/a.md`", False),
        ("Fill in [the form](.github/form.md).", False),
        ("The project has `scripts/build.js`.", False),
        ("Read `references/FILE.md`.", False),
        ("| Hive | TODO | `references/hive.md` |", False),
    ],
)
def test_only_a_file_that_should_be_there_is_missing(machine, text, is_missing):
    machine.write("project/notes/scripts/a.sh")
    assert bool(warnings(machine, text)) == is_missing
