"""Fitting a listing into its budget."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skill_studio.core.text import cells, cut_to_cells

SMALLEST_SHARE = 20
_SEPARATOR = ": "


class Offer(NamedTuple):
    """What a skill asks to have listed."""

    skill_id: str
    head: str
    text: str
    width: int
    """Of the whole entry."""
    is_protected: bool = False
    score: float = 0.0


class Entry(NamedTuple):
    skill_id: str
    line: str
    """Exactly as sent."""
    cost: int
    wanted: int
    """What the whole entry would cost."""
    text: str
    """As much of the description as the model sees."""

    @property
    def is_cut(self) -> bool:
        return self.cost < self.wanted

    @property
    def loss_clause(self) -> str:
        return (
            "Its description is cut short" if self.text else "It is listed without its description"
        )

    @property
    def loss(self) -> str:
        return (
            f"{'cut short' if self.text else 'name only'}, needs {self.wanted:,}"
            if self.is_cut
            else ""
        )


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[Entry, ...] = ()
    budget: int | None = None
    """`None` when the agent sets no limit."""
    unit: str = "cells"
    separator: int = 1
    """What the line break between two entries costs, where their own costs leave it out."""

    @property
    def lines(self) -> list[str]:
        return [entry.line for entry in self.entries]

    @property
    def used(self) -> int:
        return _total([entry.cost for entry in self.entries], self.separator)

    @property
    def wanted(self) -> int:
        return _total([entry.wanted for entry in self.entries], self.separator)


def offer(skill_id: str, head: str, text: str, score: float = 0.0) -> Offer:
    width = cells(head) + (len(_SEPARATOR) + cells(text) if text else 0)
    return Offer(skill_id, head, text, width, score=score)


def first_fit(offers: Sequence[Offer], budget: int) -> Listing:
    """Every name stays. By falling score, each skill keeps its whole description if it still fits."""
    costs = [each.width if each.is_protected else cells(each.head) for each in offers]
    room = budget - _total(costs)
    for at in sorted(range(len(offers)), key=lambda at: -offers[at].score):
        if (more := offers[at].width - costs[at]) <= room:
            costs[at] += more
            room -= more
    entries = (
        _entry(each, each.text if cost == each.width else "")
        for each, cost in zip(offers, costs, strict=True)
    )
    return Listing(tuple(entries), budget)


def even_shares(offers: Sequence[Offer], budget: int) -> Listing:
    """What is left after the names is divided evenly, and longer descriptions are cut to their share."""
    sharing = {each.skill_id for each in offers if each.text and not each.is_protected}
    if not sharing or _total([each.width for each in offers]) <= budget:
        return Listing(tuple(_entry(each, each.text) for each in offers), budget)
    fixed = [
        cells(each.head + _SEPARATOR) if each.skill_id in sharing else each.width for each in offers
    ]
    share = (budget - _total(fixed)) // len(sharing)

    def kept(each: Offer) -> str:
        if each.skill_id not in sharing:
            return each.text
        return cut_to_cells(each.text, share) if share >= SMALLEST_SHARE else ""

    return Listing(tuple(_entry(each, kept(each)) for each in offers), budget)


def in_turns(wanted: Sequence[int], cost: Callable[[int, int], int], budget: int) -> list[int]:
    """Each text gains one character in turn while the whole still fits. `cost` takes an index and a length."""

    def total(longest: int) -> int:
        return sum(cost(at, min(length, longest)) for at, length in enumerate(wanted))

    if total(most := max(wanted, default=0)) <= budget:
        return list(wanted)
    rounds = max(bisect_right(range(most), budget, key=total) - 1, 0)
    lengths, room = [min(length, rounds) for length in wanted], budget - total(rounds)
    growing = list(range(len(wanted)))
    while growing:
        turn, growing = growing, []
        for at in turn:
            if (
                lengths[at] < wanted[at]
                and (more := cost(at, lengths[at] + 1) - cost(at, lengths[at])) <= room
            ):
                lengths[at] += 1
                room -= more
                growing.append(at)
    return lengths


def _entry(offered: Offer, text: str) -> Entry:
    line = offered.head + _SEPARATOR + text if text else offered.head
    return Entry(
        offered.skill_id,
        line,
        offered.width if text == offered.text else cells(line),
        offered.width,
        text,
    )


def _total(costs: list[int], separator: int = 1) -> int:
    """The line breaks between entries count too."""
    return sum(costs) + separator * max(len(costs) - 1, 0)
