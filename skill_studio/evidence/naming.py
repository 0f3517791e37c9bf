"""Which skills a request asks for by name."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from skill_studio.core.text import searchable
from skill_studio.sources.logs.log import MOST_REQUESTS

# A name stands alone: it is no part of a path, a file's name or an address.
_WORD = re.compile(
    r"(?<![a-z0-9_./\\@$:-])(?P<sign>[/$])?(?P<name>[a-z0-9]++(?:[-_:]++[a-z0-9]++)*+)"
    r"(?![/\\@=(]|\.[a-z0-9])"
)
_QUOTES = "`'\"“”‘’「」*"
_CONTEXT = 40
_CALLED_A_SKILL_BEFORE = re.compile(r"(?:\bskill|技能)[ :：]*$")
_CALLED_A_SKILL_AFTER = re.compile(r" *(?:这个|那个)? *(?:skill(?![a-z])|技能)")
_USED_BEFORE = re.compile(r"(?:\b(?:use|using|invoke)|用) *$")
_USED_AFTER = re.compile(r" *(?:$|[.,;!?，。；！？\n]|to\b|来)")
# Only words can tell that a name is turned down, or that the skill itself is to be worked on.
_NOT_ASKED_BEFORE = re.compile(
    r"(?:\b(?:don['’]?t|do not|never|without|no need (?:to|for)|instead of|skip)"
    r"(?: (?:use|using|run|call|invoke|load))?"
    r"|\b(?:edit|fix|update|change|rename|delete|remove|create|write|improve|install|disable"
    r"|(?:what|where) (?:is|does))"
    r"|(?:不要|别|不|无需|不必)再?(?:使?用|调用)|修改|删除|创建|安装|更新)"
    r"(?: (?:the|my|our|an?))?(?: skill)? *[/$]?$"
)


class NameFinder:
    """Finds names in requests. A name that is also a plain word must be marked as a skill's."""

    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` leads from each way to write a skill's name to the name."""
        self._names = {searchable(written): name for written, name in names.items()}
        self._not_ascii = [written for written in self._names if not written.isascii()]
        self.asked_for = lru_cache(2 * MOST_REQUESTS)(self._asked_for)

    def _asked_for(self, request: str) -> tuple[str, ...]:
        text = searchable(request)
        names = []
        for start, end, has_sign in self._places(text):
            written = text[start:end]
            before = text[max(start - _CONTEXT, 0) : start].rstrip(_QUOTES)
            after = text[end : end + _CONTEXT].lstrip(_QUOTES)
            is_marked = (
                has_sign
                or any(sign in written for sign in "-_:")
                or _CALLED_A_SKILL_BEFORE.search(before)
                or _CALLED_A_SKILL_AFTER.match(after)
                or (_USED_BEFORE.search(before) and _USED_AFTER.match(after))
            )
            if is_marked and not _NOT_ASKED_BEFORE.search(before):
                names.append(self._names[written])
        return tuple(dict.fromkeys(names))

    def _places(self, text: str) -> Iterator[tuple[int, int, bool]]:
        """Where each name starts and ends, and whether it is written as a command."""
        for word in _WORD.finditer(text):
            if word["name"] in self._names:
                yield *word.span("name"), bool(word["sign"])
        for written in () if text.isascii() else self._not_ascii:
            for found in re.finditer(rf"(?<![\w.][/\\]){re.escape(written)}(?![/\\])", text):
                yield *found.span(), text[: found.start()].endswith(("/", "$"))
