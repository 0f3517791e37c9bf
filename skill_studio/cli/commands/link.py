from argparse import ArgumentParser

from skill_studio.changes.skills.move import link_plan
from skill_studio.cli.call import Call
from skill_studio.cli.shared_commands import bring, configure_bringing

EXAMPLES = """\
skill-studio link deploy --to user
skill-studio link .agents/skills/notes --to project"""


def configure(parser: ArgumentParser) -> None:
    configure_bringing(parser)


def run(call: Call) -> int:
    return bring(call, link_plan)
