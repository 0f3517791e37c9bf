import json
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.observation import MOST_QUOTED, Observation, excerpts
from skill_studio.evidence.verify import Verifier

EXAMPLES = """\
skill-studio verify                       ask the Claude Code on PATH; no account, no cost
skill-studio verify --agent codex
skill-studio verify --client ~/bin/claude --json
skill-studio verify --report case.json    a difference, anonymised for a bug report"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--client", metavar="PATH", help="the agent's program (default: the one on PATH)")
    add("--report", metavar="FILE", help="write the smallest anonymous tree that differs")
    add("--yes", "-y", action="store_true", help="go on even if a managed policy would run")


def run(context: CommandContext) -> int:
    if context.world.sub_agent:
        raise UsageError("verify checks the main agent's listing, so it takes no --sub-agent.")
    report = _report_path(context)
    catalog = replace(context, extras=replace(context.extras, reports=())).catalog()
    verifier = Verifier(catalog, context.options.client)
    if not _may_start(context, verifier):
        return 1
    context.warn_of_problems(catalog)
    with progress() as tracker:
        observation = verifier.observe(catalog, tracker)
    if context.options.json:
        context.out.json(_record(context, verifier, observation))
    else:
        _show(context, observation)
    if report:
        _write_report(context, report, verifier, catalog, observation)
    return 0 if observation.agrees else 1


def _report_path(context: CommandContext) -> Path | None:
    if context.options.report is None:
        return None
    world = context.world
    if world.is_demo:
        # Its working folder is deleted on the way out.
        world = replace(world, cwd=Path.cwd())
    path = world.path(context.options.report)
    if os.path.lexists(path):
        raise UsageError(f"--report: {context.options.report} exists already. Choose a new name.")
    if not os.path.isdir(path.parent):
        raise UsageError(f"--report: {path.parent} is not a folder.")
    return path


def _may_start(context: CommandContext, verifier: Verifier) -> bool:
    if not verifier.hazards:
        return True
    from skill_studio.cli.confirmation import agrees

    for hazard in verifier.hazards:
        context.out.message(f"warning: {hazard}")
    if context.options.yes:
        return True
    can_ask = context.out.is_terminal and sys.stdin is not None and sys.stdin.isatty()
    times = ", many times for the report," if context.options.report else ""
    if can_ask and agrees(f"Start {verifier.driver.title}{times} all the same?"):
        return True
    advice = "" if can_ask else " Add --yes to start it all the same."
    context.out.message(f"{verifier.driver.title} was not started.{advice}")
    return False


def _record(
    context: CommandContext, verifier: Verifier, observation: Observation
) -> dict[str, object]:
    client = {
        "name": context.options.agent,
        "version": observation.version,
        "title": observation.client,
        "path": verifier.program,
    }
    return {
        "client": client,
        "agrees": observation.agrees,
        "listing": [entry.line for entry in observation.entries],
        "differences": [difference._asdict() for difference in observation.differences],
        "model": observation.model or None,
        "is_what_is_sent": observation.is_what_is_sent,
        "limits": observation.limits,
        "left_out": [omission.text for omission in observation.omissions],
    }


def _show(context: CommandContext, observation: Observation) -> None:
    out = context.out
    for reason, differences in observation.by_reason.items():
        out.heading(", ".join(difference.name for difference in differences))
        out.line("  ", reason)
        for difference in differences[:MOST_QUOTED]:
            for label, text in excerpts(difference):
                out.line((f"  {label:<11}", "muted"), text)
        out.line()
    colour = "bad" if observation.differences else "warn"
    out.line((observation.summary, "bold ok" if observation.agrees else f"bold {colour}"))
    for sentence in observation.left_out:
        out.line(sentence)
    out.line((observation.limits, "muted"))
    if observation.differences and not context.options.report:
        out.line(("For a bug report, add --report FILE.", "muted"))


def _write_report(
    context: CommandContext,
    path: Path,
    verifier: Verifier,
    catalog: Catalog,
    observation: Observation,
) -> None:
    if not observation.differences:
        context.out.message("No difference was found, so no report was written.")
        return
    from skill_studio.evidence.report.reduction import MOST_TRIALS, smallest_case

    with progress() as tracker:
        case = smallest_case(verifier, catalog, observation, tracker)
    if case is None:
        raise StudioError(
            "No report was written: the difference goes away once names, paths and text "
            "are replaced."
        )
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(case, indent=1, ensure_ascii=False) + "\n")
    count = plural(len(case["files"]), "file")
    if not case["is_smallest"]:
        count += f", the smallest found in {MOST_TRIALS} trials"
    context.out.message(
        f"Wrote {context.options.report}: a tree of {count}. Read it before you share it."
    )
