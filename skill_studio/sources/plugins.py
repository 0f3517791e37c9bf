"""A plugin, or an extension, of any agent. Each agent reads its own records."""

from dataclasses import dataclass, replace
from pathlib import Path

from skill_studio.core.cause import Reason
from skill_studio.core.skill import State
from skill_studio.sources.json_files import JsonFile

# Claude Code's layout, which other agents read too.
MANIFEST = Path(".claude-plugin/plugin.json")
MARKETPLACE = Path(".claude-plugin/marketplace.json")
_NO_MANIFEST = JsonFile(MANIFEST, {}, exists=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Plugin:
    id: str
    """Its key in the agent's settings, such as `name@marketplace`."""
    name: str
    folder: Path
    marketplace: str = ""
    version: str = ""
    scope: str = ""
    """Whom it is installed for, in the agent's own word."""
    state: State = State.ACTIVE
    """`active`, `off`, `shadowed` or `not-loaded`."""
    reason: Reason | None = None
    """Why it is not active."""
    manifest: JsonFile = _NO_MANIFEST
    skill_paths: tuple[Path, ...] = ()
    command_paths: tuple[Path, ...] = ()
    workflow_paths: tuple[Path, ...] = ()
    faults: tuple[tuple[Path, Reason], ...] = ()
    """Paths in the manifest that lead to no folder of skills."""
    upstream: Path | None = None
    """The marketplace's copy, when the plugin loads from a cache."""

    def because(self, state: State, reason: Reason) -> "Plugin":
        return replace(self, state=state, reason=reason)
