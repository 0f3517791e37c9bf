from skill_studio.changes.skills.templates import DEFAULT_TEMPLATE, TEMPLATES
from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, choice, command
from skill_studio.cli.confirmation import can_ask, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import tier_option
from skill_studio.cli.output import ask
from skill_studio.core.skill import Tier
from skill_studio.services.new_skill import check_name, chosen_template, new_plan, opened_home

EXAMPLES = """\
skill-studio new release-notes
skill-studio new release-notes --skills-dir ~/my-skills
skill-studio new gen-api --template command --to user --description 'Adds an endpoint' --yes
skill-studio new migrate --arguments 'table change' --paths 'migrations/**'"""
_SUMMARIES = "; ".join(f"{name}: {each.summary.lower()}" for name, each in TEMPLATES.items())


@command(
    "new", EXAMPLES, shows=Shown.AGENT | {"--skills-dir"}, starts_empty=True, opens_paths=False
)
@argument("name", "NAME", "its folder, and its command")
@argument("--description", "TEXT", "what it does, and when to use it")
@choice("--template", list(TEMPLATES), _SUMMARIES, default=DEFAULT_TEMPLATE)
@argument("--arguments", "NAMES", "names for its arguments, with any template", default="")
@argument(
    "--paths",
    "PATTERNS",
    "wait for a file that matches, with any template; commas separate",
    dest="patterns",
    default="",
)
@tier_option("--to", "the tier, in place of --skills-dir", default=None)
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    catalog = context.catalog()
    tier = Tier(options.tier or Tier.PROJECT)
    home = None if options.tier else opened_home(context.world)
    template = chosen_template(options.template, options.arguments, options.patterns, context.world)
    is_usable = not check_name(catalog, options.name, tier, home).error
    description = options.description
    if description is None and can_ask(context) and is_usable:
        description = ask("What does it do, and when should it be used?")
    plan = new_plan(catalog, options.name, tier, description or "", template, home)
    return carry_out(context, plan)
