from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.switching import configure_switching, switch
from skill_studio.engine.ruleset import OFF

EXAMPLES = """\
skill-studio disable deploy
skill-studio disable notes review --level name-only --scope user
skill-studio disable 'docs-*'
skill-studio disable kit tools@acme --plugin"""


def configure(parser: ArgumentParser) -> None:
    configure_switching(parser, OFF)


def run(context: CommandContext) -> int:
    return switch(context)
