from argparse import ArgumentParser

from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.present.publish import publish_record
from skill_studio.services import publish

EXAMPLES = """\
skill-studio plugin init                   this folder
skill-studio plugin init ~/my-skills --name release-tools --dry-run"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("init",), help="write plugin.json and marketplace.json")
    add("path", nargs="?", metavar="PATH", help="a folder of skills (default: this one)")
    add("--name", default="", help="the plugin's name (default: from the folder's)")
    add("--description", default="", metavar="TEXT", help="what the plugin is for")
    add("--force", action="store_true", help="replace manifests that are there")
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    world = context.world
    path = next(iter(world.skills_dirs), world.cwd)
    if options.path:
        path = world.path(options.path)
    proposal = publish.prepare(world, path, options.name, options.description, force=options.force)
    return carry_out(context, proposal.plan, publish_record(proposal))
