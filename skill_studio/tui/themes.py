"""Theme files: ours, and the user's own."""

import re
from pathlib import Path

from textual.color import Color
from textual.theme import Theme

from skill_studio.core.errors import StudioError
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.preferences import read_versioned_toml
from skill_studio.sources.world import World

DEFAULT_THEME = "studio-dark"
_PACKAGE = Path(__file__).parents[1]
# A wheel holds the themes inside the package, and a checkout beside it.
_SHIPPED = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"


def user_themes_folder(world: World) -> Path:
    return world.config_dir / "themes"


def load_themes(world: World) -> tuple[dict[str, Theme], list[str]]:
    """The themes by name, and what is wrong with the files that were skipped."""
    themes, faults = {}, []
    for path in (
        *sorted(_SHIPPED.glob("*.toml")),
        *sorted(user_themes_folder(world).glob("*.toml")),
    ):
        try:
            themes[path.stem] = _read_theme(path)
        except StudioError as error:
            faults.append(str(error))
    return themes, faults


def _read_theme(path: Path) -> Theme:
    data = read_versioned_toml(path)
    is_dark = data.get("dark") is not False
    base = as_dict(
        read_versioned_toml(_SHIPPED / f"studio-{'dark' if is_dark else 'light'}.toml")["colors"]
    )
    colors = base | as_dict(data.get("colors"))
    for name, value in colors.items():
        if name not in base:
            raise StudioError(f"{path.name} sets {name}, which is not one of {', '.join(base)}.")
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", as_text(value)):
            raise StudioError(f'{path.name} must give {name} as a colour such as "#82aaff".')
    muted, border, background = colors.pop("muted"), colors.pop("border"), colors["background"]
    selection = Color.parse(background).blend(Color.parse(colors["primary"]), 0.24).hex
    variables = {"text-muted": muted, "border-blurred": border, "border": colors["primary"]}
    variables |= {
        "scrollbar": border,
        "scrollbar-hover": muted,
        "scrollbar-active": colors["primary"],
    }
    variables |= {
        f"scrollbar-{part}": background
        for part in ("background", "background-hover", "background-active")
    }
    variables |= {
        "block-cursor-background": selection,
        "block-cursor-foreground": colors["foreground"],
    }
    variables |= {
        "block-cursor-blurred-background": selection,
        "input-selection-background": selection,
    }
    return Theme(
        path.stem,
        dark=is_dark,
        panel=colors["surface"],
        text_alpha=1,
        variables=variables,
        **colors,
    )
