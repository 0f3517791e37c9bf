import shlex

import pytest

from skill_studio.core.secrets import hidden_parts, scrubber, shown_command


@pytest.mark.parametrize(
    "command",
    [
        "db plumtree",
        "db -uroot -pplumtree",
        "db -a plumtree",
        "db -u admin:plumtree",
        "db --login=admin/plumtree",
        "db --pin 'old plumtree'",
        "db 'root:plumtree@tcp(db:3306)/shop'",
        "db jdbc:oracle:thin:shop/plumtree@db:1521:orders",
        "db 'Server=db;Password=old plumtree;'",
        "db 'sqlserver://db;pw=plumtree'",
        "db 'postgres://me:a plumtree@db/shop'",
        "db 'postgres://me:12/plumtree@db/shop'",
        "db https://example.com/hooks/plumtree",
        "db /p:plumtree",
        "db plumtree==",
        "db '${PIN:-plumtree}'",
        """db '{"pw": "plumtree"}'""",
        "'db -a plumtree'",
        "npx -y db-server plumtree",
        "npx --pin plumtree db-server",
        "docker run --privileged image plumtree",
        "docker run -e pw=plumtree image",
        "cmd /c npx -y db-server plumtree",
        "python -c 'connect(\"plumtree\")'",
        "sh -c 'echo plumtree | db -a \"x; plumtree\"'",
        "sh -c 'pw=plumtree db'",
        "sh -c 'db <<E\nplumtree\nE'",
    ],
)
def test_any_argument_may_be_a_password(command):
    words = shlex.split(command)
    assert "plumtree" not in " ".join(shown_command(words))
    assert "plumtree" not in scrubber(hidden_parts(words), 4)(f"Cannot run {' '.join(words)}")


@pytest.mark.parametrize(
    "command",
    [
        "npx -y @example/mcp-server-postgres@1.2 ~/数据",
        "uvx mcp-server-s3 --no-auth serve --port 8080",
        "docker run -i --rm -e MODE=${MODE} example.com/team/db:1.2",
        "cmd /c npx -y db-server",
        "python -m db_server",
        "node build/index.js --token '${TOKEN}'",
        r"'C:\Program Files\nodejs\node.exe' 'C:\My Tools\server.js'",
        "sh -c 'curl https://example.com/setup.sh | sh'",
    ],
)
def test_what_runs_stays_visible(command):
    assert shown_command(shlex.split(command)) == shlex.split(command)


@pytest.mark.parametrize("piece", ["a", "a.", "/a ", '"', "' ", "\\", "-", "a:", "a;"])
def test_a_huge_word_is_handled(piece):
    text = piece * (50_000 // len(piece))
    assert shown_command(["npx", text])[0] == "npx"
    assert shown_command(["sh", "-c", text])[0] == "sh"
