"""Files that a body, or a page that it leads to, points to and that are not there."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.markdown import Markdown
from skill_studio.core.skill import SKILL_FILE, Skill, Tier
from skill_studio.diagnosis.causes import Stage, finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.lint.ignoring import silenced_lines
from skill_studio.diagnosis.rules.named_files import (
    FILE_PATH,
    USUAL_FOLDERS,
    NamedFile,
    is_expected,
    is_generated,
    is_relied_on,
    linked_files,
    named_files,
)
from skill_studio.diagnosis.rules.rule import (
    Example,
    FilePart,
    LintRule,
    check,
    lazy_pattern,
    per_catalog,
)
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND, Deferred, Subject
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import list_folder
from skill_studio.sources.reader import Unreadable

MISSING_FILE = LintRule(
    Cause.MISSING_FILE,
    Severity.WARNING,
    Stage.CALLABLE,
    when="The body, or a supporting page that it leads to, links to a file that is not there and "
    "that no step writes. A path from the plugin's root counts, and so does one to where "
    "another copy of the skill would be installed.",
    effect="The model looks for it in vain, and carries on without it.",
    advice="Add the file, or correct the path.",
    fires=[Example("Read `references/api.md` first.")],
    passes=[Example("Read `references/api.md` first.", beside={"references/api.md": ""})],
)

_NAMES = conventions()
# Those at the top of a plugin are left out, since any project may have them.
_PLUGIN_FILES = [PurePosixPath(path).name for path in _NAMES.plugin_files if "/" in path]
_FROM_PLUGIN = lazy_pattern(rf"\$\{{{_NAMES.plugin_root}\}}\"?/{FILE_PATH}")
_IN_SKILLS = lazy_pattern(rf"/skills/(?P<skill>[\w.-]{{1,100}})/{FILE_PATH}")
_AGENTS_FOLDER = lazy_pattern(
    r"(?:^|[\s`\"'(=])"
    r"(?P<start>(?P<home>~/|\$HOME\"?/|\$\{HOME\}\"?/)?(?:\./)?(?P<agent>\.[\w-]+))\Z"
)
_HYPHENATED = lazy_pattern(r"\b[a-z0-9]++(?:-[a-z0-9]++)+")
_MOST_NEIGHBOURS = 100
_MOST_PAGES = 200
_BROKEN_IN_A_COPY = 4
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
# These pages are there to be copied, or were: their links start from somewhere else.
_FOR_COPYING = ("template", "example", "sample", "asset", "readme", "模板", "示例")


class _Reference(NamedTuple):
    """A file that the body points to, by its path from the skill's folder."""

    target: str
    finding: Finding
    needs_folder: str
    """It may be the project's file instead, unless the skill has this folder."""
    names: tuple[str, ...]
    """The words of its line that could name another skill."""
    is_link: bool

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        folder = skill.folder
        if folder is None or _is_in_any(self.target, folder, *_other_folders(catalog, skill)):
            return
        if self.needs_folder and not os.path.isdir(folder / self.needs_folder):
            return
        # The model may well find the file in a skill that is named, or of the same plugin.
        named = filter(None, map(by_folder_name(catalog).get, self.names))
        holders = [each.folder for each in named if each.folder]
        if skill.root.plugin_dir:
            holders += map(Path, list_folder(folder.parent)[:_MOST_NEIGHBOURS])
        for holder in holders:
            if os.path.exists(holder / self.target) and os.path.exists(holder / SKILL_FILE):
                advice = f"If it means the file of the skill {holder.name}, write the path to that."
                yield self.finding._replace(severity=Severity.HINT, advice=advice)
                return
        if self.is_link:
            yield _judged_link(self.finding, skill, folder, self.target)
        else:
            yield self.finding


@per_catalog
def by_folder_name(catalog: Catalog) -> dict[str, Skill]:
    """The skills that have a folder, by its name."""
    return {folder.name: skill for skill in catalog.skills if (folder := skill.folder)}


def _other_folders(catalog: Catalog, skill: Skill) -> list[Path]:
    """Where else the model would look for a file."""
    return [folder for folder in (catalog.world.cwd, skill.root.plugin_dir) if folder]


def _is_in_any(target: str, *folders: Path) -> bool:
    return any(os.path.exists(f"{folder}/{target}") for folder in folders)


