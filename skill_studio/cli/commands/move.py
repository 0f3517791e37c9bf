from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.transfer import configure_transfer, run_transfer
from skill_studio.services.transfer import move_plan

EXAMPLES = """\
skill-studio move deploy --to user
skill-studio move notes review --to project --dry-run"""


def configure(parser: ArgumentParser) -> None:
    configure_transfer(parser)


def run(context: CommandContext) -> int:
    return run_transfer(context, move_plan)
