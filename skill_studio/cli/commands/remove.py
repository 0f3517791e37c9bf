from argparse import ArgumentParser
from functools import partial

from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import add_names, expanded
from skill_studio.services.remove import is_removable, pick_to_remove, remove_plan

EXAMPLES = """\
skill-studio remove notes
skill-studio remove .claude/skills/deploy old-review --yes"""


def configure(parser: ArgumentParser) -> None:
    add_names(parser)
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    catalog = context.catalog_with(*context.options.names)
    names = expanded(context, catalog, context.options.names, partial(is_removable, catalog))
    skills = [pick_to_remove(catalog, name) for name in names]
    return carry_out(context, remove_plan(catalog, skills))
