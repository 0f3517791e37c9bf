from argparse import ArgumentParser

from skill_studio.changes.skills.templates import DEFAULT_TEMPLATE, TEMPLATES
from skill_studio.cli.confirmation import add_change_flags, ask, can_ask, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import add_tier
from skill_studio.core.skill import Tier
from skill_studio.services.new_skill import check_name, new_plan, opened_home

EXAMPLES = """\
skill-studio new release-notes
skill-studio new release-notes --skills-dir ~/my-skills
skill-studio new gen-api --template command --to user --description 'Adds an endpoint' --yes"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="its folder, and its command")
    parser.add_argument("--description", metavar="TEXT", help="what it does, and when to use it")
    summaries = "; ".join(
        f"{name}: {template.summary.lower()}" for name, template in TEMPLATES.items()
    )
    parser.add_argument(
        "--template", choices=list(TEMPLATES), default=DEFAULT_TEMPLATE, help=summaries
    )
    add_tier(parser, "--to", "the tier, in place of --skills-dir")
    parser.set_defaults(tier=None)
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    catalog = context.catalog()
    tier = Tier(options.tier or Tier.PROJECT)
    home = None if options.tier else opened_home(context.world)
    is_usable = not check_name(catalog, options.name, tier, home).error
    description = options.description
    if description is None and can_ask(context) and is_usable:
        description = ask("What does it do, and when should it be used?")
    plan = new_plan(catalog, options.name, tier, description or "", options.template, home)
    return carry_out(context, plan)
