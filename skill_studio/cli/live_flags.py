"""The flags of `--live`. The code behind them is imported only when it is given."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from skill_studio.core.errors import UsageError
from skill_studio.core.limits import LIVE_REQUESTS

_MOST_RUNS = 100
_NEED_LIVE = ("client", "endpoint", "key_env", "runs", "max_requests", "baseline", "fresh")


def add_live_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("asking a real model").add_argument
    add("--live", action="store_true", help="ask a model, which costs tokens")
    add("--client", metavar="PATH", help="the agent's program (default: the one on PATH)")
    add("--endpoint", metavar="URL", help="use the Messages API there, and not your agent")
    add("--key-env", metavar="NAME", help="the variable with the endpoint's key (default: no key)")
    add("--runs", type=_count, metavar="N", help="ask each prompt N times (default: 1)")
    add(
        "--max-requests",
        type=_count,
        metavar="N",
        help=f"make at most N requests, retries too (default: {LIVE_REQUESTS})",
    )
    add("--baseline", metavar="FILE", help="compare with an earlier --json result")
    add("--fresh", action="store_true", help="ask again what has a saved answer")
    add("--yes", "-y", action="store_true", help="send the requests without asking")


def is_live(options: Namespace) -> bool:
    """Whether `--live` was given. Flags that would have no effect are refused."""
    for name in _NEED_LIVE:
        if getattr(options, name) and not options.live:
            raise UsageError(f"--{name.replace('_', '-')} needs --live.")
    if options.client is not None and options.endpoint is not None:
        raise UsageError("Give --client or --endpoint, not both.")
    if options.key_env is not None and options.endpoint is None:
        raise UsageError("--key-env needs --endpoint. Your agent uses its own sign-in.")
    if (options.runs or 1) > _MOST_RUNS:
        raise UsageError(f"--runs can be at most {_MOST_RUNS}.")
    return bool(options.live)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)
