import random

import pytest

from skill_studio.triggers.lexical.ranking import Index


def test_a_standing_agrees_with_the_whole_ranking(machine):
    chance = random.Random(1)
    words = ["review", "deploy", "database", "dataviz", *(f"topic{n}x" for n in range(40))]
    weights = [40, 20, 10, 10, *[1] * 40]
    for number in range(120):
        described = " ".join(chance.choices(words, weights, k=3))
        machine.skill(f"s{number}", f"description: {described}")
    machine.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = "100000"
    catalog = machine.catalog()
    index = Index(catalog)
    for number in range(60):
        # Names are rare words, which are scored in another way than common ones.
        rare = f"s{number} s{number + 50} s{number + 40}"
        prompt = " ".join(chance.choices(words, weights, k=3)) if number % 4 else rare
        skill = catalog.find(f"s{number}")
        matches = index.match(prompt, 200).matches
        own = next((each.score for each in matches if each.skill is skill), None)
        rival = next(each for each in matches if each.skill is not skill)
        rank = index.rank(prompt, skill)
        assert rank.place == (own and sum(each.score >= own for each in matches))
        assert rank.rival.skill is rival.skill
        assert rank.rival.score == pytest.approx(rival.score)
