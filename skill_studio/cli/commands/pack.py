from argparse import ArgumentParser

from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.services.pack import folder_to_pack, pack_plan

EXAMPLES = """\
skill-studio pack release-notes
skill-studio pack ./drafts/pdf --output ~/pdf.skill --yes"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="a skill's name, or any folder with a SKILL.md"
    )
    parser.add_argument(
        "--output", "-o", metavar="PATH", help="a file or a folder (default: NAME.zip here)"
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.add_argument(
        "--allow-secret",
        action="append",
        default=[],
        metavar="FILE",
        help="pack this file of the skill though it holds a secret; may be repeated",
    )
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    folder = folder_to_pack(context.catalog_with(options.name), options.name)
    output = context.world.path(options.output) if options.output else None
    plan = pack_plan(
        context.world, folder, output, replace=options.force, allowed=options.allow_secret
    )
    return carry_out(context, plan)
