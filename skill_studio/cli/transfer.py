"""What `move`, `copy` and `link` share."""

from argparse import ArgumentParser
from functools import partial

from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import add_names, add_tier, expanded
from skill_studio.core.skill import Tier
from skill_studio.services.transfer import TransferPlanner, is_elsewhere, pick_to_transfer


def configure_transfer(parser: ArgumentParser) -> None:
    add_names(parser)
    add_tier(parser, "--to", "the tier")
    add_change_flags(parser)


def run_transfer(context: CommandContext, make_plan: TransferPlanner) -> int:
    recover_first(context)
    tier = Tier(context.options.tier)
    catalog = context.catalog_with(*context.options.names)
    names = expanded(context, catalog, context.options.names, partial(is_elsewhere, catalog, tier))
    skills = [pick_to_transfer(catalog, name, tier) for name in names]
    return carry_out(context, make_plan(catalog, skills, tier))
