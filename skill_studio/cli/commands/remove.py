from argparse import ArgumentParser

from skill_studio.changes.skills.move import remove_plan
from skill_studio.changes.skills.pick import pick_own
from skill_studio.changes.targets import immovable_reason
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import expanded
from skill_studio.cli.shared_commands import add_names
from skill_studio.core.skill import Skill

EXAMPLES = """\
skill-studio remove notes
skill-studio remove .claude/skills/deploy old-review --yes"""


def configure(parser: ArgumentParser) -> None:
    add_names(parser)
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    catalog = context.catalog_with(*context.options.names)

    def is_own(skill: Skill) -> bool:
        return immovable_reason(catalog, skill) is None

    names = expanded(context, catalog, context.options.names, is_own)
    return carry_out(context, remove_plan(catalog, [pick_own(catalog, name) for name in names]))
