"""What `enable` and `disable` share."""

from argparse import ArgumentParser
from collections.abc import Sequence
from functools import partial

from skill_studio.cli.confirmation import add_change_flags, can_ask, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import add_names, add_tier, skills_named
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.levels import has_own_switch
from skill_studio.engine.ruleset import OFF, ON
from skill_studio.services.switch import (
    PluginSkillError,
    plugin_plan,
    plugins_named,
    plugins_of,
    switch_plan,
)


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
