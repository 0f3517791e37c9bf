"""Filling a skill's placeholders with arguments and variables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from skill_studio.core.arguments import split_arguments
from skill_studio.core.marked import Mark, MarkedText, Replacement

WHOLE = "ARGUMENTS"
_ASCII_WORD = "A-Za-z0-9_"
_NOT_A_POSITION = re.compile(r"[A-Za-z_]|\.[0-9]|,[0-9]{3}(?![0-9])")
_CELL_COLUMN = re.compile(rf"(?<![{_ASCII_WORD}])[A-Z]{{1,2}}\Z")
_AWK_PRINT = re.compile(
    r"""\b[gmn]?awk +(?:-F *(?:'[^'\n]*'|"[^"\n]*"|\S+) +)?'\{ *print[ ,$0-9]*\}'"""
)
_VARIABLE = re.compile(r"\$\{([A-Z_]+)\}")


@dataclass(frozen=True, slots=True)
class Syntax:
    """How an agent reads placeholders."""

    first_position: int = 0
    keeps_missing: bool = True
    """A `$N` without an argument stays as written, instead of vanishing."""
    has_names: bool = True
    spares_lookalikes: bool = True
    """Prices, cell references and the simplest awk programs are left alone."""
    appends: Literal["if-none-used", "unused", "never"] = "if-none-used"


class Placeholder(NamedTuple):
    start: int
    end: int
    kind: Literal["named", "position", "index", "whole", "escape"]
    argument: int = -1
    """Which argument fills it, counted from zero."""


def find_placeholders(body: str, names: Sequence[str], syntax: Syntax) -> Iterator[Placeholder]:
    names = names if syntax.has_names else ()
    named = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(
        rf"\$(?:(?P<name>{named})(?![\[{_ASCII_WORD}])|{WHOLE}(?:\[(?P<index>[0-9]{{1,9}})\])?|(?P<number>[0-9]+))"
    )
    spared = _awk_dollars(body) if syntax.spares_lookalikes else set()
    for match in pattern.finditer(body):
        start, end = match.span()
        backslashes = _backslashes_before(body, start)
        if backslashes == 1:
            yield Placeholder(start - 1, end, "escape")
        elif backslashes % 2:
            continue
        elif match["name"]:
            yield Placeholder(start, end, "named", names.index(match["name"]))
        elif match["index"]:
            yield Placeholder(start, end, "index", int(match["index"]))
        elif not match["number"]:
            yield Placeholder(start, end, "whole")
        elif start not in spared and _is_position(match, syntax):
            yield Placeholder(start, end, "position", int(match["number"]) - syntax.first_position)


def _backslashes_before(text: str, at: int) -> int:
    count = 0
    while count < at and text[at - count - 1] == "\\":
        count += 1
    return count


def _awk_dollars(body: str) -> set[int]:
    return (
        {at for program in _AWK_PRINT.finditer(body) for at in range(*program.span())}
        if "awk" in body
        else set()
    )


def _is_position(match: re.Match[str], syntax: Syntax) -> bool:
    digits, body, start = match["number"], match.string, match.start()
    if (
        len(digits) > len("999999999")
        or str(int(digits)) != digits
        or int(digits) < syntax.first_position
    ):
        return False
    is_lookalike = _NOT_A_POSITION.match(body, match.end()) or _CELL_COLUMN.search(
        body, max(start - 2, 0), start
    )
    return not (syntax.spares_lookalikes and is_lookalike)


def substitute(body: str, typed: str, names: Sequence[str], syntax: Syntax) -> MarkedText:
    """One pass, so a value is never expanded again."""
    arguments = split_arguments(typed)
    replacements, used, any_filled = [], set(), False
    for start, end, kind, position in find_placeholders(body, names, syntax):
        if kind == "escape":
            replacements.append(Replacement(start, start + 1, ""))
            continue
        used |= set(range(len(arguments))) if kind == "whole" else {position}
        value = (
            typed or None
            if kind == "whole"
            else arguments[position].value
            if position < len(arguments)
            else None
        )
        stays = value is None and syntax.keeps_missing and kind in ("position", "index")
        any_filled |= not stays
        if value is None:
            replacements.append(
                Replacement(start, end, body[start:end] if stays else "", Mark.UNFILLED)
            )
        else:
            replacements.append(
                Replacement(start, end, _defused(value, body[start - 1 : start]), Mark.VALUE)
            )
    filled = MarkedText(body).replaced(replacements)
    unused = [argument.typed for position, argument in enumerate(arguments) if position not in used]
    rest = typed if len(unused) == len(arguments) else " ".join(unused)
    if not rest or syntax.appends == "never" or (syntax.appends == "if-none-used" and any_filled):
        return filled
    return filled.with_suffix(f"\n\n{WHOLE}: ", Mark.ADDED).with_suffix(
        _defused(rest), Mark.VALUE, f"${WHOLE}"
    )


@lru_cache(maxsize=64)
def _defused(value: str, before: str = "") -> str:
    """Break up anything in a value that could open a shell snippet."""
    spaced = value.replace("`!", "` !").replace("!`", "! `")
    return " " * (before == "!" and value.startswith("`")) + re.sub(r"(^|\s)!", r"\1\\!", spaced)


def fill_variables(content: MarkedText, variables: Mapping[str, str | None]) -> MarkedText:
    """A variable whose value is `None` is known only when the agent runs, and stays as written."""
    known = (match for match in _VARIABLE.finditer(content.text) if match[1] in variables)
    return content.replaced(
        Replacement(*match.span(), variables[match[1]] or match[0], Mark.VARIABLE)
        for match in known
    )
