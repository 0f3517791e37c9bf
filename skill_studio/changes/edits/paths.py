"""The paths that a skill's Markdown names: in links, and in plain words."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

_LINK = (
    r"(?P<opening>\]\(|^ {0,3}\[[^\]\n]{1,200}\]: +)"
    r"(?:<(?P<bracketed>[^<>\n#]{1,300})|(?P<bare>[^\s()<>#?]{1,300}))"
)
_FROM_FOLDER = r"\$\{\w*SKILL_DIR\}/"
# Chinese has no spaces, so only Latin letters make a name part of a longer one.
_MENTION_START = rf"(?P<lead>{_FROM_FOLDER}|(?<![A-Za-z0-9_./~-])(?:\./)?)"
_MENTION_END = r"(?![A-Za-z0-9_-]|\.[A-Za-z0-9])"
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/~$]")
_BREAKS_A_LINK = re.compile(r"[\s()<>#?%]")


def in_link(name: str) -> str:
    return _BREAKS_A_LINK.sub(lambda found: quote(found[0]), name)


def path_at(line: str, start: int, width: int, file: Path, folder: Path) -> Path | None:
    """The path that this stretch of a line of `file` names."""
    end = start + width if width else len(line)
    for link in re.finditer(_LINK, line):
        written = link["bracketed"] or link["bare"]
        if link.start() < end and start < link.end() and not _NOT_RELATIVE.match(written):
            return _resolved(file, written)
    written = re.sub(f"^{_FROM_FOLDER}", "", line[start:end])
    if not width or not written:
        return None
    return folder / written


def mended(text: str, file: Path, folder: Path, source: Path, target: Path) -> str:
    """The text of `file`, once `source`, a file or a folder, has moved to `target`."""
    old_name = source.relative_to(folder).as_posix()
    new_name = target.relative_to(folder).as_posix()
    # A bare word, such as the name of the folder `scripts`, is no path.
    ending = _MENTION_END
    if source.is_dir():
        ending = "(?=/)"
    elif not source.suffix and source.parent == folder:
        ending = f"(?<=/{re.escape(old_name)}){_MENTION_END}"
    mention = _MENTION_START + re.escape(old_name) + ending

    def moved(path: Path) -> Path:
        if path.is_relative_to(source):
            return target / path.relative_to(source)
        return path

    def mend(found: re.Match[str]) -> str:
        if found["lead"] is not None:
            return found["lead"] + new_name
        written = found["bracketed"] or found["bare"]
        opening = found[0].removesuffix(written)
        aim = _resolved(file, written)
        if _NOT_RELATIVE.match(written) or not os.path.lexists(aim):
            return opening + re.sub(mention, mend, written)
        before = os.path.relpath(aim, file.parent)
        after = os.path.relpath(moved(aim), moved(file).parent)
        if before == after:
            return found[0]
        name = Path(after).as_posix()
        return opening + (name if found["bracketed"] else in_link(name))

    return re.sub(f"{_LINK}|{mention}", mend, text, flags=re.MULTILINE)


def _resolved(file: Path, written: str) -> Path:
    return Path(os.path.normpath(file.parent / unquote(written)))
