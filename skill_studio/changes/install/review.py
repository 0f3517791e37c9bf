"""What a skill could do, and what installing it would do to the others. Nothing is run or written."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from skill_studio.agents.catalog import Catalog
from skill_studio.agents.contests import find_contests
from skill_studio.changes.install.fetching import Candidate
from skill_studio.changes.targets import OWN_TIERS
from skill_studio.core import limits
from skill_studio.core.collation import sort_key
from skill_studio.core.errors import StudioError
from skill_studio.core.header import read_document
from skill_studio.core.scalars import shown
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.core.snippets import find_snippets
from skill_studio.core.text import plural
from skill_studio.diagnosis.checks.characters import hidden_text
from skill_studio.diagnosis.checks.subject import Subject
from skill_studio.diagnosis.phrases import brief, first_few
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict
from skill_studio.sources.reader import Reader, real

_SCRIPT_SUFFIXES = frozenset(
    {".sh", ".bash", ".zsh", ".fish", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua"}
    | {".ps1", ".bat", ".cmd", ".exe", ".vbs", ".jar", ".command"}
)
# A skill's folder can be a plugin too, with hooks and servers of its own.
_PLUGIN_FILES = (".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json")
_MOST_NAMED = 12


@dataclass(frozen=True, slots=True)
class Review:
    """It holds whatever some agent would act on, since a skill folder is often read by several."""

    description: str = ""
    size: str = ""
    tools: tuple[str, ...] = ()
    snippets: tuple[str, ...] = ()
    hooks: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    hidden_text: tuple[str, ...] = ()

    @property
    def facts(self) -> list[tuple[str, str]]:
        """Labelled lines, the label only on the first of its kind."""
        groups = {
            "Tools granted": [", ".join(self.tools)] if self.tools else [],
            "Shell snippets": self.snippets,
            "Hooks": self.hooks,
            "Scripts": [_some(self.scripts)] if self.scripts else [],
            "Hidden text": self.hidden_text,
        }
        facts = [("" if at else label, line) for label, lines in groups.items() for at, line in enumerate(lines)]
        return facts or [("Could do", "Instructions only: no tools, shell snippets, hooks, scripts or hidden text.")]


class Impact(NamedTuple):
    after: Catalog
    installed: tuple[Skill, ...] = ()
    """The picked skills, as they would stand."""
    shadowed: tuple[tuple[Skill, Skill], ...] = ()
    """Each new skill that would take a name, with the skill that has it now."""
    losers: tuple[Skill, ...] = ()
    """Those installed already that would lose some or all of their description."""

    @property
    def sentences(self) -> list[str]:
        pretty = self.after.world.pretty
        said = [
            f"{new.name} would shadow the {old.tier} skill" + (f" at {pretty(old.path)}." if old.path else ".")
            for new, old in self.shadowed
        ]
        if self.losers:
            names = _some([skill.name for skill in self.losers])
            said.append(f"{plural(len(self.losers), 'skill')} would lose a description to the budget: {names}.")
        reasons = [(skill, reason) for skill in self.installed for reason in skill.reasons]
        if cut := [skill.name for skill, reason in reasons if reason.code == "over-budget"]:
            said.append(f"The budget has no room for the whole description of {_some(cut)}.")
        return said + [f"{skill.name}: {reason.text}" for skill, reason in reasons if reason.code != "over-budget"]


def destination(catalog: Catalog, tier: Tier) -> Path:
    home = catalog.rules.home_for(catalog.survey, tier) if tier in OWN_TIERS else None
    if home is None:
        raise StudioError(f"{catalog.rules.title} has no {tier} folder to install in here. Choose another tier.")
    return home


def review(catalog: Catalog, candidate: Candidate) -> Review:
    if candidate.refusal:
        return Review()
    files = candidate.files
    document = read_document(files[SKILL_FILE].data)
    hooks = as_dict(document.header.frontmatter.values.get("hooks"))
    return Review(
        document.header.description,
        f"{plural(len(files), 'file')}, {plural(sum(len(file.data) for file in files.values()), 'byte')}",
        document.header.allowed_tools,
        tuple(snippet.command for snippet in find_snippets(document.body)),
        (*(f"{event}: {action}" for event in hooks for action in _actions(hooks[event])), *_plugin_parts(candidate)),
        tuple(
            name
            for name, (data, is_executable) in files.items()
            if is_executable or data.startswith(b"#!") or PurePosixPath(name).suffix.lower() in _SCRIPT_SUFFIXES
        ),
        tuple(_hidden(catalog, candidate)),
    )


def _actions(value: object) -> Iterator[str]:
    if isinstance(value, list):
        yield from (action for item in value for action in _actions(item))
    elif isinstance(value, dict) and "hooks" in value:
        yield from _actions(value["hooks"])
    else:
        yield shown(value.get("command", value) if isinstance(value, dict) else value)


def _plugin_parts(candidate: Candidate) -> Iterator[str]:
    present = (name for name in _PLUGIN_FILES if name in candidate.files)
    return (f"{name} can start programs if the folder loads as a plugin" for name in present)


def _hidden(catalog: Catalog, candidate: Candidate) -> Iterator[str]:
    """In every text file, because the model reads those too."""
    skill = Skill(candidate.path, candidate.name, Root(Tier.PROJECT))
    for name, (data, _) in candidate.files.items():
        if name == SKILL_FILE or (len(data) <= limits.SKILL_BYTES and b"\0" not in data and _may_be_read(name)):
            findings = list(hidden_text(Subject(catalog, skill, read_document(data), None)))
            yield from (f"{name}:{finding.line}: {finding.message}" for finding in findings[:3])
            if len(findings) > 3:
                yield f"{name}: and on more lines"


def _may_be_read(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() not in (".pdf", ".png", ".jpg", ".jpeg", ".gif", ".gz", ".zip")


def impact(catalog: Catalog, picked: Sequence[Candidate], tier: Tier = Tier.PROJECT) -> Impact:
    """Settle the catalog again with these skills in it. Pass one skill for its own effect, or all that are picked."""
    rules, survey, home = catalog.rules, catalog.survey, destination(catalog, tier)
    picked = [each for each in picked if not each.refusal]
    if not picked:
        return Impact(catalog)
    root = next((root for root in survey.roots if root.path == home), Root(tier, home))
    # A rule set may read a small file beside the skill file as well.
    drafts = {
        home / each.name / name: file.data
        for each in picked
        for name, file in each.files.items()
        if name == SKILL_FILE or name.endswith(".yaml")
    }
    reader, paths = Reader(catalog.reader, drafts), {each.name: home / each.name / SKILL_FILE for each in picked}
    new = [rules.read_skill(Found(name, path, real(path)), root, reader) for name, path in paths.items()]
    kept = [skill for skill in survey.skills if not (skill.root == root and _top_folder(skill, home) in paths)]
    after = Catalog.of(rules, replace(survey, skills=_in_load_order(kept, new, root, home, survey.roots)), reader)
    ids = {skill.id for skill in new}
    shadowed = [
        (contest.winner, loser)
        for contest in find_contests(after)
        if contest.kind == "name" and contest.winner.id in ids
        for loser, _ in contest.losers
        if loser.id not in ids
    ]
    ids_left_out = ids | {loser.id for _, loser in shadowed}
    losers = [skill for skill in after.skills if skill.id not in ids_left_out and _loses(skill, catalog, after)]
    return Impact(after, tuple(after.by_id[skill.id] for skill in new), tuple(shadowed), tuple(losers))


def _top_folder(skill: Skill, home: Path) -> str:
    return str(skill.path or "")[len(str(home)) + 1 :].replace("\\", "/").partition("/")[0]


def _in_load_order(
    kept: list[Skill], new: list[Skill], root: Root, home: Path, roots: Sequence[Root]
) -> tuple[Skill, ...]:
    stronger = set(roots[: roots.index(root)]) if root in roots else set()
    own = [skill for skill in kept if skill.root == root]
    others = [skill for skill in kept if skill.root != root]
    at = max((at + 1 for at, each in enumerate(others) if each.root in stronger and each.kind is Kind.SKILL), default=0)
    return (*others[:at], *sorted(own + new, key=lambda skill: sort_key(_top_folder(skill, home))), *others[at:])


def _loses(skill: Skill, before: Catalog, after: Catalog) -> bool:
    old, new = before.entries.get(skill.id), after.entries.get(skill.id)
    if old is None or skill.state is State.SHADOWED:
        return False
    return bool(old.text) if new is None else new.is_cut and len(new.text) < len(old.text)


def _some(names: Iterable[str]) -> str:
    return first_few([brief(name, 80) for name in names], _MOST_NAMED)
