"""The manual names every command and flag, and nothing that is not there."""

import argparse
import re
from pathlib import Path

import pytest

from skill_studio.cli.parser import JOBS, app_parser, command_parser

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS_PAGE = (ROOT / "docs/commands.md").read_text("utf-8")
FLAG = re.compile(r"--[\w-]+")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def flags(parser):
    found = set()
    for action in parser._actions:
        if action.help != argparse.SUPPRESS:
            found.update(FLAG.findall(" ".join(action.option_strings)))
    return found


def marked_flags(mark):
    sentence = COMMANDS_PAGE.partition(f"One marked {mark}")[2]
    return set(FLAG.findall(re.split(r"\.\s", sentence)[0]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = prose(page)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for path in re.findall(r"`(tests/[\w/]+\.py)`", text):
        assert (ROOT / path).exists()


def test_the_readme_lists_every_page():
    for page in PAGES[1:]:
        assert f"(docs/{page.name})" in prose(PAGES[0])


def test_the_common_flags_are_listed():
    assert flags(app_parser()) <= set(FLAG.findall(COMMANDS_PAGE))


@pytest.mark.parametrize("job", JOBS)
def test_each_command_is_listed_under_its_job_with_its_flags(job):
    section = COMMANDS_PAGE.partition(f"## {job}\n")[2].partition("\n## ")[0]
    listed = {}
    for usage, own_flags in re.findall(r"(?m)^\| (`[^|]*)\|([^|]*)\|", section):
        named = set(FLAG.findall(own_flags))
        for mark in "✎◇":
            if mark in usage:
                named |= marked_flags(mark)
        listed |= dict.fromkeys(re.findall(r"`([a-z]+)", usage), named)
    common = flags(app_parser()) | {"--json"}
    assert listed == {name: flags(command_parser(name)) - common for name in JOBS[job]}
