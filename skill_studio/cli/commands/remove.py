from functools import partial

from skill_studio.cli.command import CHANGE_FLAGS, Shown, command
from skill_studio.cli.confirmation import carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import NAMES, expanded
from skill_studio.services.remove import is_movable, pick_to_remove, remove_plan

EXAMPLES = """\
skill-studio remove notes
skill-studio remove .claude/skills/deploy old-review --yes"""


@command("remove", EXAMPLES, shows=Shown.OWN_SKILLS)
@NAMES
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    recover_first(context)
    catalog = context.catalog_with(*context.options.names)
    names = expanded(context, catalog, context.options.names, partial(is_movable, catalog))
    skills = [pick_to_remove(catalog, name) for name in names]
    return carry_out(context, remove_plan(context.with_nested(catalog), skills))
