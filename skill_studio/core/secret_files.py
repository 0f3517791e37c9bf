"""The files of a skill that may hold secrets, and how much of a file may be shown."""

import json
import re

from skill_studio.core.command_lines import shown_command
from skill_studio.core.secrets import HIDDEN, redact_url

_SECRET_FILE = re.compile(
    r"""
    (?:.*\.)?env(?:\.(?!md$|[cm]?[jt]s$|py$).*)? | \.env[-_~ ].* | \.(?:envrc|flaskenv|dev\.vars).*
    | .*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|tfvars|secrets?|token)
    | id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|my\.cnf|git-credentials)
    | (?:.*[._-])?(?:credentials?|secrets?|token|api[_-]?keys?)(?:\.(?:json|ya?ml|toml|ini|txt))?
    | (?:client_secret|service[_-]?account).*\.json
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")
_SERVER_FILES = (".mcp.json", "mcp.json", "plugin.json")
_PRIVATE_KEY = re.compile(
    rb"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:(?:\s|\\[rn])++[A-Za-z0-9+/=]{4,}+)++"
)


def is_secret_file(path: str) -> bool:
    """By its name. A template counts too, since people fill those in."""
    return bool(_SECRET_FILE.fullmatch(_file_name(path)))


def is_template(path: str) -> bool:
    return path.lower().endswith(_TEMPLATE_ENDINGS)


def holds_private_key(data: bytes) -> bool:
    return bool(_PRIVATE_KEY.search(data))


def showable(path: str, data: bytes) -> bytes | None:
    """`None` when no line may be shown: a value can span lines, and a comment hold an old one."""
    if is_secret_file(path):
        return None
    if data and _file_name(path) in _SERVER_FILES:
        return _without_server_secrets(data)
    return _PRIVATE_KEY.sub(rb"\1 " + HIDDEN.encode(), data)


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _without_server_secrets(data: bytes) -> bytes | None:
    try:
        shown = json.loads(data, object_hook=_shown_server)
        if shown == json.loads(data):
            return data
        return (json.dumps(shown, indent=2, ensure_ascii=False) + "\n").encode()
    except (ValueError, RecursionError):
        return None


def _shown_server(table: dict[str, object]) -> dict[str, object]:
    if "command" not in table and "url" not in table:
        return table
    for key in ("env", "headers", "oauth"):
        if isinstance(values := table.get(key), dict):
            table[key] = dict.fromkeys(values, HIDDEN)
    if isinstance(url := table.get("url"), str):
        table["url"] = redact_url(url)
    if "command" in table:
        given = table.get("args", [])
        arguments = given if isinstance(given, list) else [given]
        program, *shown = shown_command([str(word) for word in (table["command"], *arguments)])
        table["command"] = program
        if shown:
            table["args"] = shown
    return table
