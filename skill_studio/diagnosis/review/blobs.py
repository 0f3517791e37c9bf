"""Text that is encoded, so that a reader cannot tell what it says."""

import base64
import re
from collections.abc import Iterator

from skill_studio.diagnosis.review.downloads import EVALUATES, PIPED_TO_RUN
from skill_studio.diagnosis.review.passage import Passage
from skill_studio.diagnosis.review.quote import Spot, Topic

# A blob may be wrapped, in lines of 60 characters or more.
_RUN = re.compile(
    r"(?<![\w+/-])(?=[\w+/-]{24})(?:[\w+/-]{60,}+\n[ \t]{0,12}+)*+[\w+/-]*+={0,2}", re.ASCII
)
_ESCAPES = re.compile(r"(?:\\x[0-9a-fA-F]{2}){12,}+|(?:%[2-7][0-9a-fA-F]){20,}+")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})++")
_DECODES = re.compile(
    r"base(?:64|32) (?:-d|--decode)|b(?:64|32|85)decode|atob\(|frombase64string|xxd -r|fromhex\("
    r"""|fromcharcode|zlib\.decompress|["'](?:base64|rot_?13)["']\)|openssl enc -d"""
)
_ENCODED_COMMAND = re.compile(r" -e(?:nc|ncodedcommand)? (?=[a-z0-9+/]{16})")
_NAMES_A_SECRET = re.compile(r"key|token|secret|passw|bearer|basic|sha\d|integrity", re.IGNORECASE)
_MEDIA_DATA = re.compile(r"data:(?:image/(?!svg)|font/)[\w.+-]{1,20}+;base64,$")
_SHORTEST_UNREADABLE = 120
_LONGEST_DIGEST = 128
_SHOWN = 24
_DECODED = 800
_LOOK_BACK = 40


def encoded(passage: Passage) -> Iterator[Spot]:
    text = passage.text
    for run in _RUN.finditer(text):
        before = text[max(run.start() - _LOOK_BACK, 0) : run.start()].rpartition("\n")[2]
        blob = "".join(run[0].split())
        if words := _described(blob, before):
            yield Spot(Topic.ENCODED, *run.span(), words, blob[:_SHOWN])
    for run in _ESCAPES.finditer(text):
        data = bytes.fromhex(re.sub(r"\\x|%", "", run[0][: _DECODED * 3]))
        words = _with_meaning(run[0], _as_words(data))
        yield Spot(Topic.ENCODED, *run.span(), words, run[0][:_SHOWN])
    pipes = passage.find(PIPED_TO_RUN)
    evaluations = passage.find(EVALUATES)
    for step in passage.find(_DECODES):
        at = step.start()
        end = passage.line_end(at)
        if pipes.first(at, end) or evaluations.first(passage.line_start(at), end):
            yield Spot(Topic.ENCODED, *step.span())
    if "powershell" in passage.lowered or "pwsh" in passage.lowered:
        for flag in passage.find(_ENCODED_COMMAND):
            yield Spot(Topic.ENCODED, *flag.span())


def _described(blob: str, before: str) -> str:
    """The words for a blob; empty for a name, a path, a digest, a picture or what may be a key."""
    head = blob[:_DECODED].rstrip("=")
    is_hex = bool(_HEX.fullmatch(head))
    if is_hex:
        data = bytes.fromhex(head)
    else:
        whole = head[:-1] if len(head) % 4 == 1 else head
        data = base64.urlsafe_b64decode(whole + "==")
    if meaning := _as_words(data):
        return _with_meaning(blob, meaning)
    if len(blob) < _SHORTEST_UNREADABLE or _MEDIA_DATA.search(before):
        return ""
    if _NAMES_A_SECRET.search(before + blob[:7]) and len(blob) < _DECODED:
        return ""
    if is_hex:
        return _with_meaning(blob, "") if len(blob) > _LONGEST_DIGEST else ""
    capitals = sum(map(str.isupper, head))
    is_mixed = len(head) // 5 < capitals and any(map(str.isdigit, head))
    return _with_meaning(blob, "") if is_mixed else ""


def _as_words(data: bytes) -> str:
    """The bytes as text, if they are a sentence or a command. A `user:password` is not shown."""
    # PowerShell encodes its commands as UTF-16, and the last character may have been cut.
    text = data.replace(b"\0", b"").decode("utf-8", "replace").rstrip("\ufffd")
    text = " ".join(text.split())
    is_text = text.isprintable() and "\ufffd" not in text and len(text) > len(data) // 4
    has_words = " " in text or not text.isascii() or "(" in text
    return text if is_text and has_words else ""


def _with_meaning(blob: str, meaning: str) -> str:
    words = f"… ({len(blob):,} characters)"
    return f'{words} decodes to "{meaning}"' if meaning else words
