from argparse import ArgumentParser

from skill_studio.changes.skills.move import copy_plan
from skill_studio.cli.context import CommandContext
from skill_studio.cli.shared_commands import configure_bringing, run_transfer

EXAMPLES = """\
skill-studio copy kit:review --to project
skill-studio copy ~/.claude/skills/deploy --to project --yes"""


def configure(parser: ArgumentParser) -> None:
    configure_bringing(parser)


def run(context: CommandContext) -> int:
    return run_transfer(context, copy_plan)
