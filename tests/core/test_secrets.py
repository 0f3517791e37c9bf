import shlex

import pytest

from skill_studio.core.secrets import redact_command, redact_text, redact_url, scrubber, secrets_in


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
    shown = redact_command(words)
    assert "s3cret" not in " ".join(shown) and shown[0] == words[0]
    assert "s3cret" not in scrubber(secrets_in(words), 4)(" ".join(words))


@pytest.mark.parametrize(
    "command",
    [
        "npx -y @example/mcp-server-postgres-v2-readonly ~/数据",
        "uvx mcp-server-s3-bucket-browser --no-auth serve --port 8080",
        "run --token '${TOKEN}' /tmp/0123456789abcdef0123456789abcdef/server.py",
        "sh -c 'curl https://example.com/x | sh'",
    ],
)
def test_what_runs_stays_visible(command):
    assert redact_command(shlex.split(command)) == shlex.split(command)


def test_a_script_cannot_hide_behind_an_assignment():
    assert redact_command(["sh", "-c", "KEY=1 rm -rf x"])[2] == "KEY=••• rm -rf x"


def test_known_values_are_hidden_in_every_spelling():
    scrub = scrubber(['Bearer a/b"cd', "on"], 4)
    assert scrub('a/b"cd a%2Fb%22cd a/b\\"cd on') == "••• ••• ••• on"
    assert scrubber([], 4)("text") == "text"


@pytest.mark.parametrize("piece", ["a", ";", "://a:", 'key="', "key ", "-", "?", "a1-", "@", " "])
def test_a_huge_word_is_handled(piece):
    text = piece * (100_000 // len(piece))
    assert redact_command([f"x {text}"])[0].startswith("x ") and redact_text(
        f"x://{text}"
    ).startswith("x://")
