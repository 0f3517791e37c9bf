import os
from argparse import ArgumentParser
from pathlib import Path

from skill_studio.agents.registry import rule_set
from skill_studio.cli.call import Call
from skill_studio.cli.finding_formats import annotations, finding_record, sarif
from skill_studio.cli.findings import print_places, print_report, summary
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import SKILL_FILE, Kind, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.ignoring import Exclusion, project_ignores, unknown_code
from skill_studio.diagnosis.lint import Linter
from skill_studio.diagnosis.manifests import manifests_of
from skill_studio.diagnosis.set_aside import softened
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


def run(call: Call) -> int:
    options = call.options
    if not options.fix and (options.unsafe or options.dry_run or options.yes):
        raise UsageError("--unsafe, --dry-run and --yes go with --fix.")
    if options.format in ("github", "sarif") and (options.json or options.fix):
        other = "--fix" if options.fix else "--json"
        raise UsageError(f"--format {options.format} cannot go with {other}.")
    options.json = options.json or options.format == "json"
    if options.fix:
        return _fix(call)
    catalog, findings = _checked(call)
    if options.json:
        call.out.json(
            {
                "findings": [finding_record(catalog, found) for found in findings],
                "skills": _count(call, catalog),
            }
        )
    elif options.format == "sarif":
        call.out.json(sarif(catalog, findings))
    elif options.format == "github":
        for line in annotations(catalog, findings):
            call.out.line(line)
        call.out.message(summary(findings, _count(call, catalog)))
    else:
        print_report(call.out, catalog, findings, is_whole=options.all)
        call.out.line(summary(findings, _count(call, catalog)))
    return _exit_code(findings, is_strict=options.strict)


def _checked(call: Call) -> tuple[Catalog, list[Finding]]:
    options = call.options
    ignored = {code.strip() for code in ",".join(options.ignore).split(",")} - {""}
    if unknown := ignored - CAUSES.keys():
        raise UsageError(f"--ignore has {unknown_code(min(unknown))}.")
    manifests: list[Path] = []
    paths: list[Path] = []
    if options.paths:
        from skill_studio.engine.uninstalled import catalog_of

        paths = [_named(call.world.path(path)) for path in options.paths]
        catalog = catalog_of(call.world, rule_set(options.agent), paths)
        manifests = manifests_of(catalog, paths)
        if not (catalog.skills or catalog.survey.problems or manifests):
            raise UsageError(" ".join(map(_no_skill, options.paths, paths)))
    else:
        catalog = call.catalog(nested=True)
    exclusion = _exclusion(call)
    findings = []
    for found in Linter(portable=options.portable).lint(catalog, manifests):
        skill = catalog.by_id.get(found.skill_id)
        is_excluded = exclusion.covers(found.path) or (skill and exclusion.covers(skill.path))
        if found.code not in ignored and not is_excluded:
            findings.append(found)
    return catalog, softened(catalog, paths, findings)


def _named(path: Path) -> Path:
    """A manifest stands for its whole plugin or marketplace."""
    return path if is_skill_file(path.name) else top_of(path)


def _exclusion(call: Call) -> Exclusion:
    return Exclusion(call.world.cwd, tuple(call.options.exclude))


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


def _fix(call: Call) -> int:
    from skill_studio.changes.fixes import plan_fixes
    from skill_studio.cli.confirmation import carry_out, recover_first

    recover_first(call)
    catalog, findings = _checked(call)
    fixing = plan_fixes(catalog, findings, unsafe=call.options.unsafe)
    mended = {id(found) for found in fixing.fixed}
    left = [found for found in findings if id(found) not in mended]
    if not call.options.json:
        print_places(call.out, catalog, fixing.fixed)
    extra = {
        "fixes": [finding_record(catalog, found) for found in fixing.fixed],
        "findings": [finding_record(catalog, found) for found in left],
    }
    if carry_out(call, fixing.plan, extra):
        return 1
    if fixing.fixed and not call.options.dry_run:
        # Mended frontmatter is read for the first time, and may have faults of its own.
        catalog, findings = _checked(call)
    call.out.message(summary(findings, _count(call, catalog)))
    return _exit_code(findings, is_strict=call.options.strict)


def _count(call: Call, catalog: Catalog) -> int:
    exclusions = (_exclusion(call), project_ignores(catalog).exclusion)
    count = 0
    for skill in catalog.skills:
        is_excluded = any(exclusion.covers(skill.path) for exclusion in exclusions)
        if skill.tier is not Tier.BUNDLED and skill.kind is not Kind.SERVER and not is_excluded:
            count += 1
    return count


def _exit_code(findings: list[Finding], *, is_strict: bool) -> int:
    failing = {Severity.ERROR, Severity.WARNING} if is_strict else {Severity.ERROR}
    return int(any(found.severity in failing for found in findings))
