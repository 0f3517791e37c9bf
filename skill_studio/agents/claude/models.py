"""Which model Claude Code starts with, and the window that it reckons with."""

import re

from skill_studio.agents.claude.settings import is_on, variable
from skill_studio.engine.ruleset import Model
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

FAMILIES = {
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}
_SYNONYMS = {"opusplan": "sonnet", "best": "opus"}
SMALL_WINDOW = 200_000
LARGE_WINDOW = 1_000_000
LARGE_MARK = "[1m]"
_PROVIDER_DEFAULTS = {"BEDROCK": "opus", "VERTEX": "opus", "FOUNDRY": "sonnet"}
_NEVER_THE_DEFAULT = ("default", "haiku", "opusplan")
_PROVIDERS_HAIKU = "claude-haiku-4-5"
_UP_TO_4_6 = re.compile(
    r"claude-(?:3|(?:opus|sonnet|haiku)-4(?:-[0-6](?![0-9])|-[0-9]{8}|(?!-[0-9])))"
)
_KNOWN = re.compile(r"claude-(?:opus|sonnet|haiku|fable)-[45]")


def chosen_name(world: World, settings: Settings) -> str:
    """The model's name as the user wrote it; empty when nothing chooses one."""
    name = world.model or variable("ANTHROPIC_MODEL", world, settings) or settings.value("model")
    # Only the flag knows the word "default". In a variable or a setting it is a model's name.
    if name and world.model != "default":
        return name.strip()
    name = variable("ANTHROPIC_DEFAULT_MODEL", world, settings).strip()
    return "" if _without_mark(name)[0].lower() in _NEVER_THE_DEFAULT else name


def model_in_use(world: World, settings: Settings) -> Model:
    name, is_marked = _resolved(world, settings)
    is_older = bool(_UP_TO_4_6.search(name.lower()))
    is_held_down = is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT", world, settings)
    is_marked = is_marked and not is_held_down
    is_small = is_held_down or (is_older and not is_marked)
    window = SMALL_WINDOW if is_small else LARGE_WINDOW

    is_unknown = not is_older and not _KNOWN.search(name.lower())
    if (is_unknown and not is_marked) or is_on("DISABLE_COMPACT", world, settings):
        window = whole_number(variable("CLAUDE_CODE_MAX_CONTEXT_TOKENS", world, settings)) or window
    default_name = "" if chosen_name(world, settings) else name
    if is_older:
        return Model(name + LARGE_MARK if is_marked else name, window, 4, default_name)
    return Model(name, window, 3, default_name)


def whole_number(text: str) -> int:
    """The whole number that the text spells; 0 for anything else."""
    return int(text) if re.fullmatch(r"[0-9]{1,15}", text.strip()) else 0


def provider_of(world: World, settings: Settings) -> str:
    """The provider: `BEDROCK`, `VERTEX` or `FOUNDRY`; empty for Anthropic's own API."""
    providers = (p for p in _PROVIDER_DEFAULTS if is_on(f"CLAUDE_CODE_USE_{p}", world, settings))
    return next(providers, "")


def _resolved(world: World, settings: Settings) -> tuple[str, bool]:
    """The model's full name, and whether it asks for the large window."""
    provider = provider_of(world, settings)
    chosen = chosen_name(world, settings) or _PROVIDER_DEFAULTS.get(provider, "opus" + LARGE_MARK)
    name, is_marked = _without_mark(chosen)
    family = _SYNONYMS.get(name.lower(), name.lower())
    if family not in FAMILIES:
        return name, is_marked
    usual = _PROVIDERS_HAIKU if provider and family == "haiku" else FAMILIES[family]
    remapped = variable(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL", world, settings)
    name, has_own_mark = _without_mark(remapped or usual)
    return name, is_marked or has_own_mark


def _without_mark(name: str) -> tuple[str, bool]:
    if name.lower().endswith(LARGE_MARK):
        return name[: -len(LARGE_MARK)], True
    return name, False
