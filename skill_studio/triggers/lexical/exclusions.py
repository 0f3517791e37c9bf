"""The parts of a description that say what a skill is not for."""

import re

_SENTENCE_END = re.compile(r"(?<=[.;!?])\s+|(?<=[。；！？])|(?<=;)(?=[^\x00-\x7f])")
_EXCLUSION = re.compile(
    r"\b(?:do not|don['’]t|never|should not) (?:use|trigger|invoke|activate|apply)"
    r"|\bnot (?:for|when|intended|meant)\b|\bskip (?:for|when|if)\b"
    r"|不适用|不适合|不用于|不要用|不要使用|不要触发|不触发|不负责|请勿",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:use|see|prefer) (?:\S+ ){1,6}instead\b(?! of)|\bdefer to\b|改用", re.IGNORECASE
)


def without_exclusions(text: str) -> str:
    """Drop each "do not use for …" to its sentence's end, and later pointers to another skill."""
    kept = []
    for at, sentence in enumerate(_SENTENCE_END.split(text)):
        if exclusion := _EXCLUSION.search(sentence):
            kept.append(sentence[: exclusion.start()])
        elif at == 0 or not _POINTS_ELSEWHERE.search(sentence):
            kept.append(sentence)
    return " ".join(kept)
