"""The tree's filter: fuzzy words, `unused`, `problem`, and keys such as `tier:` and `source:`."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skill_studio.core.skill import Kind, Skill
from skill_studio.core.text import searchable
from skill_studio.engine.catalog import Catalog

_TERM = re.compile(r'(?:(state|tier|plugin|source|body)[:：])?(?:"([^"]*)"?|(\S*))')
_FLAGS = {"unused": "unused", "problem": "problem", "problems": "problem"}
_WHOLE, _START, _INSIDE, _SCATTERED, _DESCRIBED = range(5)
_ADDRESS_MARKS = re.compile(r"^\w[\w+]*://(?:[^/@]*@)?|^git@|(?:\.git)?/*$|[/:\\]+")
Sources = Mapping[str, Sequence[str]]
"""The names and addresses of each skill's source, by id."""


class FilterTerms(NamedTuple):
    words: tuple[str, ...]
    states: tuple[str, ...]
    tiers: tuple[str, ...]
    body: tuple[str, ...]
    plugins: tuple[str, ...] = ()
    """An empty one stands for any plugin."""
    sources: tuple[str, ...] = ()
    """An empty one stands for any source."""
    is_unused: bool = False
    has_problem: bool = False

    @property
    def reads_files(self) -> bool:
        return bool(self.body or self.sources)


def parse_query(text: str) -> FilterTerms:
    """The terms of a filter. In quotes, `unused` and `problem` are words like any other."""
    values: dict[str, tuple[str, ...]] = defaultdict(tuple)
    flags = set()
    for key, quoted, bare in _TERM.findall(searchable(text)):
        if not key and bare in _FLAGS:
            flags.add(_FLAGS[bare])
        elif quoted or bare or key in ("plugin", "source"):
            values[key] += (quoted or bare,)
    return FilterTerms(
        words=values[""],
        states=values["state"],
        tiers=values["tier"],
        body=values["body"],
        plugins=values["plugin"],
        sources=values["source"],
        is_unused="unused" in flags,
        has_problem="problem" in flags,
    )


class SkillFilter:
    def __init__(
        self, catalog: Catalog, read_sources: Callable[[Catalog], Sources] = lambda _: {}
    ) -> None:
        """`source:` finds only what `read_sources` gives, which is asked once, when needed."""
        self.catalog = catalog
        self._read_sources = read_sources

    @cached_property
    def _by_source(self) -> dict[str, list[str]]:
        """The skills' ids, by each name and address of their source."""
        ids = defaultdict(list)
        for skill_id, addresses in self._read_sources(self.catalog).items():
            for address in addresses:
                ids[_as_parts(searchable(address))].append(skill_id)
        return ids

    @cached_property
    def _texts(self) -> list[tuple[Skill, str, str]]:
        return [
            (each, searchable(each.name), searchable(f"{each.alias} {each.description}"))
            for each in self.catalog.skills
        ]

    def ranks(self, query: FilterTerms, problems: Container[str] = ()) -> dict[str, int]:
        """The ids that match, each with a rank: the lower, the better.

        `problems` has the ids of the skills with an error or a warning.
        """
        texts = self._texts
        if query.plugins:
            ids = self._plugin_ids(query.plugins)
            texts = [each for each in texts if each[0].root.plugin_id in ids]
        if query.sources:
            ids = self._source_ids(query.sources)
            texts = [each for each in texts if each[0].id in ids]
        if query.is_unused:
            texts = [each for each in texts if self._is_unused(each[0])]
        if query.has_problem:
            texts = [each for each in texts if each[0].id in problems]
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

    def _plugin_ids(self, names: Iterable[str]) -> set[str]:
        """The ids of the plugins with these names in them. A whole name means that plugin alone."""
        plugins = self.catalog.survey.plugins
        ids = set()
        for name in names:
            exact = {plugin.id for plugin in plugins if searchable(plugin.name) == name}
            ids |= exact or {plugin.id for plugin in plugins if name in searchable(plugin.id)}
        return ids

    def _source_ids(self, names: Iterable[str]) -> set[str]:
        """The ids of the skills from these sources. Whole parts of an address mean only those."""
        ids: set[str] = set()
        for name in map(_as_parts, names):
            whole = [each for each in self._by_source if name in each]
            meant = whole or [each for each in self._by_source if name.strip("/") in each]
            ids.update(*(self._by_source[each] for each in meant))
        return ids

    def _is_unused(self, skill: Skill) -> bool:
        """Whether the counts show no use. Where they are not known, nothing is unused."""
        counts = self.catalog.survey.use_counts
        if counts is None or not skill.state.is_loaded or skill.kind is Kind.SERVER:
            return False
        return skill.name not in counts or not counts[skill.name].times

    def _body_has(self, skill_id: str, words: Iterable[str]) -> bool:
        body = searchable(self.catalog.document(self.catalog.by_id[skill_id]).body)
        return all(word in body for word in words)


def _as_parts(address: str) -> str:
    """An address as `/host/owner/name/`, which is the same for its HTTPS and SSH forms."""
    return "/".join(["", *filter(None, _ADDRESS_MARKS.split(address)), ""])


def _ranked(word: str, texts: list[tuple[Skill, str, str]]) -> Iterable[tuple[str, int]]:
    scattered = re.compile("".join(f"[^{char}]*+{char}" for char in map(re.escape, word))).match
    # A few letters lie scattered in most long names, which would bury a name that has the word.
    is_in_a_name = any(word in name for _, name, _ in texts)
    for skill, name, description in texts:
        if word == name:
            yield skill.id, _WHOLE
        elif name.startswith(word):
            yield skill.id, _START
        elif word in name:
            yield skill.id, _INSIDE
        elif not is_in_a_name and scattered(name):
            yield skill.id, _SCATTERED
        elif word in description:
            yield skill.id, _DESCRIBED


def _loosely_described(word: str, texts: list[tuple[Skill, str, str]]) -> Iterable[tuple[str, int]]:
    """The skills whose description has the word, with a few letters between its own.

    It is tried last, because it matches too much.
    """
    first, *rest = map(re.escape, word)
    loose = re.compile(first + "".join(f"[^ {char}]{{0,2}}+{char}" for char in rest)).search
    return ((skill.id, _DESCRIBED) for skill, _, description in texts if loose(description))
