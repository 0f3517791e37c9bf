from argparse import ArgumentParser
from pathlib import Path

from skill_studio.changes.switches.set_state import Saved, Switchboard, saved_sets
from skill_studio.changes.switches.sets import place_for, remove_plan, save_plan, use_plan
from skill_studio.changes.targets import OWN_TIERS
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import Tier
from skill_studio.engine.globs import is_glob, matcher
from skill_studio.present.lines import Run
from skill_studio.sources.sets import find_set, is_path, read_set, set_files

EXAMPLES = """\
skill-studio set save full
skill-studio set save team --to project      a file to commit, in .skill-studio/sets
skill-studio set use lean
skill-studio set use ../shared/review.toml --scope user
skill-studio set list"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    tiers = [tier.value for tier in OWN_TIERS]
    add("action", nargs="?", choices=("list", "save", "use", "remove"), help="default: list")
    add("name", nargs="?", metavar="SET", help="a set's name, or the path of its file")
    add("--to", choices=tiers, help="with save: whose set it is (default: user, for any project)")
    add("--scope", choices=tiers, help="with use: whose settings to change (default: project)")
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    options = context.options
    action = options.action or "list"
    if options.to and action != "save":
        raise UsageError("--to belongs to: skill-studio set save")
    if options.scope and action != "use":
        raise UsageError("--scope belongs to: skill-studio set use")
    if action == "list":
        if options.name:
            raise UsageError("set list takes no name.")
        return _list(context)
    if not options.name:
        raise UsageError(f"Name the set: skill-studio set {action} NAME")
    recover_first(context)
    if action == "save":
        return _save(context)
    if action == "use":
        return _use(context)
    return carry_out(context, remove_plan(_files_named(context, options.name)))


def _save(context: CommandContext) -> int:
    tier = Tier(context.options.to) if context.options.to else None
    path = place_for(context.world, context.options.name, tier)
    plan = save_plan(context.catalog(nested=True), path)
    shows_diff = path.exists() or context.options.dry_run
    return carry_out(context, plan, {"name": path.stem, "path": path}, shows_diff=shows_diff)


def _use(context: CommandContext) -> int:
    saved = read_set(find_set(context.world, context.options.name))
    catalog = context.catalog(nested=True)
    plan = use_plan(catalog, saved, Tier(context.options.scope or Tier.PROJECT))
    missing = Switchboard(catalog).missing(saved)
    return carry_out(context, plan, {"name": saved.name, "path": saved.path, "missing": missing})


def _files_named(context: CommandContext, name: str) -> list[Path]:
    files = set_files(context.world)
    if is_glob(name) and not is_path(name) and name not in [path.stem for path in files]:
        matches = matcher(name)
        if found := [path for path in files if matches(path.stem)]:
            return found
        raise StudioError(f'No set matches "{name}". See: skill-studio set list')
    path = find_set(context.world, name)
    if path not in files:
        # A path may lead to any file, and only a set is ours to remove.
        read_set(path)
    return [path]


def _list(context: CommandContext) -> int:
    rows = saved_sets(context.catalog(nested=True))
    if context.options.json:
        context.out.json({"sets": [_record(row) for row in rows]})
    elif rows:
        context.out.table([_row(context, row) for row in rows], cut=False)
    else:
        context.out.message("No set is saved. To save what is on now: skill-studio set save NAME")
    return 0


def _row(context: CommandContext, row: Saved) -> list[Run]:
    mark: Run = ""
    if row.error:
        mark = ("unreadable", "bad")
    elif row.is_hidden:
        mark = ("hidden", "warn")
    elif row.is_in_use:
        mark = ("in use", "ok")
    return [row.path.stem, mark, row.summary, (context.world.pretty(row.path), "muted")]


def _record(row: Saved) -> dict[str, object]:
    return {
        "name": row.path.stem,
        "path": row.path,
        "in_use": row.is_in_use,
        "hidden": row.is_hidden,
        "plugins": row.contents.plugins if row.contents else {},
        "skills": row.contents.skills if row.contents else {},
        "budget_fraction": row.contents.budget_fraction if row.contents else None,
        "error": row.error or None,
    }
