"""What one connection to a server brought back, and the limits on it."""

from typing import NamedTuple

from skill_studio.sources.servers import Server


class Limits(NamedTuple):
    seconds: float = 30
    size: int = 64_000_000
    """The most bytes that the server may send in all."""
    pages: int = 1_000
    entries: int = 10_000
    """The most entries in one list."""


class ServedSkill(NamedTuple):
    name: str
    uri: str
    content: bytes = b""
    files: tuple[str, ...] = ()
    """Relative paths, its skill file first."""
    fault: str = ""
    """Why it cannot be used."""


class ServedPrompt(NamedTuple):
    name: str
    description: str = ""
    arguments: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    text: str | None = None
    """The answer when each argument is given as `$name`; `None` when it needs real values."""


class ServerReport(NamedTuple):
    """What a server gave. It holds no secret outside `server`, whose `repr` leaves them out."""

    server: Server
    skills: tuple[ServedSkill, ...] = ()
    prompts: tuple[ServedPrompt, ...] = ()
    failure: str = ""
    """Finishes the sentence "The server …". What arrived before a failure is kept."""
    is_cancelled: bool = False
    wants_sign_in: bool = False
    """Whether it failed for want of credentials, which the agent may have."""

    @classmethod
    def cancelled(cls, server: Server) -> "ServerReport":
        return cls(
            server, failure="was not read, because connecting was cancelled", is_cancelled=True
        )


class ServerFailure(Exception):
    """A fault of the server. Its message finishes the sentence "The server …"."""
