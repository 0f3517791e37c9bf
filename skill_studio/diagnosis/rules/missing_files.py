"""Scripts and files that are not where the text says, or that cannot be run."""

import re
import sys
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.fix import Edit, Fix
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.causes import CauseInfo, Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.lint.other_agents import is_shared
from skill_studio.diagnosis.reliance.faults import Spelling, path_fault
from skill_studio.diagnosis.reliance.gathering import reliance_of
from skill_studio.diagnosis.reliance.lookup import look_up
from skill_studio.diagnosis.reliance.outcome import Lookup, Outcome
from skill_studio.diagnosis.reliance.pages import page_faults
from skill_studio.diagnosis.reliance.places import SkillPlaces
from skill_studio.diagnosis.reliance.reference import Carrier, Reference
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND, Deferred, Subject, TextPlace
from skill_studio.engine.catalog import Catalog

MISSING_FILE = LintRule(
    Cause.MISSING_FILE,
    Severity.WARNING,
    Stage.RUNS,
    when="A command, a hook, a link or a sentence relies on a file that is not there and that no "
    "step writes. The path of an older install counts, and so does a link on a supporting page.",
    effect="The model looks for it in vain, and carries on without it.",
    advice="Add the file, or correct the path.",
    fires=[Example("Read `references/api.md` first.")],
    passes=[Example("Read `references/api.md` first.", beside={"references/api.md": ""})],
)
NOT_EXECUTABLE = LintRule(
    Cause.NOT_EXECUTABLE,
    Severity.WARNING,
    Stage.RUNS,
    when="A command or a hook runs a script directly, and the file has no run bit, no `#!` "
    "line, or Windows line ends. It is not checked on Windows.",
    effect="The command fails with Permission denied.",
    advice="Run chmod +x on the file and commit that, or name its interpreter in the command.",
    fires=[Example("Run `./scripts/run.sh`.", beside={"scripts/run.sh": ""})],
    passes=[Example("Run `sh scripts/run.sh`.", beside={"scripts/run.sh": ""})],
)
RELATIVE_SCRIPT = LintRule(
    Cause.RELATIVE_SCRIPT,
    Severity.WARNING,
    Stage.RUNS,
    when="A path leads to a file only from the skill's folder or the plugin's, though commands "
    "start in the working folder. It is a hint where the model is to run the skill's own script.",
    effect="The command does not find the file.",
    advice="Start the path at the skill's folder.",
    fires=[Example("!`sh scripts/run.sh`", beside={"scripts/run.sh": ""})],
    passes=[Example("Read `references/api.md`.", beside={"references/api.md": ""})],
)
# Only `why` names it, since another machine may well have the program.
MISSING_PROGRAM = CauseInfo(
    Cause.MISSING_PROGRAM,
    Severity.WARNING,
    Stage.RUNS,
    when="A command needs a program that is not on this `PATH`. Only `why` reports it.",
    effect='The command fails with "command not found".',
    advice="Install the program, or start the agent from a shell that has it.",
)


class _Paths(NamedTuple):
    """The paths of one text, to be looked up."""

    references: tuple[tuple[Reference, TextPlace], ...]
    has_variables: bool
    is_saved: bool

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        places = SkillPlaces(catalog, skill)
        spelling = Spelling(places, self.has_variables)
        pages = []
        count = 0
        has_hinted = False
        for reference, place in self.references:
            lookup = look_up(places, reference)
            if lookup.outcome is Outcome.FOUND and lookup.file.endswith(".md"):
                pages.append(lookup.file)
            # One hint stands for all the scripts that are named from the skill's folder.
            is_habit = lookup.outcome is Outcome.ONLY_FROM_SKILL and not lookup.is_sure
            if lookup.outcome is Outcome.ABSENT_HERE or (is_habit and has_hinted):
                continue
            has_hinted = has_hinted or is_habit
            if count < MOST_OF_A_KIND and (found := path_fault(reference, lookup, spelling)):
                count += 1
                if self.is_saved and lookup.is_misnamed and lookup.is_sure:
                    found = _with_fix(found, spelling, reference, lookup, place)
                yield place.given_to(found, skill)
        if pages and self.is_saved:
            yield from page_faults(catalog, skill, spelling, pages)


def _with_fix(
    found: Finding, spelling: Spelling, reference: Reference, lookup: Lookup, place: TextPlace
) -> Finding:
    """The finding, with the fix that corrects the path for every agent that reads the file."""
    catalog, skill, folder = spelling.places.catalog, spelling.places.skill, spelling.places.folder
    better = spelling.path_to(lookup.file, reference.carrier)
    if "$" in better and is_shared(catalog, skill):
        # Others leave a variable as it is. The open format starts a path at the skill's folder.
        is_for_model = not reference.carrier.is_run_as_written
        is_inside = folder and lookup.file.startswith(f"{folder}/")
        if not (is_for_model and is_inside and lookup.outcome is Outcome.ELSEWHERE):
            return found
        better = lookup.file.removeprefix(f"{folder}/")
        found = found._replace(advice=f"Change the path to {better}, which suits every agent.")
    return found._replace(fix=_respelt(catalog, skill, reference, place, better))


def _respelt(
    catalog: Catalog, skill: Skill, reference: Reference, place: TextPlace, better: str
) -> Fix | None:
    """The fix that writes `better` wherever the body has the path as a whole word.

    There is none for a path that was pieced together, or for a new one that would need quotes.
    """
    data = catalog.reader.read(skill.path) if skill.path else None
    if skill.path is None or not isinstance(data, bytes) or reference.carrier is Carrier.HOOK:
        return None
    if not re.fullmatch(r"[\w${}./-]+", better):
        return None
    # A link starts from the skill's folder and a command does not, so each has its own spelling.
    lead = rb"(?<=\]\()" if reference.carrier is Carrier.LINK else rb"(?<![\w./~}\[-])(?<!\]\()"
    path = re.escape(reference.path.removeprefix("./").encode("utf-8", "replace"))
    written = re.compile(lead + rb"(?:\./)?" + path + rb"(?![\w/-]|\.\w)")
    head = data.decode("utf-8", "replace").count("\n", 0, skill.header.frontmatter.body_start)
    edits = {}
    for match in islice(written.finditer(data), MOST_OF_A_KIND):
        line = data.count(b"\n", 0, match.start()) + 1
        if line > head:
            edits[Edit(skill.path, match.start(), match[0], better.encode())] = line
    return Fix(tuple(edits)) if place.line in edits.values() else None


def paths_of(subject: Subject) -> Iterator[Deferred]:
    if subject.is_served or subject.skill.path is None:
        return
    references = reliance_of(subject).references
    if references:
        placed = tuple((_bare(each), subject.place((each.start, each.end))) for each in references)
        yield _Paths(placed, conventions().project_dir in subject.variables, subject.is_saved)


def _bare(reference: Reference) -> Reference:
    """The reference with no more than a lookup needs, since those of every skill are kept."""
    return reference._replace(path=sys.intern(reference.path), start=0, end=0)


PATHS = check(FilePart.TEXT, order=200)(paths_of)
