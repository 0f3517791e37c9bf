"""A new skill, from a template."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.plan import Create, Plan
from skill_studio.changes.skills.names import check_name
from skill_studio.changes.targets import home_of
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import SKILL_FILE, Tier
from skill_studio.core.yaml_text import yaml_text
from skill_studio.diagnosis.rules.portable import LONGEST
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.authored import holdings_of
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World


class Template(NamedTuple):
    summary: str
    description: str
    """Stands in until the author writes one. `{name}` is the skill's name, in words."""
    fields: str
    body: str


TEMPLATES = {
    "plain": Template(
        "Instructions, with when to use them and when not",
        "Guides {name} work step by step. Use when the user asks for help with {name}.",
        "",
        """\
## When to use

- Name the requests that this skill is for.

## When not to use

- Name the similar requests that it should leave alone.

## Instructions

1. Say what to do first.
2. Say how to check the result.
""",
    ),
    "command": Template(
        "A command with named arguments",
        "Runs the {name} routine on a target. Use when the user asks to run {name} on something.",
        'argument-hint: "[target] [goal]"\narguments: [target, goal]\n',
        """\
Work on $target, with this goal: $goal

1. If no target is given, ask for one.
2. Say what to do with it.
3. Report what changed.
""",
    ),
    "conditional": Template(
        "Waits until a file matching its paths is touched",
        "Applies the {name} conventions to source files. "
        "Use when reading or editing files under src.",
        'paths:\n  - "src/**"\n',
        """\
Follow these conventions in the files that you are working on.

- State each rule, and the reason for it.
- Show one short example of code that follows it.
""",
    ),
    "fork": Template(
        "Read-only research in a sub-agent",
        "Researches {name} questions without changing any file. "
        "Use when the user asks to investigate {name}.",
        'argument-hint: "[question]"\ncontext: fork\nagent: Explore\n'
        "allowed-tools: Read Grep Glob\n",
        """\
Answer this question by reading the project, and change nothing: $ARGUMENTS

1. Find the files that matter, and read them.
2. Report the answer first, then the evidence, with paths and line numbers.
""",
    ),
}
DEFAULT_TEMPLATE = "plain"


def opened_home(world: World) -> Path | None:
    """Where a new skill goes in the first path that was opened."""
    if not world.skills_dirs:
        return None
    return holdings_of(world.skills_dirs[0], Reader()).home


def new_plan(
    catalog: Catalog,
    name: str,
    tier: Tier = Tier.PROJECT,
    description: str = "",
    template: str = DEFAULT_TEMPLATE,
    home: Path | None = None,
) -> Plan:
    """Its one operation is the `Create` of the skill's folder, in `home` or else in the tier."""
    error, warnings = check_name(catalog, name, tier, home)
    if error:
        raise StudioError(error)
    home = home or home_of(catalog, tier)
    create = Create(
        home / name,
        {SKILL_FILE: skill_text(name, description, template).encode()},
    )
    notes = []
    if not description.strip():
        notes.append("Write its description next: the model chooses a skill by that alone.")
    fields = TEMPLATES[template].fields.splitlines()
    keys = [line.partition(":")[0] for line in fields if line[0] != " "]
    if ignored := [key for key in keys if key not in catalog.rules.about.fields]:
        warnings = (
            *warnings,
            f"{catalog.rules.title} ignores this template's {', '.join(ignored)}.",
        )
    return Plan(f"Create {name}", (create,), tuple(notes), warnings)


def skill_text(name: str, description: str = "", template: str = DEFAULT_TEMPLATE) -> str:
    if template not in TEMPLATES:
        raise UsageError(f'There is no template "{template}". Choose from {", ".join(TEMPLATES)}.')
    chosen = TEMPLATES[template]
    words = name.replace("-", " ").replace("_", " ")
    description = " ".join(description.split()) or chosen.description.format(name=words)
    longest = LONGEST["description"]
    if len(description) > longest:
        raise StudioError(
            f"The description has {len(description):,} characters; agents take {longest:,}."
        )
    fields = f"name: {yaml_text(name)}\ndescription: {yaml_text(description)}\n{chosen.fields}"
    return f"---\n{fields}---\n\n# {words[:1].upper()}{words[1:]}\n\n{chosen.body}"
