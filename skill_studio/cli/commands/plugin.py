from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, choice, command, flag
from skill_studio.cli.confirmation import carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.present.publish import publish_record
from skill_studio.services import publish

EXAMPLES = """\
skill-studio plugin init                   this folder
skill-studio plugin init ~/my-skills --name release-tools --dry-run"""


@command(
    "plugin", EXAMPLES, shows=Shown.PROJECT | {"--skills-dir"}, starts_empty=True, opens_paths=False
)
@choice("action", ("init",), "write plugin.json and marketplace.json")
@argument("path", "PATH", "a folder of skills (default: this one)", nargs="?")
@argument("--name", "NAME", "the plugin's name (default: from the folder's)", default="")
@argument("--description", "TEXT", "what the plugin is for", default="")
@flag("--force", "replace manifests that are there")
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    world = context.world
    path = next(iter(world.skills_dirs), world.cwd)
    if options.path:
        path = world.path(options.path)
    proposal = publish.prepare(world, path, options.name, options.description, force=options.force)
    return carry_out(context, proposal.plan, publish_record(proposal))
