import random
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import pytest

from skill_studio import load_catalog
from skill_studio.engine.listing_diff import (
    EntryChange,
    differing_pairs,
    entry_change,
    lost_to_budget,
)

OPPOSITES = {
    EntryChange.ADDED: EntryChange.REMOVED,
    EntryChange.LOST_DESCRIPTION: EntryChange.GAINED_DESCRIPTION,
    EntryChange.SHORTENED: EntryChange.LENGTHENED,
    EntryChange.REWORDED: EntryChange.REWORDED,
    None: None,
}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}


class Entry(NamedTuple):
    text: str


def description(rng):
    return "".join(rng.choices("abc报告é", k=rng.randint(4, 30))) + rng.choice(["", "."])


def changed(rng, change):
    """Two entries that differ in that way."""
    text = description(rng)
    cut = text[: rng.randint(1, len(text) - 2)] + rng.choice(["", "…", "...", " …"])
    made = {
        None: (Entry(text), Entry(text)),
        EntryChange.ADDED: (None, Entry(rng.choice([text, ""]))),
        EntryChange.LOST_DESCRIPTION: (Entry(text), Entry("")),
        EntryChange.SHORTENED: (Entry(text), Entry(cut)),
        EntryChange.REWORDED: (Entry(text), Entry(f"{text[:2]}X{cut[2:]}")),
    }
    return made.get(change) or made[OPPOSITES[change]][::-1]


@pytest.mark.parametrize("seed", range(5))
def test_each_change_that_was_made_is_found_once_and_backwards_as_its_opposite(seed):
    rng = random.Random(seed)
    made = {f"s{number}": rng.choice(list(OPPOSITES)) for number in range(300)}
    before, after = [], []
    for name, change in made.items():
        old, new = changed(rng, change)
        twins = [(name, Entry("A second copy, in both."))] * rng.randint(0, 2)
        before += twins + ([(name, old)] if old else [])
        after += twins + ([(name, new)] if new else [])
    rng.shuffle(before)
    rng.shuffle(after)
    expected = Counter((name, change) for name, change in made.items() if change)
    forwards = differing_pairs(before, after, Entry.__eq__)
    backwards = differing_pairs(after, before, Entry.__eq__)
    assert Counter((pair.name, pair.change) for pair in forwards) == expected
    assert Counter((pair.name, OPPOSITES[pair.change]) for pair in backwards) == expected


def test_a_mark_that_takes_the_place_of_the_last_letter_is_a_cut():
    assert entry_change(Entry("Deploys"), Entry("Deploy…")) is EntryChange.SHORTENED


@pytest.mark.parametrize("agent", ["claude", "classic", "copilot"])
def test_a_smaller_budget_takes_from_exactly_those_who_have_less(machine, agent):
    for number in range(8):
        fields = f"name: s{number}\ndescription: {'Does a thing. ' * (number + 9)}"
        for folder in (".claude", ".agents"):
            machine.write(f"project/{folder}/skills/s{number}/SKILL.md", f"---\n{fields}\n---\nx")
    roomy = load_catalog(replace(machine.world, budget=100_000), agent)
    tight = load_catalog(replace(machine.world, budget=roomy.listing.used * 9 // 10), agent)
    have_less = {
        key for key, entry in tight.entries.items() if entry.text != roomy.entries[key].text
    }
    assert have_less
    assert {skill.id for skill in lost_to_budget(roomy, tight)} == have_less
    assert lost_to_budget(tight, roomy) == lost_to_budget(tight, tight) == []


def test_the_copy_that_gets_furthest_has_the_very_name(machine):
    machine.skill("deploy", "description: Ours\ndisable-model-invocation: true", tier="user")
    machine.write(f"{machine.plugin()}/skills/deploy/SKILL.md", "---\ndescription: Theirs\n---\n")
    catalog = machine.catalog()
    assert catalog.named("deploy")[0].name == "kit:deploy"
    assert catalog.furthest("/deploy").description == "Ours"
    assert catalog.furthest("~/.claude/skills/deploy").description == "Ours"
    assert catalog.furthest("nothing") is None
