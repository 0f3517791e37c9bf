"""The files of instructions that Claude Code reads at its start."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.claude.places import config_dir, managed_dir
from skill_studio.core.text import text_of
from skill_studio.engine.survey import Survey
from skill_studio.sources.folders import find_commands
from skill_studio.sources.reader import Reader, Unreadable, read_bytes, real

_OWN = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SHARED = ("AGENTS.md", ".claude/AGENTS.md")
_DEEPEST_IMPORT = 4
_LARGEST_BYTES = 10_000_000
_IMPORT = re.compile(r"@((?:\\ |[^\s#])+)")
_SETTING = re.compile("claudeMd|instructionFiles")


def instructions(survey: Survey) -> list[str]:
    """Their texts, with imports and rules. Where we cannot be sure, a text is included."""
    world = survey.world
    folders = [world.cwd, *world.cwd.parents]
    user_file = config_dir(world) / "CLAUDE.md"
    settings = [json.dumps({key: value}) for key, value in _settings(survey)]
    settings = list(filter(_SETTING.search, settings))
    own = [folder / name for folder in folders for name in _OWN]
    has_own = any(_text(path).strip() for path in own if path != user_file)
    names = _OWN if has_own and not settings else (*_OWN, *_SHARED)
    files = [managed_dir(world) / "CLAUDE.md", user_file, *_rules(config_dir(world))]
    files += _rules(managed_dir(world) / ".claude")
    for folder in (*folders, *world.added_dirs):
        files += [*(folder / name for name in names), *_rules(folder / ".claude")]
    texts: dict[str, str] = {}
    for _ in range(_DEEPEST_IMPORT + 1):
        unread = [path for path in files if real(path) not in texts]
        texts |= {real(path): _text(path) for path in unread}
        files = [each for path in unread for each in _imports(path, texts[real(path)], world.home)]
    return [*settings, *filter(None, texts.values())]


def _settings(survey: Survey) -> Iterator[tuple[str, object]]:
    for file in survey.settings.files:
        yield from file.data.items()


def _rules(folder: Path) -> list[Path]:
    return [found.path for found in find_commands(folder / "rules", Reader())]


def _imports(path: Path, text: str, home: Path) -> Iterator[Path]:
    for written in _IMPORT.findall(text):
        for name in (written, written.rstrip(".,;:!?*_)")):
            name = name.replace("\\ ", " ")
            # On Windows, even looking at a network path would reach out to its host.
            if "\0" in name or name.replace("\\", "/").startswith("//"):
                continue
            if name.startswith("~/"):
                yield home / name[2:]
            else:
                yield from (path.parent / name, Path(real(path)).parent / name)


def _text(path: Path) -> str:
    data = read_bytes(path, _LARGEST_BYTES)
    return "" if isinstance(data, Unreadable) else text_of(data)
