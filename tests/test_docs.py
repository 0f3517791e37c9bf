"""The manual is short, its examples are real, and it names nothing that is not there."""

import re
import shlex
from pathlib import Path

import pytest

from skill_studio.cli.parser import COMMANDS, app_parser, command_parser, parse
from tests.manual.examples import Example, examples, lay_scene, printed_by
from tests.manual.pages import GENERATED

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
DEV_INDEX = ROOT / "docs/dev/README.md"
DOCS = sorted(ROOT.glob("docs/*.md"))
DEV_PAGES = sorted(ROOT.glob("docs/dev/*.md"))
TASK_PAGES = [page for page in DOCS if page not in GENERATED]
USERS_PAGES = [README, ROOT / "CHANGELOG.md", *TASK_PAGES]
PAGES = [*USERS_PAGES, *GENERATED, *DEV_PAGES]
OTHER_PROGRAMS_FLAGS = {"--jinja", "--continue", "--body-file", "--short", "--wait"}


def each(pages):
    return pytest.mark.parametrize(
        "page", pages, ids=lambda page: f"{page.parent.name}/{page.name}"
    )


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_and_paths_lead_somewhere(page):
    text = prose(page)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for path in re.findall(r"`((?:tests|skill_studio)/[\w/]+(?:\.py|/))`", text):
        assert (ROOT / path).exists()


def test_an_index_lists_every_page():
    for page in [*DOCS, DEV_INDEX]:
        assert f"({page.relative_to(ROOT).as_posix()})" in prose(README)
    for page in set(DEV_PAGES) - {DEV_INDEX}:
        assert f"({page.name})" in prose(DEV_INDEX)


def test_the_users_pages_have_under_15000_words():
    # The changelog is left out, since it has to keep the upgrade steps of every release.
    assert sum(len(page.read_text("utf-8").split()) for page in [README, *TASK_PAGES]) < 15_000


@each(GENERATED)
def test_a_generated_page_is_fresh_and_says_that_it_is_generated(page):
    text = page.read_text("utf-8")
    assert text.startswith("<!-- Generated")
    assert text == GENERATED[page](), "Run: make docs"


@each([page for page in TASK_PAGES if page.name != "compatibility.md"])
def test_a_page_starts_with_an_example(page):
    assert re.match(r"# .*\n\n```", page.read_text("utf-8"))


@each([page for page in TASK_PAGES if examples(page)])
def test_the_examples_print_what_the_page_shows(machine, page):
    lay_scene(machine)
    for example in examples(page):
        printed = printed_by(machine, example.command)
        assert example.fits(printed), f"$ {example.command}\n{printed}"


@pytest.mark.parametrize(
    ("shown", "fits"),
    [
        ("a b\nc\nd\n", True),
        ("a …\n…\n", True),
        ("…\nd\n", True),
        ("a b\nd\n", False),
        ("a b\n", False),
    ],
)
def test_an_example_leaves_out_only_what_it_marks(shown, fits):
    assert Example("", shown).fits("a b\nc\nd\n") is fits


@each(USERS_PAGES)
def test_each_command_line_and_flag_that_is_shown_exists(page):
    text = page.read_text("utf-8")
    for line in re.findall(r"(?m)^(?:- run: )?skill-studio( [^|>\n]*)", text):
        parse(shlex.split(line, comments=True))
    parsers = [app_parser(), *map(command_parser, COMMANDS)]
    known = {flag for parser in parsers for flag in parser._option_string_actions}
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text)) <= known | OTHER_PROGRAMS_FLAGS


def test_the_python_example_runs(machine, monkeypatch, capsys):
    machine.skill("gen-api", body="Build $0 for $1.\n")
    machine.skill("ts-checker", "description: Checks types\npaths: src/*.ts")
    monkeypatch.setattr(Path, "home", lambda: machine.home)
    monkeypatch.chdir(machine.cwd)
    exec(re.findall(r"(?ms)^```python\n(.*?)^```$", (ROOT / "docs/api.md").read_text("utf-8"))[0])
    printed = capsys.readouterr().out
    assert "Build POST for users." in printed
    assert printed.endswith("- ts-checker: Checks types'] ran\n")
