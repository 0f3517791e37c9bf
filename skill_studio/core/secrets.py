"""Hiding what may be a secret in a command line, a URL or a server's own words."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import quote, unquote

HIDDEN = "•••"
Hide = Callable[[str], str]

_SECRET_NAME = re.compile(
    r"token|secret|key|pass|pwd|auth|credential|header|bearer|cookie|session.?id|dsn"
    r"|\bpat\b|_pat\b",
    re.IGNORECASE,
)
_SECRET_FLAGS = frozenset({"-H", "-p", "-k", "-t", "--user"})
_SCRIPT_FLAG = re.compile(r"-[a-z]{0,3}c|/c|-command", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:Bearer )?\$\{\w+\}")

_URL = re.compile(r"://[^\s\"']+")
_USER_INFO = re.compile(r"(?<=://)(?:[^/\s:]*:(?![0-9]+/)\S{1,256}|[^/\s]+)(?=@)")
_QUERY_VALUE = re.compile(r"([?&;#](?:[^=&\s?#;]*=)?)([^&\s#]+)")
_ASSIGNMENT = re.compile(r"([\w.-]+)(=|: *)(?!//)(.+)", re.DOTALL)
_SCHEME = r"(?:Bearer|Basic|Token) "
_VALUE = re.compile(
    rf"""\"(?:\\.|[^"\\])*"|'[^']*'|(?:{_SCHEME})?["']?(?:\$\{{\w+\}}|[^\s"';}}])+"""
)
_NAMED = re.compile(r"""(?<![\w.-])([\w.-]+)["']?(?:(=)|\s{0,4}:(?!//)\s*|(\s+))""")
_CREDENTIAL = re.compile(r"(?<=\bBearer )[^\s\"']+")
_KNOWN_SHAPE = re.compile(
    r"(?<![\w-])(?:(?:[spr]k|gh[opsur]|github_pat|glpat|xox\w)[-_][\w-]{6,}"
    r"|eyJ[\w.-]{16,}|AKIA[A-Z0-9]{16})",
    re.ASCII,
)
_LONG_WORD = re.compile(r"(?<![\w-])[\w-]{20,}", re.ASCII)
_SHORTEST_RANDOM_RUN = 16
_BASE64 = re.compile(r"(?=.*[0-9])(?=.*[A-Z])[A-Za-z0-9+][A-Za-z0-9+/]{39,}={0,2}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def _hidden(value: str) -> str:
    """A variable's name gives nothing away."""
    return value if _REFERENCE.fullmatch(value) else HIDDEN


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and name not in ("PWD", "OLDPWD")


def redact_url(url: str, hide: Hide = _hidden) -> str:
    url = _USER_INFO.sub(lambda found: hide(found[0]), url)
    url = _QUERY_VALUE.sub(lambda found: found[1] + hide(found[2]), url)
    return _without_tokens(url, hide, in_paths=True)


def redact_command(words: Sequence[str], hide: Hide = _hidden) -> list[str]:
    return [
        _redact_word(word, before, hide) for before, word in zip(["", *words], words, strict=False)
    ]


def redact_text(text: str, hide: Hide = _hidden) -> str:
    """Hides what is a secret by its look alone."""
    text = _URL.sub(lambda url: redact_url(url[0], hide), text)
    return _without_tokens(_CREDENTIAL.sub(lambda found: hide(found[0]), text), hide)


def secrets_in(words: Sequence[str]) -> list[str]:
    """The parts of a command line, or of a list of URLs, that would be hidden."""
    found: list[str] = []

    def collect(value: str) -> str:
        found.append(value.strip("\"'"))
        return HIDDEN

    redact_command(words, collect)
    return [value for value in found if value != HIDDEN]


def scrubber(secrets: Iterable[str], shortest: int) -> Callable[[str], str]:
    """Hides known values, whole and in part (the token of `Bearer TOKEN`)."""
    values = set()
    for secret in secrets:
        values.update([secret, *re.split(r"[\s:;=]+", secret)])
    forms: set[str] = set()
    for value in values - {"Bearer"}:
        if len(value) >= shortest:
            forms.update(_spellings(value))
    if not forms:
        return lambda text: text
    pattern = re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))))
    return lambda text: pattern.sub(HIDDEN, text)


def _spellings(value: str) -> list[str]:
    """As it is, and as a URL or JSON would spell it."""
    return [value, unquote(value), quote(value, "", errors="replace"), json.dumps(value)[1:-1]]


def _is_secret_flag(word: str) -> bool:
    is_flag = word.startswith("-") and "=" not in word and not word.startswith("--no-")
    return word in _SECRET_FLAGS or (is_flag and is_secret_name(word))


def _holds_secret(name: str, is_assignment: bool) -> bool:
    return is_secret_name(name) or name in _SECRET_FLAGS or (is_assignment and name.isupper())


def _redact_word(word: str, before: str, hide: Hide) -> str:
    if (_is_secret_flag(before) and not word.startswith("--")) or _BASE64.fullmatch(word):
        return hide(word)
    # A script keeps all but its secrets, since the user must see what it runs.
    pair = None if _SCRIPT_FLAG.fullmatch(before) else _ASSIGNMENT.fullmatch(word)
    if pair and _holds_secret(pair[1], pair[2] == "="):
        return pair[1] + pair[2] + hide(pair[3])
    return redact_text(_without_named_values(word, hide), hide)


def _without_named_values(text: str, hide: Hide) -> str:
    """`--token X`, `TOKEN=X` and `"token": "X"` inside a script, a connection string or JSON."""
    parts = []
    taken = 0
    for named in _NAMED.finditer(text):
        is_user_name = text.endswith("://", 0, named.start())
        if is_user_name or named.start() < taken or not _names_secret(named):
            continue
        if value := _VALUE.match(text, named.end()):
            parts += [text[taken : value.start()], hide(value[0])]
            taken = value.end()
    return "".join(parts) + text[taken:]


def _names_secret(named: re.Match[str]) -> bool:
    name, equals_sign, space = named.groups()
    if space:
        return _is_secret_flag(name)
    return _holds_secret(name, is_assignment=bool(equals_sign))


def _without_tokens(text: str, hide: Hide, *, in_paths: bool = False) -> str:
    def judged(word: re.Match[str]) -> str:
        is_in_path = word.string.endswith(("/", "\\"), 0, word.start())
        if _looks_random(word[0]) and (in_paths or not is_in_path):
            return hide(word[0])
        return word[0]

    return _LONG_WORD.sub(judged, _KNOWN_SHAPE.sub(lambda found: hide(found[0]), text))


def _looks_random(word: str) -> bool:
    """A package's name is long too, but is made of short words in one case."""
    runs = re.split("[_-]", word)
    has_long_run = any(len(run) >= _SHORTEST_RANDOM_RUN and not run.isalpha() for run in runs)
    is_mixed = word not in (word.lower(), word.upper()) and any(map(str.isdigit, word))
    return has_long_run or is_mixed or bool(_UUID.search(word))
