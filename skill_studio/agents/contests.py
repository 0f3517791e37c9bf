"""Names that several skills want, and files that are reached twice."""

from collections import defaultdict
from typing import Literal, NamedTuple

from skill_studio.agents.catalog import Catalog
from skill_studio.core.skill import Skill

_KINDS: dict[str, Literal["name", "file"]] = {"shadowed": "name", "renamed": "name", "same-file": "file"}


class Contest(NamedTuple):
    kind: Literal["name", "file"]
    winner: Skill
    losers: tuple[tuple[Skill, str], ...]
    """Each with the rule that decided."""


def find_contests(catalog: Catalog) -> list[Contest]:
    losers: dict[tuple[Literal["name", "file"], str], list[tuple[Skill, str]]] = defaultdict(list)
    for skill in catalog.skills:
        for reason in skill.reasons:
            if reason.code in _KINDS and reason.other in catalog.by_id:
                losers[_KINDS[reason.code], reason.other].append((skill, reason.text))
    contests = (Contest(kind, catalog.by_id[winner], tuple(lost)) for (kind, winner), lost in losers.items())
    return sorted(contests, key=lambda contest: (contest.kind != "name", contest.winner.name))


def difference(catalog: Catalog, winner: Skill, loser: Skill) -> list[str]:
    """A unified diff of two copies, without its file header."""
    from difflib import unified_diff

    before, after = (catalog.document(skill).text.splitlines() for skill in (winner, loser))
    return list(unified_diff(before, after, lineterm="", n=2))[2:]
