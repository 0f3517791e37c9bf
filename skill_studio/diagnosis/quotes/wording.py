"""Turning a spot into words that may be shown: cut around the point, and without secrets."""

import re
from collections.abc import Callable, Iterable

from skill_studio.core.secrets import HIDDEN, is_secret_name, redact_text, scrubber
from skill_studio.core.text import one_line
from skill_studio.diagnosis.quotes.passage import Passage
from skill_studio.diagnosis.quotes.quote import Spot

_BEFORE = 80
_AFTER = 160
_LONGEST = 600
# Secrets are hidden in a wider stretch than is shown, so that no cut parts one from its name.
_MARGIN = 300
_MOST_SECRETS = 200
_SHORTEST_SECRET = 6
_SHORTEST_TOKEN = 12
_SETTING = re.compile(
    r"""(?<![\w.-])([\w.-]{1,80}+)["']?[ \t]{0,4}+[=:][ \t]{0,4}+["']?([^\s"']{1,500}+)"""
)
_NAMED_SECRET = re.compile(
    r"""((?:token|secret|passw(?:or)?d|[_-]key|apikey)["']?[ ]?[=:][ ]?["']?
    | --(?:token|password|api-key)[ ]["']? | \b(?:bearer|(?<=:[ ])basic|(?<=:[ ])token)[ ](?=\S{8})
    | (?:[ ]-u[ ]|--user[ ]|://)["']?[\w.-]{1,64}+:(?!\d{1,5}+\b))
    (?!os\.|process\.|https?:)[\w+=!\#*-][\w+/=!\#*.-]{3,}+(?![(\[])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_TOKEN_PREFIX = re.compile(r"(?:[spr]k|gh[opsur]|github_pat|glpat|xox\w)[-_]|eyJ|AKIA")


class Wording:
    def __init__(self, secret_texts: Iterable[str]) -> None:
        """The values in a skill's secret files are hidden wherever else they stand."""
        values = []
        for text in secret_texts:
            values += [value for name, value in _SETTING.findall(text) if is_secret_name(name)]
        self._scrub: Callable[[str], str] = scrubber(values[:_MOST_SECRETS], _SHORTEST_SECRET)

    def of_words(self, words: str) -> str:
        """A long text keeps both ends."""
        words = " ".join(words.split())
        if len(words) <= _LONGEST:
            return self._shown(words)
        half = _LONGEST // 2
        head = self._shown(words[: half + _MARGIN])[:half]
        tail = self._shown(words[-half - _MARGIN :])[-half:]
        return f"{head} … [{len(words) - _LONGEST:,} more characters] … {tail}"

    def of_line(self, passage: Passage, spot: Spot) -> str:
        text = passage.joined
        first, last = shown_stretch(passage, spot)
        line_start = passage.line_start(spot.start)
        line_end = passage.line_end(spot.end)
        # The lead-in ends between two words, so that no secret is split.
        point = max(text.rfind(" ", first, spot.start), first)
        lead = self._shown(text[max(line_start, first - _MARGIN) : point])
        if len(lead) > _BEFORE or first - _MARGIN > line_start:
            lead = "…" + lead[-_BEFORE:]
        rest = self._shown(text[point : min(line_end, last + _MARGIN)])
        if len(rest) > last - point or last + _MARGIN < line_end:
            rest = rest[: last - point] + "…"
        return f"{lead} {self.of_words(rest)}".strip()

    def without_secrets(self, text: str) -> str:
        text = _NAMED_SECRET.sub(rf"\1{HIDDEN}", self._scrub(text))
        return redact_text(text, _hidden_if_token)

    def _shown(self, text: str) -> str:
        return one_line(self.without_secrets(text))


def shown_stretch(passage: Passage, spot: Spot) -> tuple[int, int]:
    first = max(passage.line_start(spot.start), spot.start - _BEFORE)
    return first, min(passage.line_end(spot.end), spot.end + _AFTER)


def _hidden_if_token(value: str) -> str:
    """What a command puts into an address is the very thing to be read."""
    if any(sign in value for sign in "$<{`") or len(value) < _SHORTEST_TOKEN:
        return value
    is_token = any(map(str.isdigit, value)) or _TOKEN_PREFIX.match(value)
    return HIDDEN if is_token else value
