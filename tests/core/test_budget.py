import random

import pytest

from skill_studio.core.budget import even_shares, first_fit, offer
from skill_studio.core.text import cells


@pytest.mark.parametrize("fit", [first_fit, even_shares])
def test_every_name_stays_and_descriptions_never_overrun(fit):
    chance = random.Random(3)
    for _ in range(300):
        texts = [
            "".join(chance.choices("ab 中", k=chance.randint(1, 80)))
            for _ in range(chance.randint(1, 8))
        ]
        offers = [offer(str(n), f"- s{n}", text, chance.random()) for n, text in enumerate(texts)]
        listing = fit(offers, chance.randint(1, 500))
        assert [line.partition(":")[0] for line in listing.lines] == [each.head for each in offers]
        assert listing.used == cells("\n".join(listing.lines).replace("\n", " "))
        assert listing.used <= listing.budget or not any(entry.text for entry in listing.entries)


def test_a_share_under_twenty_leaves_names_only():
    offers = [offer(name, f"- {name}", "x" * 100) for name in "ab"]
    assert even_shares(offers, 51).lines == [f"- {name}: {'x' * 19}…" for name in "ab"]
    assert even_shares(offers, 50).lines == ["- a", "- b"]


def test_a_share_never_splits_a_wide_character():
    assert even_shares([offer("a", "- a", "中" * 50)], 27).lines == [f"- a: {'中' * 10}…"]
