"""Which skills a request asks for by name. Only words can tell, in English and Chinese."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from skill_studio.core.text import cells, searchable
from skill_studio.sources.logs.log import MOST_REQUESTS

# A name stands alone: it is no part of a path, a file's name or an address.
_WORD = re.compile(
    r"(?<![a-z0-9_./\\@$:-])(?P<sign>[/$])?(?P<name>[a-z0-9]++(?:[-_:]++[a-z0-9]++)*+)"
    r"(?![/\\@=(]|\.[a-z0-9])"
)
_QUOTES = "`'\"“”‘’「」*"
_CONTEXT = 80
_CLAUSE_END = re.compile(r"[.,;!?] |[，。；！？\n]")
_FILLER = r"(?: (?:the|my|our|your|an?)|\s?(?:一下|这个|那个))?(?: skill|技能)?[ :：]*$"
_CALLED_A_SKILL_BEFORE = re.compile(r"(?:\bskill|技能)[ :：]*$")
_CALLED_A_SKILL_AFTER = re.compile(r" *(?:这个|那个)? *(?:skill(?![a-z])|技能)")
_USE = r"\b(?:us(?:e|ed|ing)|invoked?)|用"
_USED_BEFORE = re.compile(rf"(?:{_USE}) *$")
_USED_AFTER = re.compile(r" *(?:$|[.,;!?，。；！？\n]|to\b|来)")
_ORDERED = re.compile(
    rf"(?:{_USE}|\b(?:run|call|load|try|apply|follow|with|via)|运行|执行){_FILLER}"
)
_COMPLAINT = re.compile(
    r"\bwhy (?:did|do|not|have|was)|\bshould(?: have|['’]ve)|\byou (?:forgot|did ?n[o'’]?t)"
    r"|为什么|为何|怎么[不没]|应该|你没|忘了"
)
_REFUSAL = r"\b(?:don['’]?t|not|no|never|without|instead of|skip|stop|avoid)\b|不要|别|不|无需|停止"
_REFUSED = re.compile(rf"(?:{_REFUSAL})(?: ?(?:need|to|for|ever|再|必|使|调))*(?: ?\S+)?{_FILLER}")
_WORKED_ON = re.compile(
    r"\b(?:edit|fix|update|change|rename|delete|remove|create|write|improve|install|disable"
    r"|what|where|wrong)\b|修改|删除|创建|安装|更新|什么"
)
_MOVING_ON = re.compile(
    r"\W*(?:(?:thanks?|great|good|now|next|then|also)\b|好的|谢谢|现在|接下来|然后)"
)
_SHORTEST_TASK = 10


class AskedSkill(NamedTuple):
    name: str
    is_new_task: bool
    """The message moves on to other work, and so is no word on the answer before it."""


class NameFinder:
    """Finds names in requests. A name that is also a plain word must be marked as a skill's."""

    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` leads from each way to write a skill's name to the name."""
        self._names = {searchable(written): name for written, name in names.items()}
        self._not_ascii = [written for written in self._names if not written.isascii()]
        self.asked_for = lru_cache(2 * MOST_REQUESTS)(self._asked_for)

    def _asked_for(self, request: str) -> tuple[AskedSkill, ...]:
        text = searchable(request)
        moves_on = bool(_MOVING_ON.match(text)) and not _COMPLAINT.search(text)
        mentions: dict[str, AskedSkill] = {}
        for start, end, sign in self._places(text):
            before = text[max(start - _CONTEXT, 0) : start - len(sign)].rstrip(_QUOTES)
            clause = _CLAUSE_END.split(before)[-1]
            after = text[end : end + _CONTEXT].lstrip(_QUOTES)
            if _is_asked_for(text[start:end], sign, clause, after):
                name = self._names[text[start:end]]
                task = _CALLED_A_SKILL_AFTER.sub("", after, 1).strip()
                mentions.setdefault(
                    name, AskedSkill(name, moves_on and cells(task) >= _SHORTEST_TASK)
                )
        return tuple(mentions.values())

    def _places(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each name starts and ends, and the sign before it if it is written as a command."""
        for word in _WORD.finditer(text):
            if word["name"] in self._names:
                yield *word.span("name"), word["sign"] or ""
        for written in () if text.isascii() else self._not_ascii:
            for found in re.finditer(rf"(?<![\w.][/\\]){re.escape(written)}(?![/\\])", text):
                sign = text[: found.start()][-1:]
                yield *found.span(), sign if sign in "/$" else ""


def _is_asked_for(written: str, sign: str, clause: str, after: str) -> bool:
    """Whether a name is meant as a skill to use, given its clause up to it and what follows."""
    is_ordered = bool(_ORDERED.search(clause))
    is_marked = (
        _CALLED_A_SKILL_BEFORE.search(clause)
        or _CALLED_A_SKILL_AFTER.match(after)
        or sign == "$"
        # Paths and routes are written like commands.
        or (sign == "/" and (is_ordered or not clause.strip()))
        or (not sign and any(joint in written for joint in "-_:"))
        or (_USED_BEFORE.search(clause) and _USED_AFTER.match(after))
    )
    if not is_marked:
        return False
    if is_ordered and _COMPLAINT.search(clause):
        return True
    if is_ordered:
        return not _REFUSED.search(clause)
    return not (re.search(_REFUSAL, clause) or _WORKED_ON.search(clause))
