"""Opening the app."""

import gc
import shlex
import sys

from skill_studio.cli.call import Call
from skill_studio.cli.path_arguments import warn_of_faults
from skill_studio.core.errors import UsageError


def run(call: Call) -> int:
    if call.options.json or not (sys.stdin.isatty() and call.out.is_terminal):
        for path in call.world.skills_dirs:
            warn_of_faults(call, path)
        flags = "".join(f" --skills-dir {shlex.quote(path)}" for path in call.options.skills_dir)
        raise UsageError(
            f"The app needs a terminal. For plain output or JSON, try: skill-studio list{flags}"
        )
    if call.world.sub_agent:
        # An unknown name is refused here, before the screen is taken over.
        call.catalog()
    # Until the app is ready, nearly all that is made stays, so collecting would only take time.
    gc.disable()
    try:
        from skill_studio.tui.app import run_app

        return run_app(call.world, call.options.agent, call.extras)
    finally:
        gc.enable()
