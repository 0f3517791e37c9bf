from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.transfer import configure_transfer, run_transfer
from skill_studio.services.transfer import link_plan

EXAMPLES = """\
skill-studio link deploy --to user
skill-studio link .agents/skills/notes --to project"""


def configure(parser: ArgumentParser) -> None:
    configure_transfer(parser)


def run(context: CommandContext) -> int:
    return run_transfer(context, link_plan)
