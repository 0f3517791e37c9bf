"""How Copilot CLI reads a skill's file: strict YAML, and the body in place of no description."""

from dataclasses import replace
from itertools import islice

from skill_studio.core.header import Document
from skill_studio.core.parser import Dialect

LONGEST_TEXT = 1_024
_OPENING_LINES = 3


class CopilotParser(Dialect):
    def read(self, data: bytes) -> Document:
        document = super().read(data)
        has_key = "description" in document.header.frontmatter.values
        opening = "" if has_key else _opening(document.body)
        return replace(document, header=replace(document.header, opening=opening))


def _opening(body: str) -> str:
    lines = (line.strip() for line in body.split("\n"))
    prose = (line for line in lines if line and not line.startswith("#"))
    return " ".join(islice(prose, _OPENING_LINES))[:LONGEST_TEXT]


PARSER = CopilotParser(checks_indent=True)
