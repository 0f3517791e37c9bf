"""Starting a skill from a template, in a tier or in the folder that was opened."""

import os
from pathlib import Path

from skill_studio.changes.plan import Create, Plan
from skill_studio.changes.skills.names import NameCheck, check_usable, clashes
from skill_studio.changes.skills.templates import (
    DEFAULT_TEMPLATE,
    TEMPLATES,
    Template,
    skill_text,
    template_fields,
    template_with,
)
from skill_studio.changes.targets import home_of
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import SKILL_FILE, Tier
from skill_studio.diagnosis.rules.paths import pattern_fault
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.authored import read_source_folder, top_of
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World


def opened_home(world: World) -> Path | None:
    """Where a new skill goes in the first path that was opened."""
    if not world.skills_dirs:
        return None
    return read_source_folder(world.skills_dirs[0], Reader()).home


def shown_opened_home(world: World) -> Path | None:
    """`opened_home`, if a skill there would show: beside one opened alone, it would not."""
    home = opened_home(world)
    if home and home.is_relative_to(top_of(world.skills_dirs[0])):
        return home
    return None


def check_name(
    catalog: Catalog, name: str, tier: Tier = Tier.PROJECT, home: Path | None = None
) -> NameCheck:
    """What stands against the name, in `home` or else in the tier. Quick enough for every key."""
    try:
        home = home or home_of(catalog, tier)
    except StudioError as error:
        return NameCheck(str(error))
    check = check_usable(catalog, name, tier, home)
    if check.error:
        return check
    if os.path.lexists(home / name):
        return NameCheck(f"{catalog.world.pretty(home / name)} already exists.")
    return NameCheck(warnings=(*check.warnings, *clashes(catalog, name, tier)))


def chosen_template(name: str, arguments: str, paths: str, world: World) -> Template:
    """The template with what the user typed. A pattern that no file can match is refused."""
    template = template_with(name, arguments, paths)
    for pattern in template.paths:
        if fault := pattern_fault(pattern, world):
            raise UsageError(fault)
    return template


def new_plan(
    catalog: Catalog,
    name: str,
    tier: Tier = Tier.PROJECT,
    description: str = "",
    template: Template = TEMPLATES[DEFAULT_TEMPLATE],
    home: Path | None = None,
) -> Plan:
    """The plan that creates the skill's folder, in `home` or else in the tier."""
    error, warnings = check_name(catalog, name, tier, home)
    if error:
        raise StudioError(error)
    home = home or home_of(catalog, tier)
    create = Create(home / name, {SKILL_FILE: skill_text(name, description, template).encode()})
    notes = []
    if not description.strip():
        notes.append("Write its description next: the model chooses a skill by that alone.")
    keys = template_fields(template)
    if ignored := [key for key in keys if key not in catalog.rules.about.fields]:
        warnings += (f"{catalog.rules.title} ignores this template's {', '.join(ignored)}.",)
    return Plan(f"Create {name}", (create,), tuple(notes), warnings)
