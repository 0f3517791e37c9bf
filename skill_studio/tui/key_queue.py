"""Keys that arrive together, as over a slow link, act as if they had been typed one by one."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump
from textual.worker import Worker

from skill_studio.tui.jobs import GROUP

# A key bubbles up to its binding, and what the binding posts bubbles up after it.
_QUIET_ROUNDS = 2
_PATIENCE_SECONDS = 1


class KeyQueue:
    """A queue that holds keys back until the one before has had its effect.

    Textual sends them all to what has the focus now, so text after `/` would run commands.
    """

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._held: deque[Event] = deque()
        self._in_hand: Event | None = None

    def admits(self, event: Event) -> bool:
        """Whether it is this event's turn.

        An event that is refused is posted again when its turn comes.
        """
        if self._in_hand is None:
            self._in_hand = event
            _: Worker[None] = self._app.run_worker(self._release, group=GROUP)
        elif event is not self._in_hand:
            self._held.append(event)
        return event is self._in_hand

    async def _release(self) -> None:
        while self._in_hand:
            await _caught_up(self._app)
            # A widget that is removed meanwhile never answers.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._focus_settled(), _PATIENCE_SECONDS)
            self._in_hand = self._held.popleft() if self._held else None
            if self._in_hand:
                self._app.post_message(self._in_hand)

    async def _focus_settled(self) -> None:
        rounds = 0
        while rounds < _QUIET_ROUNDS and self._app.screen_stack:
            target = self._app.focused or self._app.screen
            for node in target.ancestors_with_self:
                await _caught_up(node)
            if self._app.screen_stack and target is (self._app.focused or self._app.screen):
                rounds += 1
            else:
                rounds = 0


async def _caught_up(pump: MessagePump) -> None:
    reached = asyncio.Event()
    if pump.call_later(reached.set):
        await reached.wait()
