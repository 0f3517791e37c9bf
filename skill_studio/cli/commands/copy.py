from argparse import ArgumentParser

from skill_studio.changes.skills.move import copy_plan
from skill_studio.cli.call import Call
from skill_studio.cli.shared_commands import bring, configure_bringing

EXAMPLES = """\
skill-studio copy kit:review --to project
skill-studio copy ~/.claude/skills/deploy --to project --yes"""


def configure(parser: ArgumentParser) -> None:
    configure_bringing(parser)


def run(call: Call) -> int:
    return bring(call, copy_plan)
