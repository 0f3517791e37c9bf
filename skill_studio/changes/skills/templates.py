"""The templates that a new skill starts from."""

from typing import NamedTuple

from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.yaml_text import yaml_text
from skill_studio.diagnosis.rules.portable import LONGEST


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
