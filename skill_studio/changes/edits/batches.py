"""Many changes to one table or list as a single edit, since each edit reads the whole file."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from skill_studio.core.fix import SettingEdit

MOST_SINGLE_STEPS = 16


def batched(
    edits: Iterable[SettingEdit], value_now: Callable[[tuple[str, ...]], object]
) -> Iterator[SettingEdit]:
    """The edits of one file. `value_now` is asked only after the edits before were taken."""
    for table_keys, group in groupby(edits, key=lambda edit: edit.keys[:-1]):
        run = list(group)
        is_batch = bool(table_keys) and len(run) > MOST_SINGLE_STEPS
        before = value_now(table_keys) if is_batch else None
        if not is_batch or not isinstance(before, dict | None):
            yield from run
            continue
        table = dict(before or {})
        for _, keys, value in run:
            if value is None:
                table.pop(keys[-1], None)
            else:
                table[keys[-1]] = value
        if table or before:
            yield SettingEdit(run[0].path, table_keys, table)


def are_many_changes(old: Iterable[str], new: Iterable[str]) -> bool:
    return len(set(old) ^ set(new)) > MOST_SINGLE_STEPS


def dropped_places(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """The places of what must leave `old`, so that the rest is the start of `new`."""
    dropped = []
    kept = 0
    for place, item in enumerate(old):
        if kept < len(new) and item == new[kept]:
            kept += 1
        else:
            dropped.append(place)
    return dropped


def missing_from(others: Iterable[object], items: Iterable[object]) -> list[object]:
    """The items that are not among the others. Either may hold tables."""
    known = set(map(_identity, others))
    return [item for item in items if _identity(item) not in known]


def _identity(item: object) -> str:
    return json.dumps(item, sort_keys=True, default=str)
