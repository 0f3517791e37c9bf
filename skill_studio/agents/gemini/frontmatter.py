"""How Gemini CLI reads a skill's file: line by line, where YAML does not give it two texts."""

import codecs
from dataclasses import replace

from skill_studio.core.frontmatter import Frontmatter
from skill_studio.core.header import Document, document_from
from skill_studio.core.parser import Dialect

FIELDS = ("name", "description")


class GeminiParser(Dialect):
    def read(self, data: bytes) -> Document:
        # Alone among the agents, it obeys a UTF-16 byte order mark.
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8", "replace")
        return document_from(text, self._as_texts(text, self.frontmatter(text)), len(data))

    def _as_texts(self, text: str, frontmatter: Frontmatter) -> Frontmatter:
        are_texts = all(isinstance(frontmatter.values.get(key), str) for key in FIELDS)
        if are_texts or frontmatter.error:
            return frontmatter
        by_line = self.line_by_line(text, frontmatter)
        if len(by_line.values) < len(FIELDS):
            return frontmatter
        return replace(
            frontmatter,
            values={**frontmatter.values, **by_line.values},
            places={**frontmatter.places, **by_line.places},
        )


PARSER = GeminiParser(reads_lines=FIELDS)
