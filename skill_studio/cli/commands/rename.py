from argparse import ArgumentParser

from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.services.rename import pick_to_rename, rename_plan

EXAMPLES = """\
skill-studio rename deploy ship
skill-studio rename ~/.claude/skills/deploy deploy-old --dry-run"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="OLD", help="a skill's name, or its path to pick one copy")
    parser.add_argument("new", metavar="NEW", help="the new name")
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    catalog = context.catalog_with(context.options.name)
    skill = pick_to_rename(catalog, context.options.name)
    return carry_out(context, rename_plan(catalog, skill, context.options.new))
