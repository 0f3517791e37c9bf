"""What `move`, `copy` and `link` share, and what `enable` and `disable` do."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import partial

from skill_studio.changes.plan import Plan
from skill_studio.changes.skills.pick import pick_to_bring
from skill_studio.changes.switches.levels import PluginSkillError, has_own_switch, switch_plan
from skill_studio.changes.switches.plugins import plugin_plan, plugins_named, plugins_of
from skill_studio.changes.targets import OWN_TIERS, home_of
from skill_studio.cli.confirmation import add_change_flags, can_ask, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import expanded, skills_named
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import OFF, ON


def add_names(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help="a skill's name, a glob such as 'docs-*', or a path to pick one copy",
    )


def add_tier(parser: ArgumentParser, flag: str, purpose: str) -> None:
    choices = [tier.value for tier in OWN_TIERS]
    parser.add_argument(
        flag, dest="tier", choices=choices, default=choices[0], help=f"{purpose} (default: project)"
    )


def configure_bringing(parser: ArgumentParser) -> None:
    add_names(parser)
    add_tier(parser, "--to", "the tier")
    add_change_flags(parser)


def run_transfer(
    context: CommandContext, make_plan: Callable[[Catalog, Sequence[Skill], Tier], Plan]
) -> int:
    recover_first(context)
    tier = Tier(context.options.tier)
    catalog = context.catalog_with(*context.options.names)
    home = home_of(catalog, tier)

    def is_elsewhere(skill: Skill) -> bool:
        return skill.path is not None and skill.root.path != home

    names = expanded(context, catalog, context.options.names, is_elsewhere)
    skills = [pick_to_bring(catalog, name, tier) for name in names]
    return carry_out(context, make_plan(catalog, skills, tier))


def configure_switching(parser: ArgumentParser, level: str) -> None:
    add_names(parser)
    levels = "on, name-only, user-invocable-only or off, where the agent has them"
    parser.add_argument("--level", default=level, help=f"{levels} (default: {level})")
    add_tier(parser, "--scope", "whose settings to change")
    parser.add_argument(
        "--plugin",
        action="store_true",
        help="switch plugins: NAME, NAME@MARKETPLACE, or the name of one of their skills",
    )
    add_change_flags(parser)


def switch(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    scope = Tier(options.tier)
    has_plugin_level = options.level in (ON, OFF)
    if options.plugin:
        if not has_plugin_level:
            raise UsageError("A plugin is either on or off, so --plugin takes no other --level.")
        catalog = context.catalog()
        plugins = plugins_named(catalog, options.names)
        return carry_out(context, plugin_plan(catalog, plugins, options.level == ON, scope))

    catalog = context.catalog_with(*options.names)
    _refuse_plugin_names(catalog, options.names)
    skills = skills_named(context, catalog, options.names, partial(has_own_switch, catalog))
    try:
        return carry_out(context, switch_plan(catalog, skills, options.level, scope))
    except PluginSkillError as error:
        are_all_inside = all(skill.root.plugin_id for skill in skills)
        if not (can_ask(context) and has_plugin_level and are_all_inside):
            raise StudioError(f"{error} To do that, add --plugin.") from None
        context.out.message(str(error))
    plugins = plugins_of(catalog, skills)
    return carry_out(context, plugin_plan(catalog, plugins, options.level == ON, scope))


def _refuse_plugin_names(catalog: Catalog, names: Sequence[str]) -> None:
    for plugin in catalog.survey.plugins:
        for name in (plugin.id, plugin.name):
            if name in names and not catalog.named(name):
                raise StudioError(f"{name} is a plugin. To switch it, add --plugin.")
