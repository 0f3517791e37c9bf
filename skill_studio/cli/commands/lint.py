import os
from argparse import ArgumentParser
from pathlib import Path

from skill_studio.agents.registry import rule_set
from skill_studio.cli.context import CommandContext
from skill_studio.cli.finding_formats import annotations, finding_record, sarif
from skill_studio.cli.findings import print_places, print_report, summary
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import SKILL_FILE, Kind, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.lint.checker import Linter
from skill_studio.diagnosis.lint.ignoring import Exclusion, project_ignores, unknown_code
from skill_studio.diagnosis.rules.manifests import manifests_of
from skill_studio.diagnosis.set_aside import downgrade_archived
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.authored import is_skill_file, top_of
from skill_studio.sources.folders import list_folder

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
    catalog, findings = _checked(context)
    if options.json:
        context.out.json(
            {
                "findings": [finding_record(catalog, found) for found in findings],
                "skills": _count(context, catalog),
            }
        )
    elif options.format == "sarif":
        context.out.json(sarif(catalog, findings))
    elif options.format == "github":
        for line in annotations(catalog, findings):
            context.out.line(line)
        context.out.message(summary(findings, _count(context, catalog)))
    else:
        print_report(context.out, catalog, findings, is_whole=options.all)
        context.out.line(summary(findings, _count(context, catalog)))
    return _exit_code(findings, is_strict=options.strict)


def _checked(context: CommandContext) -> tuple[Catalog, list[Finding]]:
    options = context.options
    ignored = {code.strip() for code in ",".join(options.ignore).split(",")} - {""}
    if unknown := ignored - CAUSES.keys():
        raise UsageError(f"--ignore has {unknown_code(min(unknown))}.")
    manifests: list[Path] = []
    paths: list[Path] = []
    if options.paths:
        from skill_studio.engine.uninstalled import catalog_of

        paths = [_named(context.world.path(path)) for path in options.paths]
        catalog = catalog_of(context.world, rule_set(options.agent), paths)
        manifests = manifests_of(catalog, paths)
        if not (catalog.skills or catalog.survey.problems or manifests):
            raise UsageError(" ".join(map(_no_skill, options.paths, paths)))
    else:
        catalog = context.catalog(nested=True)
    exclusion = _exclusion(context)
    findings = []
    for found in Linter(portable=options.portable).lint(catalog, manifests):
        skill = catalog.by_id.get(found.skill_id)
        is_excluded = exclusion.covers(found.path) or (skill and exclusion.covers(skill.path))
        if found.code not in ignored and not is_excluded:
            findings.append(found)
    return catalog, downgrade_archived(catalog, paths, findings)


def _named(path: Path) -> Path:
    """A manifest stands for its whole plugin or marketplace."""
    return path if is_skill_file(path.name) else top_of(path)


def _exclusion(context: CommandContext) -> Exclusion:
    return Exclusion(context.world.cwd, tuple(context.options.exclude))


def _no_skill(typed: str, path: Path) -> str:
    return f"There is no skill in {typed}: {_why_empty(path)}."


def _why_empty(path: Path) -> str:
    if not os.path.isdir(path):
        return f"it is not Markdown, and no folder above it has a {SKILL_FILE}"
    names = sorted(entry.name for entry in list_folder(path))
    if not names:
        return "the folder is empty"
    for name in names:
        if name.lower().startswith("skill") and ".md" in name.lower():
            return f"it has {name}, and the file must be named {SKILL_FILE}"
    return f"no folder in it has a {SKILL_FILE}"


def _fix(context: CommandContext) -> int:
    from skill_studio.changes.fixes import plan_fixes
    from skill_studio.cli.confirmation import carry_out, recover_first

    recover_first(context)
    catalog, findings = _checked(context)
    fixing = plan_fixes(catalog, findings, unsafe=context.options.unsafe)
    mended = {id(found) for found in fixing.fixed}
    left = [found for found in findings if id(found) not in mended]
    if not context.options.json:
        print_places(context.out, catalog, fixing.fixed)
    extra = {
        "fixes": [finding_record(catalog, found) for found in fixing.fixed],
        "findings": [finding_record(catalog, found) for found in left],
    }
    if carry_out(context, fixing.plan, extra):
        return 1
    if fixing.fixed and not context.options.dry_run:
        # Mended frontmatter is read for the first time, and may have faults of its own.
        catalog, findings = _checked(context)
    context.out.message(summary(findings, _count(context, catalog)))
    return _exit_code(findings, is_strict=context.options.strict)


def _count(context: CommandContext, catalog: Catalog) -> int:
    exclusions = (_exclusion(context), project_ignores(catalog).exclusion)
    count = 0
    for skill in catalog.skills:
        is_excluded = any(exclusion.covers(skill.path) for exclusion in exclusions)
        if skill.tier is not Tier.BUNDLED and skill.kind is not Kind.SERVER and not is_excluded:
            count += 1
    return count


def _exit_code(findings: list[Finding], *, is_strict: bool) -> int:
    failing = {Severity.ERROR, Severity.WARNING} if is_strict else {Severity.ERROR}
    return int(any(found.severity in failing for found in findings))
