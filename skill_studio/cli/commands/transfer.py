"""`move`, `copy` and `link`."""

from functools import partial

from skill_studio.cli.command import CHANGE_FLAGS, ArgumentGroup, Shown, command
from skill_studio.cli.confirmation import carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import NAMES, expanded, tier_option
from skill_studio.core.skill import Tier
from skill_studio.services import transfer

MOVE_EXAMPLES = """\
skill-studio move deploy --to user
skill-studio move notes review --to project --dry-run"""
COPY_EXAMPLES = """\
skill-studio copy kit:review --to project
skill-studio copy ~/.claude/skills/deploy --to project --yes"""
LINK_EXAMPLES = """\
skill-studio link deploy --to user
skill-studio link .agents/skills/notes --to project"""
_ARGUMENTS = ArgumentGroup([NAMES, tier_option("--to", "the tier"), *CHANGE_FLAGS.arguments])


@command("move", MOVE_EXAMPLES, shows=Shown.OWN_SKILLS)
@_ARGUMENTS
def move(context: CommandContext) -> int:
    return _transfer(context, transfer.move_plan)


@command("copy", COPY_EXAMPLES, shows=Shown.SKILL_FILES | {"--connect"})
@_ARGUMENTS
def copy(context: CommandContext) -> int:
    return _transfer(context, transfer.copy_plan)


@command("link", LINK_EXAMPLES, shows=Shown.SKILL_FILES)
@_ARGUMENTS
def link(context: CommandContext) -> int:
    return _transfer(context, transfer.link_plan)


def _transfer(context: CommandContext, make_plan: transfer.TransferPlanner) -> int:
    recover_first(context)
    tier = Tier(context.options.tier)
    catalog = context.catalog_with(*context.options.names)
    suits = partial(transfer.is_elsewhere, catalog, tier)
    names = expanded(context, catalog, context.options.names, suits)
    skills = [transfer.pick_to_transfer(catalog, name, tier) for name in names]
    return carry_out(context, make_plan(catalog, skills, tier))
