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
_SELECTION_TINT = 0.24


def _shipped_folder() -> Path:
    """The folder of our themes: inside the package in a wheel, and beside it in a checkout."""
    if (_PACKAGE / "themes").is_dir():
        return _PACKAGE / "themes"
    return _PACKAGE.parent / "themes"


def load_themes(world: World) -> tuple[dict[str, Theme], list[str]]:
    """The themes by name, and what is wrong with the files that were skipped."""
    themes = {}
    faults = []
    for folder in (_shipped_folder(), world.config_dir / "themes"):
        for path in sorted(folder.glob("*.toml")):
            try:
                themes[path.stem] = _read_theme(path)
            except StudioError as error:
                faults.append(str(error))
    return themes, faults


def _read_theme(path: Path) -> Theme:
    data = read_versioned_toml(path)
    is_dark = data.get("dark") is not False
    base_name = "studio-dark.toml" if is_dark else "studio-light.toml"
    base = as_dict(read_versioned_toml(_shipped_folder() / base_name)["colors"])
    colors = base | as_dict(data.get("colors"))
    for name, value in colors.items():
        if name not in base:
            raise StudioError(f"{path.name} sets {name}, which is not one of {', '.join(base)}.")
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", as_text(value)):
            raise StudioError(f'{path.name} must give {name} as a colour such as "#82aaff".')
    muted = colors.pop("muted")
    border = colors.pop("border")
    background = colors["background"]
    primary = colors["primary"]
    selection = Color.parse(background).blend(Color.parse(primary), _SELECTION_TINT).hex
    variables = {
        "text-muted": muted,
        "border-blurred": border,
        "border": primary,
        "scrollbar": border,
        "scrollbar-hover": muted,
        "scrollbar-active": primary,
        "scrollbar-background": background,
        "scrollbar-background-hover": background,
        "scrollbar-background-active": background,
        "block-cursor-background": selection,
        "block-cursor-foreground": colors["foreground"],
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
