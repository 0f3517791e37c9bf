from argparse import ArgumentParser

from skill_studio.changes.publish.pack import folder_to_pack, pack_plan
from skill_studio.cli.call import Call
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first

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


def run(call: Call) -> int:
    recover_first(call)
    options = call.options
    folder = folder_to_pack(call.catalog_with(options.name), options.name)
    output = call.world.path(options.output) if options.output else None
    plan = pack_plan(
        call.world, folder, output, replace=options.force, allowed=options.allow_secret
    )
    return carry_out(call, plan)
