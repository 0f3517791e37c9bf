from argparse import ArgumentParser
from collections.abc import Iterator, Sequence

from skill_studio.changes.locking.arrivals import Arrival, arrivals, explained_sync_plan
from skill_studio.changes.locking.plugins import lacking_plugins, plugin_notes
from skill_studio.changes.locking.project import Project, open_project
from skill_studio.changes.locking.standings import Standing, Status, standings
from skill_studio.changes.locking.sync import Step, file_operations, find_steps
from skill_studio.changes.plan import Plan
from skill_studio.cli.call import Call
from skill_studio.cli.confirmation import (
    add_change_flags,
    agrees_to_overwrite,
    carry_out,
    recover_first,
    with_force_advice,
)
from skill_studio.cli.output import Styled
from skill_studio.cli.progress import progress
from skill_studio.cli.review_output import print_reviews, quote_records
from skill_studio.core.phrases import some
from skill_studio.core.text import plural
from skill_studio.diagnosis.review import Review
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import Origin
from skill_studio.sources.locks.file import LOCK_FILE
from skill_studio.sources.origins.candidates import Candidate, Fetched

EXAMPLES = """\
skill-studio sync
skill-studio sync --check
skill-studio sync --force --yes"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--check", action="store_true", help="change and fetch nothing; exit 1 on any difference")
    add("--force", action="store_true", help="overwrite your edits to locked skills")
    add_change_flags(parser)


def run(call: Call) -> int:
    options = call.options
    if options.check:
        return _check(call)
    recover_first(call)
    catalog = call.catalog()
    project = open_project(catalog)
    with progress() as watch:
        steps = find_steps(project, catalog.rules.parser, watch)
    arriving = arrivals(catalog, steps)
    if not options.json:
        _print_reviews(call, arriving)
    edited = [step for step in steps if step.loses_edits]
    overwrite = options.force or agrees_to_overwrite(call, _overwrites(project, edited))
    is_held_back = bool(edited) and not overwrite
    plan = explained_sync_plan(catalog, project, steps, overwrite=overwrite)
    if is_held_back:
        plan = with_force_advice(plan)
    reviews = {each.step.standing.folder: each.review for each in arriving}
    skills = [_record(step.standing, reviews.get(step.standing.folder)) for step in steps]
    extra = {"skills": skills, **_project_record(catalog, project)}
    replaces_files = any(each.step.standing.status is not Status.MISSING for each in arriving)
    code = carry_out(call, plan, extra, shows_diff=options.dry_run or replaces_files)
    return 1 if is_held_back else code


def _check(call: Call) -> int:
    catalog = call.catalog()
    project = open_project(catalog)
    found = standings(project)
    drifted = [each for each in found if each.has_drifted]
    unchecked = [each.name for each in found if each.status is Status.SKIPPED]
    if call.options.json:
        skills = [_record(each) for each in found]
        answer = {"drift": bool(drifted), "unchecked": unchecked, "skills": skills}
        call.out.json(answer | _project_record(catalog, project))
        return int(bool(drifted))
    rows = []
    for each in found:
        if each.status is not Status.CURRENT:
            rows.append((Styled(each.name, "bold"), each.meaning))
    call.out.table(rows, cut=False)
    count = plural(len(found) - len(unchecked), "skill")
    if drifted:
        call.out.line(f"The project does not match {LOCK_FILE}. Run: skill-studio sync")
    elif unchecked:
        call.out.line(f"{count} checked, with no difference from {LOCK_FILE}.")
    else:
        call.out.line(f"The project matches {LOCK_FILE}: {count} checked.")
    if unchecked:
        call.out.line(f"Not checked, so possibly missing or different: {some(unchecked)}.")
    for note in plugin_notes(catalog):
        call.out.line(note)
    return int(bool(drifted))


def _print_reviews(call: Call, arriving: Sequence[Arrival]) -> None:
    by_source: dict[Origin, dict[Candidate, Review]] = {}
    for each in arriving:
        by_source.setdefault(each.origin._replace(path=""), {})[each.candidate] = each.review
    for origin, reviews in by_source.items():
        print_reviews(call, Fetched(origin, tuple(reviews)), reviews)


def _overwrites(project: Project, edited: Sequence[Step]) -> Iterator[Plan]:
    for step in edited:
        title = f"{step.standing.name} may hold your edits. Overwriting would do this:"
        yield Plan(title, tuple(file_operations(project, step)))


def _project_record(catalog: Catalog, project: Project) -> dict[str, object]:
    plugins = [plugin._asdict() for plugin in lacking_plugins(catalog)]
    return {"lock_file": project.lock.path, "missing_plugins": plugins}


def _record(standing: Standing, reviewed: Review | None = None) -> dict[str, object]:
    return {
        "name": standing.name,
        "status": standing.status,
        "path": standing.folder,
        "commit": standing.row.commit if standing.row else "",
        "links": [link.path for _, link in standing.links],
        "review": quote_records(reviewed),
    }
