from argparse import ArgumentParser

from skill_studio.changes.skills.move import move_plan
from skill_studio.cli.context import CommandContext
from skill_studio.cli.shared_commands import configure_bringing, run_transfer

EXAMPLES = """\
skill-studio move deploy --to user
skill-studio move notes review --to project --dry-run"""


def configure(parser: ArgumentParser) -> None:
    configure_bringing(parser)


def run(context: CommandContext) -> int:
    return run_transfer(context, move_plan)
