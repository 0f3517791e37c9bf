"""How two listings differ: which entries belong together, and what became of each.

Callers explain a change, and give it their own word in JSON.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import zip_longest
from typing import Generic, NamedTuple, Protocol, TypeVar

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog

_CUT_MARKS = "…. "


class EntryChange(Enum):
    """What became of an entry, from the first listing to the second."""

    ADDED = auto()
    REMOVED = auto()
    LOST_DESCRIPTION = auto()
    GAINED_DESCRIPTION = auto()
    SHORTENED = auto()
    """The second has only the start of what the first has."""
    LENGTHENED = auto()
    REWORDED = auto()

    @property
    def is_loss(self) -> bool:
        """Whether the entry is still there, with less of its description or none."""
        return self in (EntryChange.LOST_DESCRIPTION, EntryChange.SHORTENED)


class Described(Protocol):
    @property
    def text(self) -> str:
        """As much of the description as is listed."""


Before = TypeVar("Before", bound=Described)
After = TypeVar("After", bound=Described)


class EntryPair(NamedTuple, Generic[Before, After]):
    """One name's entries in two listings. At most one side is missing."""

    name: str
    before: Before | None
    after: After | None

    @property
    def change(self) -> EntryChange | None:
        return entry_change(self.before, self.after)


def entry_change(before: Described | None, after: Described | None) -> EntryChange | None:
    """What became of an entry; `None` if its description is the same, or neither listing has it."""
    if before is None:
        return None if after is None else EntryChange.ADDED
    if after is None:
        return EntryChange.REMOVED
    if before.text == after.text:
        return None
    if not after.text:
        return EntryChange.LOST_DESCRIPTION
    if not before.text:
        return EntryChange.GAINED_DESCRIPTION
    # A cut ends in a mark that the whole text does not have.
    old = before.text.rstrip(_CUT_MARKS)
    new = after.text.rstrip(_CUT_MARKS)
    if old == new:
        old, new = before.text, after.text
    if old.startswith(new):
        return EntryChange.SHORTENED
    if new.startswith(old):
        return EntryChange.LENGTHENED
    return EntryChange.REWORDED


def differing_pairs(
    before: Iterable[tuple[str, Before]],
    after: Iterable[tuple[str, After]],
    is_same: Callable[[Before, After], bool],
) -> Iterator[EntryPair[Before, After]]:
    """The entries, given with their names, that have no equal in the other listing, paired by name.

    Some agents list a name twice, so the copies that are the same are set aside first.
    """
    olds: dict[str, list[Before]] = defaultdict(list)
    news: dict[str, list[After]] = defaultdict(list)
    for name, old in before:
        olds[name].append(old)
    for name, new in after:
        news[name].append(new)
    for name in dict.fromkeys([*olds, *news]):
        unmatched = []
        for old in olds[name]:
            twin = next((new for new in news[name] if is_same(old, new)), None)
            if twin is None:
                unmatched.append(old)
            else:
                news[name].remove(twin)
        for pair in zip_longest(unmatched, news[name]):
            yield EntryPair(name, *pair)


def lost_to_budget(before: Catalog, after: Catalog) -> list[Skill]:
    """The skills of `after` to which the budget leaves less of their description than `before`."""
    if after.is_settled_like(before):
        return []
    losers = []
    for skill in after.skills:
        old = before.entries.get(skill.id)
        new = after.entries.get(skill.id)
        if old is None or not old.text:
            continue
        if new is None:
            has_lost = skill.has_cause(Cause.OVER_BUDGET)
        else:
            change = entry_change(old, new)
            # A description that is rewritten, and then no longer fits, has lost too.
            has_lost = new.is_cut and change is not None and (change.is_loss or not old.is_cut)
        if has_lost:
            losers.append(skill)
    return losers
