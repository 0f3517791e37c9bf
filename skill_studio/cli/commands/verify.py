import os
from dataclasses import replace
from pathlib import Path

from skill_studio.cli.command import Shown, argument, command, flag
from skill_studio.cli.context import CommandContext
from skill_studio.cli.output import agrees
from skill_studio.cli.progress import progress
from skill_studio.core.errors import UsageError
from skill_studio.present.lines import BLANK, line
from skill_studio.present.verify import observation_lines, observation_record, report_sentence
from skill_studio.services import verify

EXAMPLES = """\
skill-studio verify                       ask the Claude Code on PATH; no account, no cost
skill-studio verify --agent codex
skill-studio verify --client ~/bin/claude --json
skill-studio verify --report case.json    a difference, anonymised for a bug report"""


@command("verify", EXAMPLES, shows=Shown.CALLS - {"--sub-agent", "--connect", "--skills-dir"})
@argument("--client", "PATH", "the agent's program (default: the one on PATH)")
@argument("--report", "FILE", "write the smallest anonymous tree that differs")
@flag("--yes -y", "go on even if a managed policy would run")
def run(context: CommandContext) -> int:
    if context.world.sub_agent:
        raise UsageError("verify checks the main agent's listing, so it takes no --sub-agent.")
    report = _report_path(context)
    catalog = replace(context, inputs=replace(context.inputs, reports=())).catalog()
    proposal = verify.prepare(catalog, context.options.client)
    if not _may_start(context, proposal):
        return 1
    context.warn_of(catalog.survey.problems)
    with progress() as tracker:
        observation = proposal.observe(tracker)
    lines = observation_lines(observation)
    if observation.differences and not report:
        lines += [BLANK, line(("For a bug report, add --report FILE.", "muted"))]
    context.show(lambda: lines, lambda: observation_record(proposal, observation))
    if report and observation.differences:
        with progress() as tracker:
            written = proposal.write_report(report, observation, tracker)
        context.out.message(report_sentence(context.options.report, written))
    elif report:
        context.out.message("No difference was found, so no report was written.")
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


def _may_start(context: CommandContext, proposal: verify.VerifyProposal) -> bool:
    if not proposal.hazards:
        return True
    for hazard in proposal.hazards:
        context.out.warning(hazard)
    if context.options.yes:
        return True
    can_ask = context.out.is_interactive
    times = ", many times for the report," if context.options.report else ""
    if can_ask and agrees(f"Start {proposal.title}{times} all the same?"):
        return True
    advice = "" if can_ask else " Add --yes to start it all the same."
    context.out.message(f"{proposal.title} was not started.{advice}")
    return False
