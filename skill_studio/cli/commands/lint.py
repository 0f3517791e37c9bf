from argparse import ArgumentParser

from skill_studio.agents.registry import rule_set
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import UsageError
from skill_studio.present.findings import annotations, place_lines, sarif
from skill_studio.present.lint import closing_lines, fixes_record, lint_lines, lint_record
from skill_studio.services import lint

EXAMPLES = """\
skill-studio lint                          the installed skills
skill-studio lint . --strict               a repository of skills, in CI
skill-studio lint skills/ --portable --ignore long-body
skill-studio lint . --format github --exclude drafts/
skill-studio lint --fix --dry-run"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a skill, or a folder or repository of skills, judged on its own",
    )
    add(
        "--format",
        choices=("terminal", "json", "github", "sarif"),
        help="how to print the findings",
    )
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="CODE",
        help="leave out these codes, joined by commas",
    )
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out the files that match this gitignore pattern",
    )
    add("--strict", action="store_true", help="fail on warnings too")
    add("--portable", action="store_true", help="make every breach of the open format an error")
    add("--all", action="store_true", help="print every warning and hint in full")
    add(
        "--fix",
        action="store_true",
        help="apply the fixes that change nothing that the agent sends",
    )
    add("--unsafe", action="store_true", help="with --fix, also those that could change meaning")
    add("--dry-run", action="store_true", help="with --fix, show the change, and make none")
    add("--yes", "-y", action="store_true", help="with --fix, make the change without asking")


def run(context: CommandContext) -> int:
    options = context.options
    if not options.fix and (options.unsafe or options.dry_run or options.yes):
        raise UsageError("--unsafe, --dry-run and --yes go with --fix.")
    if options.format in ("github", "sarif") and (options.json or options.fix):
        other = "--fix" if options.fix else "--json"
        raise UsageError(f"--format {options.format} cannot go with {other}.")
    options.json = options.json or options.format == "json"
    if options.fix:
        return _fix(context)
    report = _checked(context)
    if options.format == "sarif":
        context.out.json(sarif(report.catalog, report.findings))
    elif options.format == "github":
        for text in annotations(report.catalog, report.findings):
            context.out.line(text)
        _close(context, report)
    else:
        context.show(lambda: lint_lines(report, is_whole=options.all), lambda: lint_record(report))
    return int(report.fails(is_strict=options.strict))


def _checked(context: CommandContext) -> lint.LintReport:
    options = context.options
    codes = {code.strip() for code in ",".join(options.ignore).split(",")} - {""}
    ignored = lint.known_codes(codes, "--ignore")
    chosen = lint.LintOptions(ignored, tuple(options.exclude), options.portable)
    if options.paths:
        return lint.check_paths(context.world, rule_set(options.agent), options.paths, chosen)
    return lint.check_installed(context.catalog(nested=True), chosen)


def _fix(context: CommandContext) -> int:
    from skill_studio.cli.confirmation import carry_out, recover_first

    options = context.options
    recover_first(context)
    report = _checked(context)
    proposal = lint.prepare_fixes(report, unsafe=options.unsafe)
    if not options.json:
        context.out.lines(place_lines(report.catalog, proposal.fixed))
    if carry_out(context, proposal.plan, fixes_record(report, proposal)):
        return 1
    if proposal.fixed and not options.dry_run:
        # Mended frontmatter is read for the first time, and may have faults of its own.
        report = _checked(context)
    _close(context, report)
    return int(report.fails(is_strict=options.strict))


def _close(context: CommandContext, report: lint.LintReport) -> None:
    """Print the counts as messages, where the output proper is for a program or is a change."""
    for each in closing_lines(report):
        context.out.message(each.text)
