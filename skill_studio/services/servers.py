"""Connecting to the MCP servers that the agent would start."""

from collections.abc import Iterable
from threading import Condition, Event
from typing import NamedTuple

from skill_studio.engine.catalog import Catalog
from skill_studio.engine.served import server_named
from skill_studio.sources.mcp.report import ServerReport
from skill_studio.sources.servers import Server
from skill_studio.sources.world import World

_running: list[Event] = []
_changed = Condition()


class ConnectProposal(NamedTuple):
    """A server that has not been started or called yet. Show it before connecting."""

    server: Server
    world: World

    def connect(self) -> ServerReport:
        """What it serves. This blocks. A server's faults are reported, never raised."""
        # The app imports this module as it closes, mostly with nothing connected.
        from skill_studio.sources.mcp.connect import connect

        cancel = Event()
        with _changed:
            _running.append(cancel)
        try:
            return connect(self.server, self.world, cancel)
        finally:
            with _changed:
                _running.remove(cancel)
                _changed.notify_all()


def prepare(catalog: Catalog, names: Iterable[str]) -> list[ConnectProposal]:
    """One proposal for each server. A wrong name raises, so that none is started."""
    servers = [server_named(catalog, name) for name in names]
    distinct = {server.id: server for server in servers}
    return [ConnectProposal(server, catalog.world) for server in distinct.values()]


def cancel_all(wait_seconds: float = 5) -> None:
    """Cancel every connection under way, and wait until their processes are gone."""
    with _changed:
        for cancel in _running:
            cancel.set()
        _changed.wait_for(lambda: not _running, wait_seconds)
