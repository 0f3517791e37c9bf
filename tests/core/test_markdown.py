import pytest

from skill_studio.core.markdown import Markdown, code_blocks, inline_links
from skill_studio.diagnosis.review.comments import hidden_comments
from skill_studio.diagnosis.review.passage import Passage
from skill_studio.tui.paint.highlight import PROSE, languages


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ("```sh\n<!-- a b -->\n```", True),
        ("```sh\r\n<!-- a b -->\r\n```", True),
        ("```\nx\n```\n<!-- a b -->", False),
        ("````md\n```\n<!-- a b -->\n```\n````", True),
        ("~~~\n```\n<!-- a b -->\n~~~", True),
        ("~~~ `odd` label\n<!-- a b -->\n~~~", True),
        ("```\n```sh\n<!-- a b -->", True),
        ("> ```\n> <!-- a b -->\n> ```", True),
        ("```not a fence```\n<!-- a b -->", False),
        ("Write ``` to open one.\n<!-- a b -->", False),
    ],
)
def test_lint_the_review_and_the_highlighter_agree_on_blocks(text, is_code):
    at = text.index("<!--")
    assert (Markdown(text).block_at(at) is not None) == is_code
    assert (not list(hidden_comments(Passage("a.md", text)))) == is_code
    assert (languages(text.splitlines())[text.count("\n", 0, at)] != PROSE) == is_code


def test_a_fence_in_a_list_item_hides_nothing_from_the_review():
    text = "- ```Sh\n<!-- a b -->"
    assert list(code_blocks(text)) == [(0, len(text), "sh")]
    assert [spot.words for spot in hidden_comments(Passage("a.md", text))] == ["<!-- a b -->"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("A `<!-- a b -->` here", "<!-- a b -->"),
        ("A ``x ` <!-- a b -->`` here", "x ` <!-- a b -->"),
        ("`a` <!-- a b --> `b`", None),
        ("`` <!-- a b --> `", None),
    ],
)
def test_lint_and_the_review_agree_on_code_spans(line, code):
    assert Markdown(line).span_at(line.index("<!--")) == code
    assert bool(list(hidden_comments(Passage("a.md", line)))) == (code is None)


def test_a_links_target_is_bare():
    text = '[a](a.md#top) ![b](<b c.png>) [d](d.md "Title") [e](#top) [f] (f.md)'
    links = list(inline_links(text))
    assert [link.target for link in links] == ["a.md", "b c.png", "d.md", ""]
    assert all(text[slice(*link.where)] == link.target for link in links)
