from skill_studio.cli.command import Shown, argument, command, flag
from skill_studio.cli.confirmation import carry_out, recover_first, show_diff
from skill_studio.cli.context import CommandContext
from skill_studio.cli.live import MODEL_FLAGS, agree_to_bill, is_attended, live_options
from skill_studio.cli.output import agrees
from skill_studio.cli.progress import progress
from skill_studio.core.text import plural
from skill_studio.present import improve
from skill_studio.present.plans import outcome_record, plan_record
from skill_studio.services.improve.rewrite import Improvement, Rewriter
from skill_studio.services.improve.target import RewriteTarget
from skill_studio.services.misses import missed_requests

EXAMPLES = """\
skill-studio improve release-notes
skill-studio improve release-notes --requests     also learn from what it missed
skill-studio improve release-notes --runs 3 --dry-run
skill-studio improve release-notes --endpoint http://127.0.0.1:8080 --model local --yes"""


@command("improve", EXAMPLES, shows=Shown.LISTING)
@argument("name", "NAME", "a skill's name, or its path to pick one copy")
@flag("--requests", "show the requests of yours that it missed, and ask to send them too")
@flag("--dry-run", "make the requests and show the change, but make none")
@flag("--yes -y", "send the tests, and make a change that is better, without asking")
@flag("--live", "may be left out, as a model is always asked")
@MODEL_FLAGS
def run(context: CommandContext) -> int:
    options = live_options(context)
    recover_first(context)
    catalog = context.catalog(nested=True, warns=True)
    target = RewriteTarget(catalog, catalog.find(context.options.name))
    rewriter = Rewriter(target, _agreed_requests(context, target), options)
    proposal = rewriter.prepare(options)
    for caution in improve.cautions(rewriter):
        context.out.warning(caution)
    agree_to_bill(context, proposal)
    with progress() as tracker:
        result = rewriter.run(proposal, tracker)
    if trouble := result.results[-1].store_trouble:
        context.out.warning(trouble)
    return _concluded(context, result)


def _agreed_requests(context: CommandContext, target: RewriteTarget) -> list[str]:
    """The missed requests, if the user has just read them and agreed to send them."""
    out = context.out
    options = context.options
    if options.yes or not is_attended():
        out.message("Only trigger tests are used. Your own requests are never sent unattended.")
        return []
    missed = missed_requests(target.catalog, target.skill)
    if not options.requests:
        if missed:
            out.message(f"It missed {plural(len(missed), 'request')} of yours. See: --requests")
        return []
    rewriter = Rewriter(target, missed)
    if not rewriter.missed:
        out.message("The logs show no missed request beyond its tests.")
        return []
    for each in improve.missed_lines(rewriter):
        out.message(each.text)
    return rewriter.missed if agrees("Send these to the model too?") else []


def _concluded(context: CommandContext, result: Improvement) -> int:
    """Show the result, apply it if it is better, and give the exit code."""
    out = context.out
    plan = result.plan
    record = improve.improvement_record(result)
    if context.options.json:
        out.message(improve.headline(result))
    else:
        out.lines(improve.improvement_lines(result))
    if not result.refusal:
        return carry_out(context, plan, record)
    if context.options.json:
        out.json(plan_record(plan, context.world) | outcome_record(False, []) | record)
    else:
        show_diff(context, plan)
    out.message("Nothing was changed.")
    return 1
