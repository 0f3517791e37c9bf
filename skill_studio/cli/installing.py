"""What `install` and `update` share: progress, and a plan shown without its bookkeeping."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from skill_studio.changes.applying import apply
from skill_studio.changes.install.records import without_records
from skill_studio.changes.install.watch import Status, Watch
from skill_studio.changes.plan import Plan
from skill_studio.cli.call import Call
from skill_studio.cli.changing import carry_out, confirmed, show_plan
from skill_studio.core.text import cells, cut_to_cells, one_line

_WIDEST = 70


@contextmanager
def progress() -> Iterator[Watch]:
    """One line that rewrites itself on a terminal, and is gone afterwards."""

    def draw(status: Status) -> None:
        percent = "" if status.fraction is None else f" {status.fraction:.0%}"
        text = cut_to_cells(one_line(status.text + percent), _WIDEST)
        sys.stderr.write(f"\r{text}{' ' * (_WIDEST - cells(text))}\r")
        sys.stderr.flush()

    if not sys.stderr.isatty():
        yield Watch()
        return
    try:
        yield Watch(draw)
    finally:
        draw(Status(""))


def carry_out_install(call: Call, plan: Plan, extra: Mapping[str, object], *, shows_files: bool = True) -> int:
    if call.options.json or plan.is_empty:
        return carry_out(call, plan, extra)
    shown = without_records(plan, call.world)
    if not shows_files:
        call.out.heading(plan.title)
    show_plan(call, shown if shows_files else replace(shown, operations=()))
    if call.options.dry_run:
        call.out.message("This was a dry run: nothing was changed.")
    elif confirmed(call, plan):
        apply(plan, call.world)
        call.out.message("Done. To take it back: skill-studio undo")
    else:
        return 1
    return 0
