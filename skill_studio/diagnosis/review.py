"""What a skill could do once it is installed. Nothing is run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from skill_studio.agents.registry import AGENTS, rule_set
from skill_studio.core import limits
from skill_studio.core.phrases import some
from skill_studio.core.scalars import shown
from skill_studio.core.skill import SKILL_FILE, Root, Skill, Tier
from skill_studio.core.text import plural
from skill_studio.diagnosis.checks.characters import hidden_text
from skill_studio.diagnosis.checks.subject import Subject
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.json_files import as_dict
from skill_studio.sources.origins.candidates import Candidate

_SCRIPT_SUFFIXES = frozenset(
    {
        ".sh",
        ".bash",
        ".zsh",
        ".fish",
        ".py",
        ".js",
        ".mjs",
        ".cjs",
        ".ts",
        ".rb",
        ".pl",
        ".php",
        ".lua",
    }
    | {".ps1", ".bat", ".cmd", ".exe", ".vbs", ".jar", ".command"}
)
# A skill's folder can be a plugin too, with hooks and servers of its own.
_PLUGIN_FILES = (".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json")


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
            "Scripts": [some(self.scripts)] if self.scripts else [],
            "Hidden text": self.hidden_text,
        }
        facts = []
        for label, lines in groups.items():
            for at, line in enumerate(lines):
                facts.append((label if at == 0 else "", line))
        harmless = "Instructions only: no tools, shell snippets, hooks, scripts or hidden text."
        return facts or [("Could do", harmless)]


def review(catalog: Catalog, candidate: Candidate) -> Review:
    if candidate.refusal:
        return Review()
    files = candidate.files
    data = files[SKILL_FILE].data
    tools: list[str] = []
    snippets: list[str] = []
    hooks: list[str] = []
    for rules in map(rule_set, AGENTS):
        document = rules.parser.read(data)
        tools += document.header.allowed_tools
        snippets += (snippet.command for snippet in rules.runner.snippets(document.body))
        for event, value in as_dict(document.header.frontmatter.values.get("hooks")).items():
            hooks += (f"{event}: {action}" for action in _actions(value))
    size = sum(len(file.data) for file in files.values())
    return Review(
        catalog.rules.parser.read_header(data).description,
        f"{plural(len(files), 'file')}, {plural(size, 'byte')}",
        tuple(dict.fromkeys(tools)),
        tuple(dict.fromkeys(snippets)),
        (*dict.fromkeys(hooks), *_plugin_parts(candidate)),
        tuple(
            name
            for name, (data, is_executable) in files.items()
            if is_executable
            or data.startswith(b"#!")
            or PurePosixPath(name).suffix.lower() in _SCRIPT_SUFFIXES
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
        if name == SKILL_FILE or (
            len(data) <= limits.SKILL_BYTES and b"\0" not in data and _may_be_read(name)
        ):
            findings = list(
                hidden_text(Subject(catalog, skill, catalog.rules.parser.read(data), None))
            )
            yield from (f"{name}:{finding.line}: {finding.message}" for finding in findings[:3])
            if len(findings) > 3:
                yield f"{name}: and on more lines"


def _may_be_read(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() not in (
        ".pdf",
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".gz",
        ".zip",
    )
