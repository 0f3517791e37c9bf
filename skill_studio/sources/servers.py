"""MCP servers as they are configured. Nothing here starts one."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from skill_studio.sources.json_files import as_dict, as_text, as_texts

_PLAIN_WORD = re.compile(r"[\w@%+=:,./\\${}•-]+")
# As Claude Code and Codex spell it.
_HELPER_SETTINGS = ("headersHelper", "http_headers_helper")
_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]{0,4096}))?\}")


class OffSwitch(NamedTuple):
    """What keeps the agent from starting a server."""

    setting: str
    """Empty when it is enough that the file exists."""
    path: Path


@dataclass(frozen=True, slots=True)
class HeadersHelper:
    """A shell command that the agent runs for more headers. We never run it."""

    setting: str
    script: str = field(repr=False)

    @property
    def shown(self) -> str:
        """Its first word, safe to show. Handling secrets is its job, so the rest is left out."""
        from skill_studio.core.secrets import shown_command

        first, *rest = shown_command(["sh", "-c", self.script])[-1].split()
        return f"{first} …" if rest else first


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
    headers_helper: HeadersHelper | None = None
    plugin_dir: Path | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What the agent adds to the environment before it fills in `${VARIABLES}`."""
    added_env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What the agent adds for the server's process alone."""
    prompt_prefix: str = ""
    """What the user types before a prompt's name; empty when the agent's way is not known."""
    off_by: OffSwitch | None = None

    @property
    def id(self) -> str:
        return f"mcp:{self.scope}:{self.name}:{self.path}"

    @property
    def target(self) -> str:
        """The command or URL as it is written, safe to show."""
        # Most homes have no server, and these patterns would slow every start.
        from skill_studio.core.secrets import redact_url, shown_command

        if self.url:
            return redact_url(self.url)
        return " ".join(map(_quoted, shown_command(self.command)))

    @property
    def references(self) -> list[str]:
        """The names of the variables that it uses."""
        texts = (*self.command, self.url, *self.env.values(), *self.headers.values())
        return list(dict.fromkeys(found[1] for text in texts for found in _VARIABLE.finditer(text)))

    def expanded(self, environment: Mapping[str, str]) -> "Server":
        """The server with `${VAR}` and `${VAR:-default}` filled in.

        Unlike in a shell, an unset one stays and an empty one counts.
        """
        values = {**environment, **self.variables}

        def value_of(reference: re.Match[str]) -> str:
            name, default = reference.groups()
            if default is None:
                default = reference[0]
            return values.get(name, default)

        def filled(text: str) -> str:
            return _VARIABLE.sub(value_of, text)

        return replace(
            self,
            command=tuple(map(filled, self.command)),
            url=filled(self.url),
            env={name: filled(value) for name, value in self.env.items()},
            headers={name: filled(value) for name, value in self.headers.items()},
        )


def read_servers(
    table: object, scope: str, path: Path, plugin_dir: Path | None = None
) -> Iterator[Server]:
    for name, value in as_dict(table).items():
        config = as_dict(value)
        url = as_text(config.get("url"))
        program = as_text(config.get("command"))
        implied_transport = "http" if url else "stdio"
        yield Server(
            name,
            scope,
            path,
            transport=as_text(config.get("type")) or implied_transport,
            command=(program, *as_texts(config.get("args"))) if program else (),
            url=url,
            env=_texts(config.get("env")),
            headers=_texts(config.get("headers")),
            headers_helper=_headers_helper(config) if url else None,
            plugin_dir=plugin_dir,
        )


def switched_off(server: Server, setting: str, path: Path) -> Server:
    return replace(server, off_by=OffSwitch(setting, path))


def _headers_helper(config: Mapping[str, object]) -> HeadersHelper | None:
    for setting in _HELPER_SETTINGS:
        if script := as_text(config.get(setting)).strip():
            return HeadersHelper(setting, script)
    return None


def _quoted(word: str) -> str:
    return word if _PLAIN_WORD.fullmatch(word) else shlex.quote(word)


def _texts(value: object) -> dict[str, str]:
    return {key: item for key, item in as_dict(value).items() if isinstance(item, str)}
