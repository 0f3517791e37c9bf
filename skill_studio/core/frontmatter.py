"""A skill file's frontmatter, once some agent's parser has read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from skill_studio.core.yaml12 import Place, YamlError

FENCE = "---"


@dataclass(frozen=True, slots=True)
class Frontmatter:
    """What stands between the fences. Offsets are into the file's text."""

    values: Mapping[str, object] = field(default_factory=dict)
    places: Mapping[str, Place] = field(default_factory=dict)
    repeated_keys: tuple[str, ...] = ()
    start: int = 0
    end: int = 0
    """Where the closing fence begins; 0 when the file has no frontmatter."""
    body_start: int = 0
    error: YamlError | None = None
    """Why the text is not valid YAML as written."""
    is_repaired: bool = False
    """The values come from a second try, after quoting."""

    @property
    def is_present(self) -> bool:
        return self.end > 0
