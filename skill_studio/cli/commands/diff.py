from argparse import ArgumentParser
from dataclasses import replace

from skill_studio.agents.registry import rule_set
from skill_studio.cli import diff_formats
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import UsageError
from skill_studio.diagnosis.diff.regressions import compare
from skill_studio.engine.past import nested_walk, past_of
from skill_studio.sources.commit import difference_from

EXAMPLES = """\
skill-studio diff
skill-studio diff origin/main --check
skill-studio diff HEAD~1 --agent codex --format markdown"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ref", nargs="?", default="HEAD", metavar="REF", help="a commit (default: HEAD)")
    add(
        "--check",
        action="store_true",
        help="exit 1 if a skill that the change did not touch stops reaching the model whole",
    )
    add(
        "--format",
        choices=("text", "markdown"),
        default="text",
        help="markdown is a pull-request comment",
    )


def run(context: CommandContext) -> int:
    options = context.options
    if options.json and options.format != "text":
        raise UsageError("Give --json or --format, not both.")
    difference = difference_from(context.world, options.ref)
    walk = nested_walk(context.world, rule_set(options.agent), difference)
    now = replace(context, extras=replace(context.extras, walk=walk)).catalog()
    context.warn_of_problems(now)
    with past_of(now, difference) as past:
        comparison = compare(past, now)
    for note in comparison.notes:
        context.out.message(f"warning: {note}")

    if options.json:
        context.out.json(diff_formats.record(comparison))
    elif options.format == "markdown":
        for line in diff_formats.markdown(comparison, now.rules.title, options.ref):
            context.out.line(line)
    else:
        title = f"{now.rules.title}, now against {options.ref} ({comparison.commit[:10]})"
        diff_formats.print_text(context.out, comparison, title)
    return 1 if options.check and comparison.regressions else 0
