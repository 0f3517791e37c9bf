"""A plan as lines to read. The text is raw: a front end still makes it safe to show."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from skill_studio.changes.journal.forecast import Forecast
from skill_studio.changes.line_matching import LineDifference, differences
from skill_studio.changes.plan import (
    Copy,
    Create,
    Holdings,
    Link,
    Move,
    Operation,
    Plan,
    Prune,
    Remove,
    Write,
)
from skill_studio.core.secrets.files import is_secret_file, secret_values, showable
from skill_studio.core.secrets.text import redact_text
from skill_studio.core.text import plural
from skill_studio.sources.world import World

_CONTEXT = 3
_FILES_NAMED = 20
_SIGNS = {"context": " ", "added": "+", "removed": "-"}
_Change = Literal["context", "added", "removed"]


class DiffLine(NamedTuple):
    kind: Literal["header", "hunk", "context", "added", "removed"]
    text: str
    """With its sign, and without a line break."""


def without_records(plan: Plan, world: World) -> Plan:
    """The part of a plan that is worth reading. It is for showing, never for applying."""
    shown = (each for each in plan.operations if not each.path.is_relative_to(world.state_dir))
    return replace(plan, operations=tuple(shown))


def diff_lines(plan: Plan, world: World) -> list[DiffLine]:
    known = secret_values(_secret_contents(plan))
    operations = _joined_moves(plan.operations)
    return [line for operation in operations for line in _lines(operation, world, known)]


def _joined_moves(operations: Iterable[Operation]) -> list[Operation]:
    """The operations, with one move for two in a row, as when a name changes only its case."""
    joined: list[Operation] = []
    for each in operations:
        last = joined[-1] if joined else None
        if isinstance(each, Move) and isinstance(last, Move) and last.path == each.source:
            joined[-1] = Move(last.source, each.path)
        else:
            joined.append(each)
    return joined


def _secret_contents(plan: Plan) -> Iterator[bytes]:
    """The secret files that the plan writes. Their values are hidden in its other files too."""
    for operation in plan.operations:
        match operation:
            case Write(path, old, new) if is_secret_file(path.name):
                yield from (old or b"", new)
            case Create(_, files):
                yield from (data for name, data in files.items() if is_secret_file(name))


def diff_text(plan: Plan, world: World) -> str:
    return "".join(f"{line.text}\n" for line in diff_lines(plan, world))


def _lines(operation: Operation, world: World, known: Collection[str]) -> Iterator[DiffLine]:
    path = world.pretty(operation.path)
    match operation:
        case Write(splices=splices, values=values) if splices or values:
            yield from _headers(path, operation.old)
            yield from _private(operation)
        case Write(_, old, new, mode):
            is_secret = is_secret_file(os.path.realpath(operation.path))
            yield from file_diff(path, old, new, known, is_secret=is_secret)
            if mode is not None and old is not None:
                yield DiffLine("hunk", f"mode {mode:o}")
        case Create(folder, files):
            # A link to a secret file is installed as a copy under another name.
            secrets = {data for name, data in files.items() if data and is_secret_file(name)}
            for name, data in files.items():
                shown_name = world.pretty(folder / name)
                yield from file_diff(shown_name, None, data, known, is_secret=data in secrets)
        case Copy(source):
            yield DiffLine("header", f"copy {world.pretty(source)} → {path}")
            yield from _signed_names("added", Forecast().holdings(Path(os.path.realpath(source))))
        case Move(source) if source.is_relative_to(os.path.realpath(world.state_dir)):
            yield DiffLine("header", f"restore {path} from the trash")
            yield from _signed_names("added", Forecast().holdings(source))
        case Move(source):
            yield DiffLine("header", f"move {world.pretty(source)} → {path}")
        case Link(_, target):
            yield DiffLine("header", f"link {path} → {world.pretty(target)}")
        case Remove(gone, holdings=holdings):
            holdings = holdings or Forecast().holdings(gone)
            if holdings.link:
                target = world.pretty(holdings.link)
                yield DiffLine("header", f"remove the link {path}, which points to {target}")
            else:
                yield DiffLine("header", f"remove {path} to the trash")
                yield from _signed_names("removed", holdings)
        case Prune():
            yield DiffLine("header", f"remove the folder {path}, if it is empty")


def _signed_names(kind: _Change, holdings: Holdings) -> Iterator[DiffLine]:
    names = list(holdings.names[:_FILES_NAMED])
    if more := len(holdings.names) - len(names):
        names.append(f"and {plural(more, 'more file')}")
    for name in names:
        yield DiffLine(kind, f"{_SIGNS[kind]} {name}")


def _private(write: Write) -> Iterator[DiffLine]:
    """The diff of only what changes, since a neighbour on the same line may be a secret."""
    table = None
    for keys, old, new in write.values:
        if keys[:-1] != table:
            table = keys[:-1]
            yield DiffLine("hunk", f"@@ {' > '.join(table) or 'top level'} @@")
        name = _json(keys[-1])
        if isinstance(old, list) and isinstance(new, list):
            yield DiffLine("context", f" {name}: […]")
            yield from (DiffLine("removed", f"-  {_json(item)}") for item in old)
            yield from (DiffLine("added", f"+  {_json(item)}") for item in new)
            continue
        if old is not None:
            yield DiffLine("removed", f"-{name}: {_json(old)}")
        if new is not None:
            yield DiffLine("added", f"+{name}: {_json(new)}")
    if write.values:
        return
    for at, gone, put in write.splices:
        line = (write.old or b"").count(b"\n", 0, at) + 1
        # Of a past change, only the splices may be left.
        place = f"in line {line}" if write.old else f"at byte {at:,}"
        yield DiffLine("hunk", f"@@ {place} @@")
        yield from (DiffLine("removed", f"-{_redacted(text)}") for text in gone.splitlines())
        yield from (DiffLine("added", f"+{_redacted(text)}") for text in put.splitlines())


def _json(value: object) -> str:
    return redact_text(json.dumps(value, ensure_ascii=False, default=str))


def _redacted(text: bytes) -> str:
    return redact_text(text.decode("utf-8", "replace"))


def file_diff(
    name: str,
    old: bytes | None,
    new: bytes,
    known: Collection[str] = (),
    *,
    is_secret: bool = False,
) -> Iterator[DiffLine]:
    """A unified diff of one file, without its secrets."""
    yield from _headers(name, old)
    sizes = f"{len(old or b''):,} → {plural(len(new), 'byte')}"
    shown_old = showable(name, old or b"", known)
    shown_new = showable(name, new, known)
    if is_secret or shown_old is None or shown_new is None:
        yield DiffLine("hunk", f"@@ not shown, as it may hold secrets, {sizes} @@")
        return
    if b"\0" in new or b"\0" in (old or b""):
        yield DiffLine("hunk", f"@@ binary, {sizes} @@")
        return
    if shown_old == shown_new and (old or b"") != new:
        yield DiffLine("hunk", f"@@ only hidden values or the layout change, {sizes} @@")
    before = shown_old.splitlines(keepends=True)
    after = shown_new.splitlines(keepends=True)
    for hunk in _hunks(differences(before, after)):
        yield from _hunk_lines(hunk, before, after)


def _hunk_lines(
    hunk: list[LineDifference], old: list[bytes], new: list[bytes]
) -> Iterator[DiffLine]:
    first = hunk[0]
    last = hunk[-1]
    lead = min(first.old_start, _CONTEXT)
    trail = min(len(old) - last.old_end, _CONTEXT)
    at = first.old_start - lead
    end = last.old_end + trail
    new_span = _span(first.new_start - lead, last.new_end + trail)
    yield DiffLine("hunk", f"@@ -{_span(at, end)} +{new_span} @@")
    for old_start, old_end, new_start, new_end in hunk:
        yield from _signed("context", old[at:old_start])
        yield from _signed("removed", old[old_start:old_end])
        yield from _signed("added", new[new_start:new_end])
        at = old_end
    yield from _signed("context", old[at:end])


def _headers(name: str, old: bytes | None) -> Iterator[DiffLine]:
    old_name = "/dev/null" if old is None else name
    yield DiffLine("header", f"--- {old_name}")
    yield DiffLine("header", f"+++ {name}")


def _span(start: int, end: int) -> str:
    first_line = start + 1 if end > start else start
    return f"{first_line},{end - start}"


def _signed(kind: _Change, lines: list[bytes]) -> Iterator[DiffLine]:
    for line in lines:
        yield DiffLine(kind, _SIGNS[kind] + line.rstrip(b"\r\n").decode("utf-8", "replace"))
        if not line.endswith((b"\n", b"\r")):
            yield DiffLine("context", "\\ No newline at end of file")


def _hunks(changes: list[LineDifference]) -> list[list[LineDifference]]:
    hunks: list[list[LineDifference]] = []
    for change in changes:
        if hunks and change.old_start - hunks[-1][-1].old_end <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    return hunks
