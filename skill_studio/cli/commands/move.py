from argparse import ArgumentParser

from skill_studio.changes.skills.move import move_plan
from skill_studio.cli.call import Call
from skill_studio.cli.shared_commands import bring, configure_bringing

EXAMPLES = """\
skill-studio move deploy --to user
skill-studio move notes review --to project --dry-run"""


def configure(parser: ArgumentParser) -> None:
    configure_bringing(parser)


def run(call: Call) -> int:
    return bring(call, move_plan)
