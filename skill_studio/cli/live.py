"""What `test`, `match` and `why` share under `--live`: asking for agreement, and two columns."""

import shutil
import sys
from collections.abc import Iterable
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from skill_studio.cli.confirmation import agrees
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.core.errors import StudioError
from skill_studio.core.limits import LIVE_REQUESTS
from skill_studio.core.skill import Skill
from skill_studio.core.text import cells, one_line, visible
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line, line
from skill_studio.present.live import bill, verdict_lines, verdict_record
from skill_studio.services import live

_GUTTER = " │ "
_MARGIN = 6
_NARROWEST_COLUMN = 20


def run_live(context: CommandContext, catalog: Catalog, prompts: Iterable[str]) -> live.LiveResult:
    """The model's answers, once the user has agreed to any cost."""
    flags = context.options
    options = live.LiveOptions(
        endpoint=flags.endpoint,
        key_variable=flags.key_env,
        client=flags.client,
        runs=flags.runs or 1,
        most_requests=flags.max_requests or LIVE_REQUESTS,
        is_fresh=flags.fresh,
        baseline=context.world.path(flags.baseline) if flags.baseline else None,
    )
    proposal = live.prepare(catalog, prompts, options)
    if proposal.costs:
        _require_agreement(context, proposal)
    with progress() as tracker:
        result = proposal.send(tracker)
    for warning in filter(None, (result.run.stopped, result.store_trouble)):
        context.out.message(f"warning: {warning}")
    return result


def ask_about(
    context: CommandContext, catalog: Catalog, skill: Skill, prompt: str
) -> tuple[list[Line], dict[str, object], bool]:
    """Whether the model calls a skill for a prompt: as lines, as keys of JSON, and as a fact."""
    result = run_live(context, catalog, [prompt] if skill.state.is_listed else [])
    verdict = result.verdict(skill, prompt)
    lines = verdict_lines(result, verdict, side_by_side)
    return lines, verdict_record(result, verdict), verdict.passes(should_trigger=True)


def side_by_side(texts: dict[str, str]) -> list[Line]:
    """Two texts as columns under their titles, as wide as the terminal."""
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


def _require_agreement(context: CommandContext, proposal: live.LiveProposal) -> None:
    for note in proposal.run.route.notes:
        context.out.message(f"warning: {note}")
    context.out.message(bill(proposal))
    if context.options.yes:
        return
    # Standard output may be on its way to a baseline file.
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise StudioError("Nothing was sent. Add --yes to make these requests.")
    if not agrees("Send them?"):
        raise StudioError("Nothing was sent.")