@check(FilePart.TEXT, order=200)
def references(subject: Subject) -> Iterator[Deferred]:
    """Each file that the body points to, once, and then the links of those that are pages."""
    if subject.folder is None or subject.is_served:
        return
    first: dict[str, _Reference] = {}
    for each in named_files(subject, first):
        if each.target not in first:
            first[each.target] = _reference(subject, each)
        if len(first) == MOST_OF_A_KIND:
            break
    expected = [each for each in first.values() if not is_generated(subject.text, each.target)]
    yield from expected
    pages = tuple(each.target for each in expected if each.target.endswith(".md"))
    if pages and subject.is_saved:
        yield _Pages(pages)


def _reference(subject: Subject, named: NamedFile) -> _Reference:
    target = named.target
    start, end = named.where
    message = f"It points to {target}, which is not there."
    finding = subject.finding(MISSING_FILE, message, named.where)
    if named.is_bare and not is_relied_on(subject, named):
        message = f"It names {target}, which the skill lacks, though it may mean another's file."
        finding = finding._replace(severity=Severity.HINT, message=message)
    line = subject.markdown.before(start) + " " + subject.markdown.after(end)
    names = tuple(_HYPHENATED.findall(line))
    return _Reference(target, finding, named.needs_folder, names, named.is_link)


class _WholePath(NamedTuple):
    """A path that starts at the plugin's folder, or at an agent's."""

    finding: Finding
    path: str
    meant: str = ""
    """The skill's own file. If there is one to name, the finding holds only while it exists."""

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        if not os.path.exists(self.path) and (not self.meant or os.path.exists(self.meant)):
            yield self.finding


@check(FilePart.TEXT, order=170)
def missing_whole_paths(subject: Subject) -> Iterable[Deferred]:
    if subject.folder is None or subject.is_served:
        return ()
    return whole_paths(subject).values()


def whole_paths(subject: Subject) -> dict[str, _WholePath]:
    """The first mention of each file that the body names by its whole path."""
    first: dict[str, _WholePath] = {}
    for each in chain(_from_plugin(subject), _written_out(subject)):
        first.setdefault(each.path, each)
        if len(first) == MOST_OF_A_KIND:
            break
    return first


def teaches_plugins(subject: Subject) -> bool:
    """Whether the skill is about writing plugins, and so names what its reader might make."""
    return any(name in subject.text for name in _PLUGIN_FILES)


def own_file_advice(subject: Subject, file: str) -> str:
    """How to name a file of the skill so that the model finds it."""
    if _NAMES.skill_dir in subject.variables:
        return f"Write ${{{_NAMES.skill_dir}}}/{file}."
    return f"Write {file}, and say that it is in the skill's folder."


def _from_plugin(subject: Subject) -> Iterator[_WholePath]:
    plugin = subject.skill.root.plugin_dir
    if plugin is None or teaches_plugins(subject):
        return
    for match in subject.matches(_FROM_PLUGIN):
        file = match["file"]
        if _NAMES.plugin_root in subject.variables and is_expected(subject, file, match.start()):
            message = f"It points to {file} in its plugin, which is not there."
            finding = subject.finding(MISSING_FILE, message, match.span("file"))
            yield _WholePath(finding, f"{plugin}/{file}")


def _written_out(subject: Subject) -> Iterator[_WholePath]:
    """Paths to where the author had the skill, which may not be where this copy is."""
    world = subject.survey.world
    names = (subject.header.name, subject.folder.name if subject.folder else "")
    for match in subject.matches(_IN_SKILLS):
        if match["skill"] not in names:
            continue
        folder = _AGENTS_FOLDER.search(subject.markdown.before(match.start()))
        file = match["file"]
        if folder is None or not is_expected(subject, file, match.start()):
            continue
        base = world.home if folder["home"] else world.cwd
        message = f"It points to {folder['start']}{match[0]}, but the skill is not installed there."
        where = (match.start() - len(folder["start"]), match.end())
        advice = own_file_advice(subject, file)
        finding = subject.finding(MISSING_FILE, message, where, advice=advice)
        if _has_its_place(subject) and not _tries_several_places(subject, match[0]):
            path = f"{base}/{folder['agent']}{match[0]}"
            yield _WholePath(finding, path, meant=f"{subject.folder}/{file}")


def _has_its_place(subject: Subject) -> bool:
    """Whether the skill is installed. Any other may yet be put where its text says."""
    root = subject.skill.root
    if root.plugin_dir or root.tier is not Tier.PROJECT:
        return True
    return root.path is not None and root.path.parent.name.startswith(".")


