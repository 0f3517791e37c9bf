"""Opening the app."""

import sys

from skill_studio.cli.call import Call
from skill_studio.core.errors import UsageError


def run(call: Call) -> int:
    if call.options.json or not (sys.stdin.isatty() and call.out.is_terminal):
        raise UsageError(
            "The app needs a terminal. For plain output or JSON, try: skill-studio list"
        )
    if call.world.sub_agent:
        # An unknown name is refused here, before the screen is taken over.
        call.catalog()
    from skill_studio.tui.app import run_app

    return run_app(call.world, call.options.agent, call.extras)
