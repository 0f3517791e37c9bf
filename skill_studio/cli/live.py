"""What the commands that ask a model share. Most is imported only when one does."""

import shutil
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterable
from itertools import zip_longest
from typing import TYPE_CHECKING

from skill_studio.cli.command import ArgumentGroup, argument, flag
from skill_studio.cli.context import CommandContext
from skill_studio.cli.output import agrees
from skill_studio.cli.progress import progress
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.limits import LIVE_REQUESTS
from skill_studio.core.text import cells, one_line, visible
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line, line

if TYPE_CHECKING:
    from skill_studio.services.live import LiveOptions, LiveProposal, LiveResult

_MOST_RUNS = 100
_NEED_LIVE = ("client", "endpoint", "key_env", "runs", "max_requests", "baseline", "fresh")
_GUTTER = " │ "
_MARGIN = 6
_NARROWEST_COLUMN = 20


def _count(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


_TITLE = "asking a real model"
_FLAGS = [
    argument("--client", "PATH", "the agent's program (default: the one on PATH)"),
    argument("--endpoint", "URL", "ask this server, and not your agent"),
    argument("--key-env", "NAME", "the variable with the endpoint's key (default: no key)"),
    argument("--runs", "N", "ask each request N times (default: 1)", type=_count),
    argument(
        "--max-requests",
        "N",
        f"make at most N requests, retries too (default: {LIVE_REQUESTS})",
        type=_count,
    ),
    argument("--baseline", "FILE", "compare with an earlier --json result"),
    flag("--fresh", "ask again what has a saved answer"),
]
MODEL_FLAGS = ArgumentGroup(_FLAGS, _TITLE)
"""For a command that always asks a model. It brings its own `--yes`."""
LIVE_FLAGS = ArgumentGroup(
    [
        flag("--live", "ask a model, which costs tokens"),
        *_FLAGS,
        flag("--yes -y", "send the requests without asking"),
    ],
    _TITLE,
)


def is_live(options: Namespace) -> bool:
    """Whether `--live` was given. Flags that would have no effect are refused."""
    for name in _NEED_LIVE:
        if getattr(options, name) and not options.live:
            raise UsageError(f"--{name.replace('_', '-')} needs --live.")
    _check_flags(options)
    return bool(options.live)


def _check_flags(options: Namespace) -> None:
    if options.client is not None and options.endpoint is not None:
        raise UsageError("Give --client or --endpoint, not both.")
    if options.key_env is not None and options.endpoint is None:
        raise UsageError("--key-env needs --endpoint. Your agent uses its own sign-in.")
    if (options.runs or 1) > _MOST_RUNS:
        raise UsageError(f"--runs can be at most {_MOST_RUNS}.")


def run_live(context: CommandContext, catalog: Catalog, prompts: Iterable[str]) -> "LiveResult":
    """The model's answers, once the user has agreed to any cost."""
    from skill_studio.services.live import prepare

    proposal = prepare(catalog, prompts, live_options(context))
    agree_to_bill(context, proposal)
    with progress() as tracker:
        result = proposal.send(tracker)
    for warning in filter(None, (result.run.stopped, result.store_trouble)):
        context.out.warning(warning)
    return result


def live_options(context: CommandContext) -> "LiveOptions":
    """What `MODEL_FLAGS` say."""
    from skill_studio.services.live import LiveOptions

    flags = context.options
    _check_flags(flags)
    return LiveOptions(
        endpoint=flags.endpoint,
        key_variable=flags.key_env,
        client=flags.client,
        runs=flags.runs or 1,
        most_requests=flags.max_requests or LIVE_REQUESTS,
        is_fresh=flags.fresh,
        baseline=context.world.path(flags.baseline) if flags.baseline else None,
    )


def agree_to_bill(context: CommandContext, proposal: "LiveProposal") -> None:
    """Show any cost, and raise `StudioError` unless the user agrees or gave `--yes`."""
    from skill_studio.present.live import bill

    if not proposal.costs:
        return
    for note in proposal.run.route.notes:
        context.out.warning(note)
    context.out.message(bill(proposal))
    if not context.options.yes:
        _require_agreement()


def side_by_side(texts: dict[str, str]) -> list[Line]:
    """Two texts as columns under their titles, as wide as the terminal."""
    from rich.console import Console
    from rich.text import Text

    room = shutil.get_terminal_size().columns - _MARGIN - len(_GUTTER)
    width = max(room // 2, _NARROWEST_COLUMN)
    console = Console()
    lines = []
    for pair, style in ((texts.keys(), "bold"), (texts.values(), "")):
        columns = [Text(visible(one_line(text))).wrap(console, width) for text in pair]
        for left, right in zip_longest(*columns, fillvalue=Text()):
            padded = left.plain + " " * (width - cells(left.plain))
            lines.append(line("  ", (padded, style), _GUTTER, (right.plain.rstrip(), style)))
    return lines


def is_attended() -> bool:
    # Standard output may be on its way to a baseline file.
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _require_agreement() -> None:
    if not is_attended():
        raise StudioError("Nothing was sent. Add --yes to make these requests.")
    if not agrees("Send them?"):
        raise StudioError("Nothing was sent.")
