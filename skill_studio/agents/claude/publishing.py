"""The names that Claude Code 2.1.358 takes for plugins and marketplaces, and how it adds them."""

import re
import shlex
import unicodedata
from collections.abc import Iterable

from skill_studio.engine.ruleset import Publishing

_FALLBACK = "my-skills"
_LONGEST = 64
_USABLE = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_BRANDS = frozenset({"claude", "anthropic", "anthropics"})
# `plugin validate` passes some of these, and `marketplace add` then refuses them.
_KEPT_MARKETPLACES = frozenset(
    [
        "agent-skills",
        "life-sciences",
        "knowledge-work-plugins",
        "financial-services-plugins",
        "healthcare",
        "first-party-plugins",
        "inline",
        "builtin",
        "skills-dir",
        "synced",
        "npm",
        "pip",
        "uv",
        "cargo",
        "github",
        "gh",
    ]
)


def name_problem(name: str) -> str | None:
    if not _USABLE.fullmatch(name) or len(name) > _LONGEST:
        return (
            f"A plugin's name is up to {_LONGEST} lower-case ASCII letters, digits and hyphens, "
            "such as release-tools. Its description can be in any language."
        )
    words = name.split("-")
    is_branded = words[0] in _BRANDS or name.startswith("cc-plugin-")
    if is_branded or ("official" in words and _BRANDS.intersection(words)):
        return f'Claude Code refuses the name "{name}", which passes as one of Anthropic\'s own.'
    return None


def suggested_name(sources: Iterable[str]) -> str:
    for source in sources:
        plain = unicodedata.normalize("NFKD", source).encode("ascii", "ignore").decode()
        words = re.findall(r"[a-z0-9]+", plain.lower())
        name = "-".join(word for word in words if word not in _BRANDS)
        if re.search("[a-z]{2}", name) and not name_problem(name):
            return name
    return _FALLBACK


def marketplace_name(plugin_name: str) -> str:
    if plugin_name in _KEPT_MARKETPLACES:
        return f"{plugin_name}-marketplace"
    return plugin_name


def add_command(source: str) -> str:
    return shlex.join(["claude", "plugin", "marketplace", "add", source])


def install_command(plugin_id: str) -> str:
    return shlex.join(["claude", "plugin", "install", plugin_id])


PUBLISHING: Publishing = Publishing(
    name_problem, suggested_name, marketplace_name, add_command, install_command
)
