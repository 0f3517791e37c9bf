from skill_studio.cli.command import Shown, argument, command
from skill_studio.cli.context import CommandContext
from skill_studio.cli.live import LIVE_FLAGS, is_live, run_live, side_by_side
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


@command("why", EXAMPLES, shows=Shown.CALLS)
@argument("name", "NAME", "a skill's name, folder or path")
@argument("--file", "PATH", "would touching this file wake it?", default="")
@argument("--prompt", "TEXT", "would this prompt reach it?", default="")
@argument(
    "--conversation",
    "ID",
    'answer from the log of a past conversation: the start of its id, or "last"',
)
@LIVE_FLAGS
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
    from skill_studio.present.live import verdict_lines, verdict_record

    prompt = options.prompt.strip()
    result = run_live(context, answer.catalog, [prompt] if why.skill.state.is_listed else [])
    verdict = result.verdict(why.skill, prompt)
    context.show(
        lambda: [*_lines(answer), BLANK, *verdict_lines(result, verdict, side_by_side)],
        lambda: why_record(answer) | verdict_record(result, verdict),
    )
    return int(why.is_blocked or not verdict.passes(should_trigger=True))


def _lines(answer: WhyAnswer) -> list[Line]:
    """The page, without the padding after a link of the chain that has no text."""
    lines = [*subject_lines(answer), *why_lines(answer)]
    return [each._replace(text=each.text.rstrip(" ")) for each in lines]
