"""Setting one value in TOML text, with comments and layout kept."""

import codecs
import tomllib
from collections.abc import Iterator, MutableMapping
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.container import OutOfOrderTableProxy
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable

from skill_studio.changes.edits.batches import are_many_changes, dropped_places


def edited(text: str, keys: tuple[str, ...], value: object) -> tuple[object, list[str]]:
    """The value before, and the text after each step.

    A `ValueError` finishes the sentence "The file …".
    """
    data = _parsed(text)
    holder: Any = data
    for key in keys[:-1]:
        holder = holder.setdefault(key, {})
        if not isinstance(holder, dict):
            raise ValueError(f"has a value for {key} that is not a table")
    before = holder.pop(keys[-1], None)
    wanted = list(value) if isinstance(value, tuple) else value
    if before == wanted or (before is None and wanted == []):
        return before, []
    holder[keys[-1]] = wanted
    try:
        versions = list(_steps(text, keys, before, wanted))
        is_right = _pruned(tomllib.loads(versions[-1])) == _pruned(data)
    except (TOMLKitError, ValueError, LookupError):
        is_right = False
    if not is_right:
        raise ValueError("is laid out in a way that cannot be edited without touching other lines")
    return before, versions


def saved_like(old: bytes, document: tomlkit.TOMLDocument) -> bytes:
    """The document with the BOM and the line endings of the file that it was read from."""
    text = _with_line_endings_of(old.decode(), document.as_string())
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode(errors="replace")


def _with_line_endings_of(old: str, new: str) -> str:
    """The text with the old one's line endings: tomlkit ends every new line with LF."""
    if "\r\n" in old and old.count("\r\n") == old.count("\n"):
        return new.replace("\r\n", "\n").replace("\n", "\r\n")
    return new


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not valid TOML ({error})") from None


def _pruned(value: Any) -> Any:
    """The value without empty tables and lists, which come and go with their last entry."""
    if not isinstance(value, dict):
        return value
    pruned = {key: _pruned(item) for key, item in value.items()}
    return {key: item for key, item in pruned.items() if item not in (None, {}, [])}


def _steps(text: str, keys: tuple[str, ...], before: object, wanted: object) -> Iterator[str]:
    # tomlkit would start a new table on a last line that has no line break.
    ended = text if text.endswith("\n") or not text else text + "\n"
    document = tomlkit.parse(ended)
    if document.as_string() != ended:
        raise ValueError("tomlkit would reorder the tables")
    holder: Any = document
    for key in keys[:-1]:
        if key not in holder:
            is_inline = isinstance(holder, InlineTable)
            holder[key] = tomlkit.inline_table() if is_inline else tomlkit.table(True)
        holder = holder[key]
    for _ in _changes(holder, keys[-1], before, wanted):
        version = document.as_string()
        if ended != text:
            version = version.removesuffix("\n").removesuffix("\r")
        yield _with_line_endings_of(text, version)


def _changes(
    holder: MutableMapping[Any, Any], key: str, before: object, wanted: object
) -> Iterator[None]:
    """Change the document, and pause after each small step."""
    if wanted is None:
        del holder[key]
    elif isinstance(before, list) and isinstance(wanted, list):
        # One step must not span the tables between scattered parts, which may hold secrets.
        is_scattered = isinstance(holder, OutOfOrderTableProxy)
        if is_scattered or not are_many_changes(map(_canonical, before), map(_canonical, wanted)):
            yield from _list_changes(holder[key], before, wanted)
            return
        _change_at_once(holder[key], before, wanted)
    else:
        holder[key] = wanted
    yield


def _change_at_once(items: AoT | Array, old: list[Any], new: list[Any]) -> None:
    dropped = dropped_places([*map(_canonical, old)], [*map(_canonical, new)])
    for at in reversed(dropped):
        del items[at]
    for item in new[len(items) :]:
        items.insert(len(items), item)


def _list_changes(items: AoT | Array, old: list[Any], new: list[Any]) -> Iterator[None]:
    matcher = SequenceMatcher(None, [*map(_canonical, old)], [*map(_canonical, new)])
    for tag, old_start, old_end, new_start, new_end in reversed(matcher.get_opcodes()):
        if tag == "equal":
            continue
        paired = min(old_end - old_start, new_end - new_start)
        for at in reversed(range(old_start + paired, old_end)):
            del items[at]
            yield
        for at, item in enumerate(new[new_start:new_end], old_start):
            if at < old_start + paired and isinstance(item, dict) and isinstance(old[at], dict):
                for key in {**old[at], **item}:
                    if old[at].get(key) != item.get(key):
                        yield from _changes(items[at], key, old[at].get(key), item.get(key))
                continue
            if at < old_start + paired:
                items[at] = item
            else:
                items.insert(at, item)
            yield


def _canonical(value: object) -> str:
    return repr(sorted(value.items()) if isinstance(value, dict) else value)
