"""Files for a client to read in place of the user's: the same form, and no credential.

A client rejects a whole file for one value of the wrong form, so nothing is simply dropped.
"""

import re
from codecs import BOM_UTF8
from json import dumps
from typing import Any

from skill_studio.core.secrets import is_secret_name, redact_text, redact_url
from skill_studio.sources.json_files import parse_object

BROKEN_JSON = "{ broken"
HELPER_ENDINGS = ("Helper", "AuthRefresh", "CredentialExport")
"""Of the keys that name a program, which the client would run."""
# The keys whose text decides which skills load, or what they are called.
_LISTING_KEYS = frozenset(
    """name version source path repo ref sha package pluginRoot marketplace
    dependencies relativeSource scope installPath installLocation projectPath installedAt
    lastUpdated skills commands agents workflows model agent fallbackModel availableModels
    hostPattern pathPattern sparsePaths""".split()  # noqa: SIM905
)
_TABLES_OF_NAMES = ("skillOverrides", "enabledPlugins", "skillUsage", "renames", "modelOverrides")
_DEEPEST = 32
_HOLD_ANY_SECRET = ("env", "headers", "args", "oauth", "default", "pluginConfigs")
_WORD = re.compile(r"[A-Za-z][A-Za-z_-]{0,23}|\*|")
_PATH_IN_PLUGIN = re.compile(r"\./[\w./ -]*|[\w./-]+\.(?:mcpb|dxt)")
_HEAD = re.compile(r"(?s:\ufeff?\s*---.*?---)?[^\n]*\s*[^\n]*\n?")


def json_stand_in(data: bytes, *, is_settings: bool) -> bytes:
    """A JSON file's stand-in. Only settings, manifests and records keep text, for the listing."""
    value, error, _ = parse_object(data)
    if error:
        return BROKEN_JSON.encode()
    if not data.strip():
        return data
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    return mark + dumps(stand_in(value, is_hidden=not is_settings)).encode()


def stand_in(value: Any, *, is_hidden: bool = False) -> Any:
    """The value with only such text as is known to be safe."""
    return _stand_in(value, (), is_hidden, _DEEPEST)


def _stand_in(value: Any, keys: tuple[str, ...], is_hidden: bool, depth: int) -> Any:
    is_hidden = is_hidden or (bool(keys) and keys[-1] in _HOLD_ANY_SECRET and not _is_name(keys))
    if depth == 0:
        return None
    if isinstance(value, dict):
        return {
            redact_text(name): _stand_in(item, (*keys, name), is_hidden, depth - 1)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_stand_in(item, keys, is_hidden, depth - 1) for item in value]
    if isinstance(value, str):
        return _text(value, keys, is_hidden)
    if type(value) in (int, float) and is_hidden:
        return 1
    return value


def _is_name(keys: tuple[str, ...]) -> bool:
    """Whether the last key is a skill's or a plugin's name, and so says nothing of its value."""
    return len(keys) > 1 and keys[-2] in _TABLES_OF_NAMES


def _text(text: str, keys: tuple[str, ...], is_hidden: bool) -> str:
    key = keys[-1] if keys else ""
    is_address = "://" in text and " " not in text
    if key.endswith(HELPER_ENDINGS):
        return ""
    if is_hidden:
        is_safe = key == "type" and bool(_WORD.fullmatch(text))
    elif key in ("description", "content") or _is_name(keys):
        return redact_text(text)
    elif key in _LISTING_KEYS or keys[-2:] == ("source", "url"):
        return redact_url(text) if is_address else text
    else:
        # A switch, and the name of a variable, are no secrets whatever their key says.
        may_be_secret = is_secret_name(key) and not re.match(r"disable|.*Var$", key)
        is_word = _WORD.fullmatch(text) and not may_be_secret
        is_safe = bool(is_word or _PATH_IN_PLUGIN.fullmatch(text))
    if is_safe:
        return text
    if is_address:
        return "https://example.invalid/"
    return "x x" if " " in text else "x"


def text_stand_in(data: bytes, *, is_markdown: bool) -> bytes:
    """The text without its secrets. Of Markdown, a listing needs only the fields and one line."""
    text = data.decode("utf-8", "surrogateescape")
    head = _HEAD.match(text) if is_markdown else None
    return redact_text(head[0] if head else text).encode("utf-8", "surrogateescape")
