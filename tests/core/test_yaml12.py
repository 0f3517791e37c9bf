"""Each quick path gives what the full one gives."""

import random

from skill_studio.core import yaml12
from skill_studio.core.yaml_events import from_events
from tests.generating import YAML_BITS

KEYS = [
    "name",
    "when_to_use",
    "allowed-tools",
    "null",
    "true",
    "True",
    "k中",
    "a b",
    "1",
    "<<",
    "k" * 2_000,
]
WORDS = [
    "Use",
    "when",
    " ",
    " ",
    "中文",
    "😀",
    "é",
    "1",
    "0x1F",
    ".5",
    "true",
    "null",
    "~",
    ":",
    "-",
    "\\",
    "''",
]
RARE = [*YAML_BITS, "\xa0", "\x85", "\x7f", "\U00100041"]


def flat_looking(chance):
    lines = []
    for key in chance.choices(
        KEYS, weights=[9, 9, 9, 1, 1, 1, 1, 1, 1, 1, 1], k=chance.randint(0, 3)
    ):
        bits = (
            chance.choice(RARE if chance.random() < 0.1 else WORDS)
            for _ in range(chance.randint(0, 5))
        )
        quote, end = (
            chance.choice(["", "", "'", '"']),
            chance.choice(["\n"] * 8 + ["\r\n", "\r\r\n", ""]),
        )
        lines.append(f"{key}: {quote}{''.join(bits)}{quote}{end}")
    return "".join(lines)


def test_flat_frontmatter_is_read_as_the_parser_reads_it():
    chance = random.Random(1)
    texts = [flat_looking(chance) for _ in range(20_000)]
    quick = {text: parsed for text in texts if (parsed := yaml12._flat(text, 2))}
    assert len(quick) > 1_000
    for text, parsed in quick.items():
        assert parsed == from_events(text, 2, checks_indent=True), text
