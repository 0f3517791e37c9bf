"""Whether two texts are in different languages, so that shared words cannot compare them."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise

_READ = 1_000
_LEAST_SHARE = 0.1
_WORDS_OF_A_SENTENCE = 4
_LATIN = "LATIN"
# One of these letters says as much as three of an alphabet.
_DENSE = {"CJK": 3, "HIRAGANA": 3, "KATAKANA": 3, "HANGUL": 3}
# Languages in Latin letters differ by their commonest words, less any that is also English.
_COMMON_WORDS = {
    "en": "the and for with when this that from you my please of is to what how after about it",
    "de": "der das und mit für wenn ein eine einen ich bitte nicht den dem zu ist mir meine",
    "fr": "le les des et pour avec une du je est dans quand ce cette mon moi de la que un",
    "es": "el los las y para una cuando por del este esta mi de la que un",
    "pt": "para uma quando por não você este esta meu minha dos de que um",
    "it": "il gli una quando che della questo questa di mio la un",
    "nl": "het een voor wanneer ik niet mijn deze de",
}


def differ_in_language(request: str, description: str) -> bool:
    """Whether there is a clear sign that the description is not in the request's language.

    A few bare nouns give no sign, and a description in two languages is in both.
    """
    asked, told = _scripts(request), _scripts(description)
    if not (asked and told):
        return False
    [(script, _)] = asked.most_common(1)
    if script != _LATIN:
        if "CJK" in asked and "CJK" in told and ("HIRAGANA" in asked) != ("HIRAGANA" in told):
            return True
        is_rare = told[script] < told.total() * _LEAST_SHARE
        return is_rare and not _share_a_word(request, description)
    first, second = _latin_languages(request), _latin_languages(description)
    if told.most_common(1)[0][0] != _LATIN and not second:
        # Its Latin letters are only names, such as Git and PDF.
        return len(asked) == 1
    if first and "en" not in first and not second:
        # In those languages, a whole sentence would hold one of their commonest words.
        return len(description.split(None, _WORDS_OF_A_SENTENCE)) > _WORDS_OF_A_SENTENCE
    return bool(first and second and first.isdisjoint(second))


def _share_a_word(request: str, description: str) -> bool:
    """Whether the description has two neighbouring letters of the request that are not Latin."""
    pairs = map("".join, pairwise(request[:_READ]))
    return any(
        pair.isalpha() and _LATIN not in map(_script, pair) and pair in description
        for pair in pairs
    )


@lru_cache(maxsize=1_024)
def _scripts(text: str) -> Counter[str]:
    """How much of the text is in each script."""
    weights: Counter[str] = Counter()
    for letter, count in Counter(unicodedata.normalize("NFKC", text[:_READ])).items():
        if letter.isalpha():
            script = _script(letter)
            weights[script] += count * _DENSE.get(script, 1)
    return weights


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _latin_languages(text: str) -> set[str]:
    """The languages that have the most of its words; none if no language has any."""
    words = set(re.findall(r"\w+", text[:_READ].lower()))
    counts = {name: len(words.intersection(own.split())) for name, own in _COMMON_WORDS.items()}
    most = max(counts.values())
    return {name for name, count in counts.items() if most and count == most}
