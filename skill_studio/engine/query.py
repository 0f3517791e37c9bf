"""The tree's filter: fuzzy words, and `state:`, `tier:` and `body:`."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from skill_studio.core.skill import Skill
from skill_studio.core.text import searchable
from skill_studio.engine.catalog import Catalog

_TERM = re.compile(r'(?:(state|tier|body)[:：])?(?:"([^"]*)"?|(\S*))')
_WHOLE, _START, _INSIDE, _SCATTERED, _DESCRIBED = range(5)


class Query(NamedTuple):
    words: tuple[str, ...]
    states: tuple[str, ...]
    tiers: tuple[str, ...]
    body: tuple[str, ...]


def parse_query(text: str) -> Query:
    values: dict[str, tuple[str, ...]] = dict.fromkeys(("", "state", "tier", "body"), ())
    for key, quoted, bare in _TERM.findall(searchable(text)):
        if value := quoted or bare:
            values[key] += (value,)
    return Query(values[""], values["state"], values["tier"], values["body"])


class SkillFilter:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    @cached_property
    def _texts(self) -> list[tuple[Skill, str, str]]:
        return [
            (each, searchable(each.name), searchable(f"{each.alias} {each.description}"))
            for each in self.catalog.skills
        ]

    def ranks(self, query: Query) -> dict[str, int]:
        """The ids that match, each with a rank: the lower, the better. Only `body:` reads files."""
        texts = self._texts
        if query.states:
            texts = [each for each in texts if each[0].state.startswith(query.states)]
        if query.tiers:
            texts = [each for each in texts if each[0].tier.startswith(query.tiers)]
        matches = (
            dict(_ranked(word, texts)) or dict(_loosely_described(word, texts))
            for word in query.words
        )
        ranks = next(matches) if query.words else {skill.id: 0 for skill, _, _ in texts}
        for found in matches:
            ranks = {key: rank + found[key] for key, rank in ranks.items() if key in found}
        if query.body:
            ranks = {key: rank for key, rank in ranks.items() if self._body_has(key, query.body)}
        return ranks

    def _body_has(self, skill_id: str, words: Iterable[str]) -> bool:
        body = searchable(self.catalog.document(self.catalog.by_id[skill_id]).body)
        return all(word in body for word in words)


def _ranked(word: str, texts: list[tuple[Skill, str, str]]) -> Iterable[tuple[str, int]]:
    scattered = re.compile("".join(f"[^{char}]*+{char}" for char in map(re.escape, word))).match
    for skill, name, description in texts:
        if word == name:
            yield skill.id, _WHOLE
        elif name.startswith(word):
            yield skill.id, _START
        elif word in name:
            yield skill.id, _INSIDE
        elif scattered(name):
            yield skill.id, _SCATTERED
        elif word in description:
            yield skill.id, _DESCRIBED


def _loosely_described(word: str, texts: list[tuple[Skill, str, str]]) -> Iterable[tuple[str, int]]:
    """Letters may be left out of a described word. Tried last, because it matches too much."""
    first, *rest = map(re.escape, word)
    loose = re.compile(first + "".join(f"[^ {char}]{{0,2}}+{char}" for char in rest)).search
    return ((skill.id, _DESCRIBED) for skill, _, description in texts if loose(description))
