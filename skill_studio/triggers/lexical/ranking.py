"""Ranking a catalog's skills for a prompt."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.triggers.lexical.competition import Competition
from skill_studio.triggers.lexical.language import differ_in_language
from skill_studio.triggers.lexical.scoring import Scorer, Text, WeightedRequest

ESTIMATE = "This is an estimate from shared words, not the model's own choice."
LONGEST_PROMPT = 4_000
CLOSE_LEAD = 1.1
"""The first must score this many times the second, or it is a close call."""
_WEAK_SHARE = 0.04
_STRONG_SHARE = 0.12
_STRONG_LEAD = 1.8
_UNSPACED_PHRASE = 4
"""So many letters in a row of a script without spaces are more than one word."""
_LANGUAGE_SAMPLE = 100
_RELEVANT_SHARE = 0.6
_MOST_BLOCKED = 5
_LONGEST_TEXT = 4_000


class Match(NamedTuple):
    skill: Skill
    score: float
    """How well it fits. It is comparable only with the scores for the same prompt."""
    words: tuple[str, ...]
    is_weak: bool
    """It shares too little of the prompt to count as a trigger."""
    note: str = ""
    """What holds it back, if anything does."""


@dataclass(frozen=True, slots=True)
class Ranking:
    matches: tuple[Match, ...] = ()
    """The listed skills that share anything with the request, best first."""
    blocked: tuple[Match, ...] = ()
    """Those that fit by their whole description, but that the model cannot see or call."""
    is_close_call: bool = False
    is_cut: bool = False
    """The prompt was too long to compare whole."""
    is_judged: bool = True
    """False when the best match, or with no good match most skills, are in another language."""
    is_among_few: bool = False
    """Most skills are in another language than the prompt, and so could hardly compete."""

    @property
    def verdict(self) -> str:
        if self.is_cut:
            return f"{self._fit()} Only the first {LONGEST_PROMPT:,} characters were compared."
        return self._fit()

    def _fit(self) -> str:
        if not self.is_judged:
            return cannot_judge("" if self.is_among_few else self.matches[0].skill.name)
        if not self.matches:
            return "No listed skill shares a word with this request."
        first = self.matches[0].skill.name
        if self.matches[0].is_weak:
            return f"No listed skill fits well; {first} comes nearest."
        if self.is_among_few:
            return (
                f"{first} shares most with it. The estimate cannot judge most other skills, "
                "which seem to be described in another language."
            )
        if self.is_close_call:
            return f"Close call between {first} and {self.matches[1].skill.name}."
        return f"{first} fits best."


def cannot_judge(name: str) -> str:
    """The verdict on a request in another language than this skill, or with no name than most."""
    who = f"{name} seems" if name else "most skills seem"
    return (
        f"The estimate cannot judge this request: it compares words, and {who} to be described "
        "in another language."
    )


class Rank(NamedTuple):
    """Where one skill comes for a prompt."""

    place: int | None
    """Its place from 1, behind any that it ties with; `None` if nothing listed of it matches."""
    own: Match | None
    rival: Match | None
    """The best of the other skills."""

    @property
    def fires(self) -> bool:
        return self.place == 1 and self.own is not None and not self.own.is_weak

    @property
    def is_close_call(self) -> bool:
        if self.own is None or self.rival is None:
            return False
        lower, higher = sorted((self.own.score, self.rival.score))
        return higher < lower * CLOSE_LEAD

    @property
    def summary(self) -> str:
        if self.own is None:
            if self.rival:
                return f"shares no word with the request; {self.rival.skill.name} comes first"
            return "shares no word with the request"
        if self.place != 1 and self.rival:
            return f"comes in place {self.place}, behind {self.rival.skill.name}"
        words = ", ".join(self.own.words)
        if self.own.is_weak:
            return f"comes first, but shares little with the request: {words}"
        return f"comes first: {words}"


class Index:
    """A catalog, ready to be asked many prompts. It is safe to share between threads."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        listed = [
            skill
            for skill in catalog.skills
            if skill.state.is_listed and skill.id in catalog.entries
        ]
        held = {skill.id: skill for skill in _held_back(catalog, listed)}
        plain = [skill for skill in listed if skill.id not in held]
        self._skills = [*plain, *held.values(), *(skill for skill in listed if skill.id in held)]
        self._held = range(len(plain), len(plain) + len(held))
        self._positions = {
            skill.id: at for at, skill in enumerate(self._skills) if at not in self._held
        }
        self._listed = [self._positions[skill.id] for skill in listed]
        texts = []
        for at, skill in enumerate(self._skills):
            if at in self._held:
                texts.append(_text(skill, catalog.rules.lister.whole_text(skill)))
            else:
                texts.append(_text(skill, catalog.entries[skill.id].text))
        self._scorer = Scorer(texts, self._held.stop)
        self._competition = Competition(self._scorer, self._listed)

    def match(self, prompt: str, limit: int = 10) -> Ranking:
        query = self._scorer.query(prompt[:LONGEST_PROMPT])
        scores = self._scorer.scores(query)
        best = _best(scores, self._listed, max(limit, 2))
        matches = [self._match(query, scores[at], at) for at in best]
        floor = matches[0].score * _RELEVANT_SHARE if matches else 0.0
        relevant = (at for at in self._held if scores[at] >= floor and self._loses(scores, at))
        blocked = (
            self._match(query, scores[at], at) for at in _best(scores, relevant, _MOST_BLOCKED)
        )
        is_among_few = self._mostly_differ_from(prompt)
        is_judged = not is_among_few
        if matches and not matches[0].is_weak:
            is_judged = self.can_judge(prompt, matches[0].skill)
        return Ranking(
            matches=tuple(matches[:limit]),
            blocked=tuple(each for each in blocked if not each.is_weak),
            is_close_call=is_judged and _is_close_call(matches),
            is_cut=len(prompt) > LONGEST_PROMPT,
            is_judged=is_judged,
            is_among_few=is_among_few,
        )

    def strong_match(self, prompt: str) -> Skill | None:
        """The skill whose whole description fits well, and far better than any other."""
        query = self._scorer.query(prompt[:LONGEST_PROMPT])
        scores = self._scorer.scores(query)
        best = _best(scores, range(self._held.stop), 2)
        if not best:
            return None
        first, second = [*(scores[at] for at in best), 0.0][:2]
        if first < max(second * _STRONG_LEAD, _STRONG_SHARE * sum(query.weights.values())):
            return None
        words = self._scorer.matched_words(query, best[0])
        is_one_word = len(words) == 1 and (words[0].isascii() or len(words[0]) < _UNSPACED_PHRASE)
        skill = self._skills[best[0]]
        return skill if not is_one_word and self.can_judge(prompt, skill) else None

    def can_judge(self, prompt: str, skill: Skill) -> bool:
        """Whether shared words can tell anything: the two are in one language, for all we see."""
        return not differ_in_language(prompt, self.catalog.rules.lister.whole_text(skill))

    def _mostly_differ_from(self, prompt: str) -> bool:
        listed = [self._skills[at] for at in self._listed]
        own = [skill for skill in listed if skill.tier is not Tier.BUNDLED] or listed
        sample = own[:: len(own) // _LANGUAGE_SAMPLE + 1]
        return sum(not self.can_judge(prompt, skill) for skill in sample) * 2 > len(sample)

    def rank(self, prompt: str, skill: Skill) -> Rank:
        """Where one skill comes for a prompt. It is faster than `match`, for many prompts."""
        query = self._scorer.query(prompt[:LONGEST_PROMPT])
        own = self._positions.get(skill.id)
        outcome = self._competition.outcome(query, own)
        rival = None
        if outcome.rival is not None:
            rival = self._match(query, self._scorer.score(query, outcome.rival), outcome.rival)
        if own is None or outcome.place is None:
            return Rank(None, None, rival)
        own_match = self._match(query, self._scorer.score(query, own), own)
        return Rank(outcome.place, own_match, rival)

    def _loses(self, scores: list[float], at: int) -> bool:
        """Whether being held back costs a skill this request.

        A description that was cut matters only if the lost part fits the prompt.
        """
        listed = self._positions.get(self._skills[at].id)
        return (
            listed is None
            or scores[at] > scores[listed] * CLOSE_LEAD
            or bool(_denial(self._skills[at]))
        )

    def _match(self, query: WeightedRequest, score: float, at: int) -> Match:
        words = self._scorer.matched_words(query, at)
        is_weak = score < _WEAK_SHARE * sum(query.weights.values())
        return Match(self._skills[at], score, words, is_weak, self._note(at))

    def _note(self, at: int) -> str:
        skill = self._skills[at]
        denial = _denial(skill)
        if at in self._held:
            reason = denial or skill.reason
            return reason.text if reason else "The model is sent less than its whole description."
        if denial:
            return "denied"
        return "" if self.catalog.entries[skill.id].text else "by name alone"


def _is_close_call(matches: list[Match]) -> bool:
    if len(matches) < 2:
        return False
    first, second, *_ = matches
    return not first.is_weak and first.score < second.score * CLOSE_LEAD


def _best(scores: list[float], among: Iterable[int], count: int) -> list[int]:
    return heapq.nlargest(count, filter(scores.__getitem__, among), key=scores.__getitem__)


def _text(skill: Skill, description: str) -> Text:
    plain = description[:_LONGEST_TEXT].replace("&lt;", "<").replace("&gt;", ">")
    return Text(tuple(filter(None, (skill.name, skill.alias))), plain)


def _denial(skill: Skill) -> Reason | None:
    return next((reason for reason in skill.reasons if reason.cause is Cause.DENIED), None)


def _held_back(catalog: Catalog, listed: list[Skill]) -> Iterable[Skill]:
    """Skills that the model is not told of in full, or may not call. Mere copies are left out."""
    known = {(skill.name, skill.description) for skill in listed}
    for skill in sorted(catalog.skills, key=lambda each: each.state.distance):
        if skill.state.is_listed and (entry := catalog.entries.get(skill.id)):
            if _denial(skill) or len(entry.text) < len(catalog.rules.lister.whole_text(skill)):
                yield skill
        elif (
            skill.state is not State.DUPLICATE
            and skill.kind is not Kind.SERVER
            and (skill.name, skill.description) not in known
        ):
            known.add((skill.name, skill.description))
            yield skill
