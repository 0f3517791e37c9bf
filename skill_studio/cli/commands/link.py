from argparse import ArgumentParser

from skill_studio.changes.skills.move import link_plan
from skill_studio.cli.context import CommandContext
from skill_studio.cli.shared_commands import configure_bringing, run_transfer

EXAMPLES = """\
skill-studio link deploy --to user
skill-studio link .agents/skills/notes --to project"""


def configure(parser: ArgumentParser) -> None:
    configure_bringing(parser)


def run(context: CommandContext) -> int:
    return run_transfer(context, link_plan)
