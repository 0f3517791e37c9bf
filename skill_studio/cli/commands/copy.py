from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.transfer import configure_transfer, run_transfer
from skill_studio.services.transfer import copy_plan

EXAMPLES = """\
skill-studio copy kit:review --to project
skill-studio copy ~/.claude/skills/deploy --to project --yes"""


def configure(parser: ArgumentParser) -> None:
    configure_transfer(parser)


def run(context: CommandContext) -> int:
    return run_transfer(context, copy_plan)
