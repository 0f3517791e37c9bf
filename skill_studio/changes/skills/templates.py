"""The templates that a new skill starts from."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.patterns import split_at_commas
from skill_studio.core.phrases import brief
from skill_studio.core.substitution import WHOLE
from skill_studio.core.yaml_text import quoted_text, yaml_text
from skill_studio.diagnosis.rules.portable import LONGEST


class Template(NamedTuple):
    summary: str
    description: str
    """Stands in until the author writes one. `{name}` is the skill's name, in words."""
    body: str
    fields: Mapping[str, str] = {}
    """Each with its value as YAML."""
    arguments: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


TEMPLATES = {
    "plain": Template(
        "Instructions, with when to use them and when not",
        "Guides {name} work step by step. Use when the user asks for help with {name}.",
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
        """\
1. If an argument is missing, ask for it.
2. Say what to do with the arguments.
3. Report what changed.
""",
        arguments=("target", "goal"),
    ),
    "conditional": Template(
        "Waits until a file matching its paths is touched",
        "Applies the {name} conventions. Use when reading or editing the files that they cover.",
        """\
Follow these conventions in the files that you are working on.

- State each rule, and the reason for it.
- Show one short example of code that follows it.
""",
        paths=("src/**",),
    ),
    "fork": Template(
        "Read-only research in a sub-agent",
        "Researches {name} questions without changing any file. "
        "Use when the user asks to investigate {name}.",
        """\
Answer this question by reading the project, and change nothing: $ARGUMENTS

1. Find the files that matter, and read them.
2. Report the answer first, then the evidence, with paths and line numbers.
""",
        {
            "argument-hint": '"[question]"',
            "context": "fork",
            "agent": "Explore",
            "allowed-tools": "Read Grep Glob",
        },
    ),
}
DEFAULT_TEMPLATE = "plain"


def template_with(name: str = DEFAULT_TEMPLATE, arguments: str = "", paths: str = "") -> Template:
    """A template with the arguments and the patterns that the user typed, in place of its own."""
    if name not in TEMPLATES:
        raise UsageError(f'There is no template "{name}". Choose from {", ".join(TEMPLATES)}.')
    template = TEMPLATES[name]
    names = tuple(dict.fromkeys(re.findall(r"[^\s,，、]+", arguments)))
    for each in names:
        if not re.fullmatch(r"[^\W\d][\w-]*", each) or each == WHOLE:
            raise UsageError(
                f'An argument cannot be named "{brief(each)}". Give a word, such as file.'
            )
    patterns = tuple(split_at_commas(paths))
    return template._replace(
        arguments=names or template.arguments, paths=patterns or template.paths
    )


def template_fields(template: Template) -> dict[str, str]:
    """The fields besides the name and the description, each with its value as YAML."""
    fields = dict(template.fields)
    if template.arguments:
        fields["argument-hint"] = yaml_text(" ".join(f"[{each}]" for each in template.arguments))
        fields["arguments"] = f"[{', '.join(map(yaml_text, template.arguments))}]"
    if template.paths:
        fields["paths"] = f"[{', '.join(map(quoted_text, template.paths))}]"
    return fields


def skill_text(
    name: str, description: str, template: Template = TEMPLATES[DEFAULT_TEMPLATE]
) -> str:
    words = name.replace("-", " ").replace("_", " ")
    description = " ".join(description.split()) or template.description.format(name=words)
    longest = LONGEST["description"]
    if len(description) > longest:
        raise StudioError(
            f"The description has {len(description):,} characters; agents take {longest:,}."
        )
    fields = {"name": yaml_text(name), "description": yaml_text(description)}
    fields |= template_fields(template)
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    body = template.body
    if template.arguments:
        given = "".join(f"- {each}: ${each}\n" for each in template.arguments)
        body = f"You were given:\n\n{given}\n{body}"
    return f"---\n{header}---\n\n# {words[:1].upper()}{words[1:]}\n\n{body}"
