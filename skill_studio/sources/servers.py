"""MCP servers as they are configured. Nothing here starts one."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skill_studio.core.secrets import redact_command, redact_url
from skill_studio.sources.json_files import as_dict, as_text, as_texts


@dataclass(frozen=True, slots=True)
class Server:
    name: str
    scope: str
    """`managed`, `local`, `project`, `user` or `plugin`."""
    path: Path
    """The file that configures it."""
    transport: str = "stdio"
    command: tuple[str, ...] = field(default=(), repr=False)
    url: str = field(default="", repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    plugin_dir: Path | None = None

    @property
    def id(self) -> str:
        return f"mcp:{self.scope}:{self.name}:{self.path}"

    @property
    def target(self) -> str:
        """The command or URL, safe to show."""
        return redact_url(self.url) if self.url else shlex.join(redact_command(self.command))


def read_servers(table: object, scope: str, path: Path, plugin_dir: Path | None = None) -> Iterator[Server]:
    for name, value in as_dict(table).items():
        config = as_dict(value)
        url, program = as_text(config.get("url")), as_text(config.get("command"))
        yield Server(
            name,
            scope,
            path,
            as_text(config.get("type")) or ("http" if url else "stdio"),
            (program, *as_texts(config.get("args"))) if program else (),
            url,
            _texts(config.get("env")),
            _texts(config.get("headers")),
            plugin_dir,
        )


def _texts(value: object) -> dict[str, str]:
    return {key: item for key, item in as_dict(value).items() if isinstance(item, str)}
