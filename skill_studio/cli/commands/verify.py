import json
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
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


def run(call: Call) -> int:
    if call.world.sub_agent:
        raise UsageError("verify checks the main agent's listing, so it takes no --sub-agent.")
    report = _report_path(call)
    catalog = replace(call, extras=replace(call.extras, reports=())).catalog()
    verifier = Verifier(catalog, call.options.client)
    if not _may_start(call, verifier):
        return 1
    call.warn_of_problems(catalog)
    with progress() as tracker:
        observation = verifier.observe(catalog, tracker)
    if call.options.json:
        call.out.json(_record(call, verifier, observation))
    else:
        _show(call, observation)
    if report:
        _write_report(call, report, verifier, catalog, observation)
    return 0 if observation.agrees else 1


def _report_path(call: Call) -> Path | None:
    if call.options.report is None:
        return None
    world = call.world
    if world.is_demo:
        # Its working folder is deleted on the way out.
        world = replace(world, cwd=Path.cwd())
    path = world.path(call.options.report)
    if os.path.lexists(path):
        raise UsageError(f"--report: {call.options.report} exists already. Choose a new name.")
    if not os.path.isdir(path.parent):
        raise UsageError(f"--report: {path.parent} is not a folder.")
    return path


def _may_start(call: Call, verifier: Verifier) -> bool:
    if not verifier.hazards:
        return True
    from skill_studio.cli.confirmation import agrees

    for hazard in verifier.hazards:
        call.out.message(f"warning: {hazard}")
    if call.options.yes:
        return True
    can_ask = call.out.is_terminal and sys.stdin is not None and sys.stdin.isatty()
    times = ", many times for the report," if call.options.report else ""
    if can_ask and agrees(f"Start {verifier.driver.title}{times} all the same?"):
        return True
    advice = "" if can_ask else " Add --yes to start it all the same."
    call.out.message(f"{verifier.driver.title} was not started.{advice}")
    return False


def _record(call: Call, verifier: Verifier, observation: Observation) -> dict[str, object]:
    client = {
        "name": call.options.agent,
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


def _show(call: Call, observation: Observation) -> None:
    out = call.out
    for reason, differences in observation.by_reason.items():
        out.heading(", ".join(difference.name for difference in differences))
        out.line("  ", reason)
        for difference in differences[:MOST_QUOTED]:
            for label, text in excerpts(difference):
                out.line(Styled(f"  {label:<11}", "dim"), text)
        out.line()
    colour = "red" if observation.differences else "yellow"
    out.line(Styled(observation.summary, "bold green" if observation.agrees else f"bold {colour}"))
    for sentence in observation.left_out:
        out.line(sentence)
    out.line(Styled(observation.limits, "dim"))
    if observation.differences and not call.options.report:
        out.line(Styled("For a bug report, add --report FILE.", "dim"))


def _write_report(
    call: Call, path: Path, verifier: Verifier, catalog: Catalog, observation: Observation
) -> None:
    if not observation.differences:
        call.out.message("No difference was found, so no report was written.")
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
    call.out.message(
        f"Wrote {call.options.report}: a tree of {count}. Read it before you share it."
    )