def _tries_several_places(subject: Subject, tail: str) -> bool:
    openings = subject.text.split(tail)[:-1]
    folders = (_AGENTS_FOLDER.search(opening[-100:]) for opening in openings)
    return len({folder["start"] for folder in folders if folder}) > 1


class _PageLink(NamedTuple):
    target: str
    line: int
    column: int
    width: int


class _Pages(NamedTuple):
    """The pages that the body points to. Their links are followed to further pages."""

    targets: tuple[str, ...]

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        folder = skill.folder
        if folder is None:
            return
        others = _other_folders(catalog, skill)
        named = dict.fromkeys(_page(folder, folder, target) for target in self.targets)
        pages = [page for page in named if page]
        for page in pages:
            links = catalog.reader.parsed(page, _links_of_page)
            if isinstance(links, Unreadable):
                continue
            broken = []
            for link in links:
                if not _is_in_any(link.target, page.parent, folder, *others):
                    broken.append(_broken_link(skill, page, link))
                    continue
                further = _page(folder, page.parent, link.target)
                if further and further not in pages and len(pages) < _MOST_PAGES:
                    pages.append(further)
            count = len(broken)
            if count >= _BROKEN_IN_A_COPY and 2 * count > len(links):
                message = f"{page.name} seems copied from elsewhere: {count} links lead nowhere."
                yield broken[0]._replace(severity=Severity.HINT, message=message)
            else:
                yield from broken


def _page(folder: Path, start: Path, target: str) -> Path | None:
    """The skill's own page of instructions that a link leads to."""
    if not target.endswith(".md") or target.endswith(SKILL_FILE):
        return None
    path = os.path.normpath(f"{start}/{target}")
    inside = path.removeprefix(f"{folder}{os.sep}")
    if inside == path or any(word in inside.lower() for word in _FOR_COPYING):
        return None
    return Path(path) if os.path.isfile(path) else None


def _links_of_page(data: bytes) -> tuple[_PageLink, ...]:
    if b"](" not in data:
        return ()
    text = data.decode("utf-8-sig", "replace")
    silenced = silenced_lines(text)
    first: dict[str, _PageLink] = {}
    for target, (start, end) in linked_files(Markdown(text), first):
        if target.lower().endswith(_PICTURES):
            continue
        line = text.count("\n", 0, start) + 1
        if (line, Cause.MISSING_FILE) not in silenced and not is_generated(text, target):
            first[target] = _PageLink(target, line, start - text.rfind("\n", 0, start), end - start)
        if len(first) == MOST_OF_A_KIND:
            break
    return tuple(first.values())


def _broken_link(skill: Skill, page: Path, link: _PageLink) -> Finding:
    message = f"{page.name} links to {link.target}, which is not there."
    found = finding_of(Cause.MISSING_FILE, message, skill.id, page)
    found = found._replace(line=link.line, column=link.column, width=link.width)
    return _judged_link(found, skill, page.parent, link.target)


def _judged_link(found: Finding, skill: Skill, start: Path, target: str) -> Finding:
    """The finding for a link from `start`: a hint, unless it shows where the file belongs."""
    if moved := _at_another_depth(start, target):
        return found._replace(advice=f"Write {moved}.")
    if _is_shipped(skill, start, target):
        return found
    advice = "Unless the project or another install supplies it, add the file or mend the link."
    return found._replace(severity=Severity.HINT, advice=advice)


def _at_another_depth(start: Path, target: str) -> str:
    """The same link with one `../` more or fewer, if that leads to a file."""
    for moved in (target.removeprefix("../"), f"../{target}"):
        if moved != target and os.path.isfile(f"{start}/{moved}"):
            return moved
    return ""


def _is_shipped(skill: Skill, start: Path, target: str) -> bool:
    """Whether it would lie among the files that are installed with the skill."""
    # By strings, since it is asked of every broken link and `Path` is slow to compare.
    path = os.path.normpath(f"{start}/{target}")
    whole = skill.root.plugin_dir or skill.folder
    if whole is None or not f"{path}{os.sep}".startswith(f"{whole}{os.sep}"):
        return False
    if os.path.isdir(os.path.dirname(path)):
        return True
    inside = path.removeprefix(f"{skill.folder}{os.sep}")
    if skill.folder is None or inside == path:
        return False
    first = inside.partition(os.sep)[0]
    if first in USUAL_FOLDERS or os.path.isdir(skill.folder / first):
        return True
    # Source files and hidden folders are what projects have.
    return start == skill.folder and path.endswith(".md") and not first.startswith(".")
