from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.switching import configure_switching, switch
from skill_studio.engine.ruleset import ON

EXAMPLES = """\
skill-studio enable deploy
skill-studio enable deploy notes --scope user --yes
skill-studio enable kit --plugin"""


def configure(parser: ArgumentParser) -> None:
    configure_switching(parser, ON)


def run(context: CommandContext) -> int:
    return switch(context)
