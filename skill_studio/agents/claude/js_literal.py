"""The plain literals of JavaScript, read without running anything."""

import re

_BLANK = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_TOKEN = re.compile(
    r"""
    '(?:[^'\\\n]|\\\r\n|\\.)*+' | "(?:[^"\\\n]|\\\r\n|\\.)*+" | `(?:[^`\\$]|\\.|\$(?!\{))*+`
    | -?\.?[0-9](?:[eE][+-]|[\w.])* | [\w$]+ | .
    """,
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:u\{(10\w{4}|\w{1,5})\}|u(\w{4})|x(\w{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_NUMBER = re.compile(r"-?\.?[0-9]")
_WORD = re.compile(r"[\w$]+")
_DEEPEST = 100


class LiteralReader:
    """Reads JavaScript literals, and raises `ValueError` at anything that is no plain one."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if self._take() != token:
                raise ValueError(token)

    def value(self, depth: int = 0) -> object:
        """The next value, if it is a string or an object; `None` for any other literal."""
        token = self._take()
        if depth > _DEEPEST:
            raise ValueError(token)
        if token == "{":
            return self._object(depth + 1)
        if _is_string(token):
            return _unquoted(token)
        if token == "[":
            while not self._closes("]"):
                self.value(depth + 1)
                self._end_item("]")
        elif token not in ("true", "false", "null") and not _NUMBER.match(token):
            raise ValueError(token)
        return None

    def _object(self, depth: int) -> dict[str, object]:
        values = {}
        while not self._closes("}"):
            key = self._take()
            if _is_string(key):
                key = _unquoted(key)
            elif not _WORD.fullmatch(key):
                raise ValueError(key)
            self.expect(":")
            values[key] = self.value(depth)
            self._end_item("}")
        return values

    def _end_item(self, closer: str) -> None:
        if self._peek()[0] != closer:
            self.expect(",")

    def _closes(self, closer: str) -> bool:
        return self._peek()[0] == closer and bool(self._take())

    def _take(self) -> str:
        token, self._at = self._peek()
        return token

    def _peek(self) -> tuple[str, int]:
        blank = _BLANK.match(self._source, self._at)
        token = _TOKEN.match(self._source, blank.end() if blank else self._at)
        if token is None:
            raise ValueError("The source ends early.")
        return token[0], token.end()


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\"`"


def _unquoted(token: str) -> str:
    text = _ESCAPE.sub(_unescaped, token[1:-1].replace("\r\n", "\n"))
    # Two escapes may be the halves of one character.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(int(digits, 16))
    return _ESCAPED.get(escape[4], escape[4])
