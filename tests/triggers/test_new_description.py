import pytest

from skill_studio.core.errors import StudioError
from skill_studio.triggers.rewrite import cut_at_sentence, description_in

GOOD = "Drafts notes. Use for a changelog."
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.mark.parametrize(
    "reply",
    [
        f"  {GOOD}\n",
        "Drafts notes.\r\n\r\nUse for\ta\u2028changelog.",
        f"<think>\nSay 'notes'.\n</think>\n\n{GOOD}",
        f"The tag was the template's.</think>{GOOD}",
        f"{GOOD}<think>and then",
        f"```\n{GOOD}\n```",
        f'```yaml\r\ndescription: "{GOOD}"\r\n```',
        f"```{GOOD}```",
        f"**Description:** “{GOOD}”",
        f"description: >-\n  {GOOD}",
        f"'{GOOD}'",
        f"\ufeff'{GOOD}'",
        "\x1b[31mDrafts\x1b[0m no\x00tes. Use for a \u202echange\U000e0041log.",
    ],
)
def test_a_reply_is_one_line_without_its_wrapping(reply):
    assert description_in(reply) == GOOD


@pytest.mark.parametrize(
    "text", ['"Ship it" means deploy, as does "go live"', "写周报。", "Reads `a` and <b>: yes"]
)
def test_the_text_itself_is_left_alone(text):
    assert description_in(text) == text


def test_quotes_around_a_text_go_though_it_holds_more():
    assert description_in("'Reads the user's notes.'") == "Reads the user's notes."
    assert description_in('"Use on "ship it", or so."') == 'Use on "ship it", or so.'


@pytest.mark.parametrize("reply", ["", " \n", '""', "<think>Hm", "```\n```", "description:", "---"])
def test_an_empty_reply_is_refused(reply):
    with pytest.raises(StudioError, match="no description"):
        description_in(reply)


@pytest.mark.parametrize("secret", [TOKEN, f"gh\u200bp_{TOKEN[4:]}", "API_TOKEN=•••"])
def test_a_reply_with_a_secret_is_refused(secret):
    with pytest.raises(StudioError, match="secret"):
        description_in(f"Files issues with {secret}")


@pytest.mark.parametrize(
    ("text", "longest", "kept"),
    [
        ("One. Two. Three.", 16, "One. Two. Three."),
        ("One. Two. Three.", 15, "One. Two."),
        ("One. Two. Three.", 9, "One. Two."),
        ("One. Reads a.txt too", 13, "One."),
        ("写周报。也写月报。", 7, "写周报。"),
        ("no stop at all", 12, "no stop at"),
        ("😀😀😀", 5, "😀😀"),
    ],
)
def test_a_long_text_is_cut_at_a_sentence(text, longest, kept):
    assert cut_at_sentence(text, longest) == kept


def test_chat_around_the_description_is_left_out():
    reply = "Sure! Here is a better one:\n\nUse for outages.\n\nTell me if you want changes."
    assert description_in(reply) == "Use for outages."
