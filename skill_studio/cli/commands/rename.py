from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, command
from skill_studio.cli.confirmation import carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.services.rename import pick_to_rename, rename_plan

EXAMPLES = """\
skill-studio rename deploy ship
skill-studio rename ~/.claude/skills/deploy deploy-old --dry-run"""


@command("rename", EXAMPLES, shows=Shown.OWN_SKILLS)
@argument("name", "OLD", "a skill's name, or its path to pick one copy")
@argument("new", "NEW", "the new name")
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    recover_first(context)
    catalog = context.catalog_with(context.options.name)
    skill = pick_to_rename(catalog, context.options.name)
    return carry_out(context, rename_plan(catalog, skill, context.options.new))
