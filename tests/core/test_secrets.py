import random
import shlex
import string

import pytest

from skill_studio.core.secrets import (
    Redaction,
    is_secret_file,
    leaks_in,
    redact_text,
    redact_url,
    scrubber,
    secrets_in,
    showable,
    shown_command,
)
from tests.made_up_secrets import DISGUISED, EXAMPLES, MARK, ORDINARY, SECRETS, TOKEN, shaped


@pytest.mark.parametrize("text", SECRETS.values(), ids=SECRETS)
def test_a_secret_is_hidden_wherever_the_text_is_cut(text):
    shown = redact_text(text)
    assert MARK not in shown.lower()
    assert shown.count("\n") == text.count("\n")
    assert redact_text(shown) == shown
    redaction = Redaction(text)
    for at in range(len(text)):
        assert MARK[:4] not in (redaction.part(0, at) + redaction.part(at)).lower()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", SECRETS.values(), ids=SECRETS)
def test_a_secret_is_a_leak(text, encoding):
    leaks = list(leaks_in("notes.txt", text.encode(encoding)))
    assert leaks
    assert MARK not in str(leaks).lower()


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact_text(text) == text


@pytest.mark.parametrize("text", ORDINARY + EXAMPLES)
def test_ordinary_text_and_examples_are_no_leaks(text):
    assert not list(leaks_in("notes.txt", text.encode()))


@pytest.mark.parametrize(("text", "command"), DISGUISED)
def test_a_command_cannot_pass_for_a_secret(text, command):
    assert command in redact_text(text)


def test_a_random_word_is_hidden_but_leaks_only_from_settings():
    text = f"TRACKER={TOKEN}"
    assert redact_text(text) == "TRACKER=•••"
    for path, count in {"run.sh": 0, "env.sh": 1, ".env.example": 1, "a-token.json": 1}.items():
        assert len(list(leaks_in(path, text.encode()))) == count


@pytest.mark.parametrize("form", ["sh ./{}", "cat {}.txt", "ssh me@{}", "npm install {}"])
def test_an_issued_token_leaks_even_where_a_review_must_show_it(form):
    (leak,) = leaks_in("run.sh", form.format(shaped("ghp_")).encode())
    assert leak.words == form.partition("{")[0] + "•••"


@pytest.mark.parametrize("signs", ["", "-_", "+/"])
@pytest.mark.parametrize("length", [20, 40])
def test_random_values_are_not_mistaken_for_paths_options_or_words(signs, length):
    chance = random.Random(1)
    for _ in range(200):
        value = "".join(chance.choices(string.ascii_letters + string.digits + signs, k=length))
        assert redact_text(f"API_TOKEN={value}") == "API_TOKEN=•••"


def test_bytes_that_are_not_utf8_are_shown_as_they_are():
    assert (
        showable("a.sh", b"\xb5 API_TOKEN=abcdef\r\n") == b"\xb5 API_TOKEN=%s\r\n" % "•••".encode()
    )


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        ".env.sh",
        "a/.env.local",
        "prod.env",
        "env.local",
        "a\\id_rsa",
        "token.json",
        "gh-token.txt",
        "access_token.json",
        ".credentials.json",
        "secrets.yaml",
    ],
)
def test_secret_files(path):
    assert is_secret_file(path)


@pytest.mark.parametrize(
    "path",
    [
        "scripts/env.sh",
        "env.ps1",
        "env.py",
        "env.d.ts",
        "env.yml",
        "design-token.json",
        "color.token.json",
        "tokens.json",
        "secrets.md",
        "id_rsa.pub",
    ],
)
def test_ordinary_files(path):
    assert not is_secret_file(path)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:s3cret@example.com/mcp", "https://•••@example.com/mcp"),
        ("postgres://me:p@ss/w0rd@db:5432/shop", "postgres://•••@db:5432/shop"),
        ("https://example.com/mcp?key=abc&x=1#abc", "https://example.com/mcp?key=•••&x=•••#•••"),
        ("https://example.com/mcp?abc", "https://example.com/mcp?•••"),
        ("https://example.com/s/Zm9vYmFyMTIzNDU2Nzg5MGFi/mcp", "https://example.com/s/•••/mcp"),
        (
            "https://example.com/123e4567-e89b-12d3-a456-426614174000/sse",
            "https://example.com/•••/sse",
        ),
        (
            "https://example.com:8080/@team/mcp?key=${KEY}",
            "https://example.com:8080/@team/mcp?key=${KEY}",
        ),
    ],
)
def test_urls(url, shown):
    assert redact_url(url) == shown


@pytest.mark.parametrize(
    "command",
    [
        "run --token s3cret",
        "run --api-key=s3cret",
        "run '--password=two s3cret; s3cret'",
        "run --header 'X-Thing: s3cret'",
        "run 'Authorization: Bearer s3cret'",
        "run '${API_TOKEN:-s3cret}'",
        "docker run -e DB=s3cret image",
        "run mysql://root:s3cret@db/shop",
        "run 'Server=db;Password=s3cret;Port=1'",
        """run --config '{"apiKey": "a \\" s3cret", "x": 1}'""",
        """sh -c 'cd x && A=s3cret run --token "two s3cret" -H "Authorization: Bearer s3cret"'""",
        "run sk-s3cret-abcdef",
        "run ghp_s3cret0123",
        "run eyJhbGciOiJIUzI1NiJ9.s3cret.abc",
        "run wJalrXUtnFEMI/K7MDENG/bPxRfiCYs3cretKEYab",
    ],
)
def test_a_commands_secrets_are_hidden_and_known(command):
    words = shlex.split(command)
    shown = shown_command(words)
    assert "s3cret" not in " ".join(shown) and shown[0] == words[0]
    assert "s3cret" not in scrubber(secrets_in(words), 4)(" ".join(words))


def test_a_script_cannot_hide_behind_an_assignment():
    assert shown_command(["sh", "-c", "KEY=1 rm -rf x"])[2] == "KEY=••• rm -rf x"


def test_known_values_are_hidden_in_every_spelling():
    scrub = scrubber(['Bearer a/b"cd', "on"], 4)
    assert scrub('a/b"cd a%2Fb%22cd a/b\\"cd on') == "••• ••• ••• on"
    assert scrubber([], 4)("text") == "text"


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        ";",
        "://a:",
        'key="',
        "key ",
        "key",
        "-",
        "?",
        "a1-",
        "aB",
        "@",
        " ",
        " -p",
        "$a ",
        "sk-",
        "eyJ",
        "-eyJ",
        "a/",
        "a.",
        "-----BEGIN PRIVATE KEY-----",
        "token=a.",
        "token=-",
        "token:\n",
        "tokens=[",
        "keys:a1b2c3token4d5e6,",
        "@ghp_",
    ],
)
def test_a_huge_word_is_handled(piece):
    text = piece * (100_000 // len(piece))
    assert redact_text(f"x token={text}").startswith("x token=")
    assert redact_url(f"x://{text}").startswith("x://")
