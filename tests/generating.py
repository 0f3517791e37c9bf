"""Random input for the property tests. `chance` is a seeded `random.Random`."""

YAML_BITS = [
    *"\n\r\t[]{},\"'|>#%",
    *("---\n", "\r\n", "  ", ": ", "- ", "&a ", "*a", "!x ", "<<", "? ", "...", "1e999"),
    *("name", "description", "paths", "arguments", "hooks", "allowed-tools", "when_to_use"),
    *("\\ud800", "\\e[31m", "\x1b[2J", "\0", "\u2028", "\ufeff", "中"),
    *("$1", "$ARGUMENTS", "!`x`", "```", "[/bold]", "**"),
]
TEXT_BITS = [
    *" \t\r\n\"'\\`!$%&*()[]{},./:;<>=?@|-~#0a中😀\0\x1b\udcff",
    "--",
    "..",
    "$0",
    "good",
    "x" * 300,
]
BROKEN_JSON = ["", "{", "[]", "null", '{"a": NaN}', "[" * 100_000, "1" * 10_000, "\ufeff{}", "\0"]
_SCALARS = [
    None,
    True,
    False,
    -1,
    0.5,
    10**400,
    1e308,
    "",
    "kit",
    "./",
    "project",
    "\0",
    "\ud800",
    "x" * 5_000,
]


def random_text(chance, longest=8):
    return "".join(chance.choices(TEXT_BITS, k=chance.randint(0, longest)))


def random_json(chance, keys, depth=0):
    kind = chance.random() if depth else 0
    if kind < 0.5 and depth < 4:
        return {
            key: random_json(chance, keys, depth + 1)
            for key in chance.sample(keys, chance.randint(1, 3))
        }
    if kind < 0.7 and depth < 4:
        return [random_json(chance, keys, depth + 1) for _ in range(chance.randint(0, 2))]
    return chance.choice(_SCALARS)


def damaged(chance, value, rate=0.15):
    """Well-formed data with some parts replaced, which gets further than random data."""
    if chance.random() < rate:
        return (
            random_text(chance)
            if chance.random() < 0.4
            else random_json(chance, ["name", "type", "good"], depth=2)
        )
    if isinstance(value, dict):
        return {key: damaged(chance, item, rate) for key, item in value.items()}
    return [damaged(chance, item, rate) for item in value] if isinstance(value, list) else value
