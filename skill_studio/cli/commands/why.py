from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.live_flags import add_live_flags, is_live
from skill_studio.core.errors import UsageError
from skill_studio.present.lines import BLANK, Line
from skill_studio.present.why import subject_lines, why_lines, why_record
from skill_studio.services.why import WhyAnswer, WhyQuestion, ask_why

EXAMPLES = """\
skill-studio why deploy
skill-studio why ts-checker --file src/cart.ts
skill-studio why release-notes --prompt 'write the changelog for 2.0'
skill-studio why release-notes --prompt 'write the changelog for 2.0' --live
skill-studio why deploy --conversation last"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a skill's name, folder or path")
    parser.add_argument(
        "--file", default="", metavar="PATH", help="would touching this file wake it?"
    )
    parser.add_argument("--prompt", default="", metavar="TEXT", help="would this prompt reach it?")
    parser.add_argument(
        "--conversation",
        metavar="ID",
        help='answer from the log of a past conversation: the start of its id, or "last"',
    )
    add_live_flags(parser)


def run(context: CommandContext) -> int:
    options = context.options
    asks_model = is_live(options)
    if asks_model and not options.prompt.strip():
        raise UsageError("--live needs a --prompt to put to the model.")
    if options.conversation is not None and (options.file or options.prompt):
        raise UsageError("--conversation tells what happened, so it takes no --file or --prompt.")
    question = WhyQuestion(
        context.catalog(), options.name, options.file, options.prompt, options.conversation
    )
    answer = ask_why(question)
    why = answer.explanation
    if not (asks_model and why.skill):
        context.show(lambda: _lines(answer), lambda: why_record(answer))
        return int(why.is_blocked)
    from skill_studio.cli.live import ask_about

    lines, keys, has_fired = ask_about(context, answer.catalog, why.skill, options.prompt.strip())
    context.show(lambda: [*_lines(answer), BLANK, *lines], lambda: why_record(answer) | keys)
    return int(why.is_blocked or not has_fired)


def _lines(answer: WhyAnswer) -> list[Line]:
    """The page, without the padding after a link of the chain that has no text."""
    lines = [*subject_lines(answer), *why_lines(answer)]
    return [each._replace(text=each.text.rstrip(" ")) for each in lines]
