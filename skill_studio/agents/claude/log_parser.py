"""The lines of Claude Code's logs. The format is undocumented, so what is unknown is skipped."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.steps import Caller
from skill_studio.sources.json_files import as_dict, as_list, as_text, as_texts
from skill_studio.sources.logs.log import LONGEST_REQUEST, LoggedListing, LoggedRun, LogParser

_TOUCHES = {"Read": "read", "Write": "write", "Edit": "edit", "MultiEdit": "edit"}
_LOCAL_COMMAND = "<local-command-caveat>"
# Parsing is most of the cost, so only lines with one of these marks are parsed.
# A rare first byte makes a search fast.
_KIND_MARK = re.compile(rb'_(?:use"|listing"|error": ?true)')
_COMMAND_MARK = re.compile(rb'<(?<=["n]<)(?:command-|local-command-caveat)')
_EARLY_MARK = re.compile(rb'"(?:filename|modelId)"')
_RESULT_MARK = re.compile(rb'_(?<="tool_)(?:use_id|result)"')
_ROLE_MARK = re.compile(rb'"(?:type|role)": ?"(?:(?P<user>user"|queued_c)|assistant|api-|progress)')
_PLAIN_MESSAGE = re.compile(rb'role": ?"user", ?"content": ?"(?:\\n)*+[^<\s]')
_EARLY_BYTES = 600
# JSON spells a character in up to 12 bytes.
_KEPT_START = _EARLY_BYTES + 12 * LONGEST_REQUEST
_KEPT_END = 4_000
_COMMAND = re.compile(
    r"\s*(?P<message><command-message>[^<]*+</command-message>\s*)?"
    r"<command-name>/?(?P<name>[^<\n]{1,256})</"
)
_BARE_COMMAND = re.compile(r"/(\S{1,256})")
_UNKNOWN_COMMAND = lazy_pattern(r"/[\w:-]++(?!\S)")
_NOTE = lazy_pattern(r"\s*+<(system-reminder|ide_[a-z_]++|[a-z-]+-hook)>.*?</\1>", re.DOTALL)
"""What the client puts before a message, or beside one that still awaits its reply."""
_NOTICE = lazy_pattern(
    r"""\[Request[ ]interrupted[ ]by[ ]user[a-z ]*+\]
    | Caveat:[ ]The[ ]messages[ ]below[ ]were[ ]generated
    | <( (?:local-)?command-[a-z]++ | bash-[a-z-]++ | (?:task|agent)-notification
       | (?:teammate|cross-session)-message | user-memory-input | tick )[ >].*?</\1>""",
    re.VERBOSE | re.DOTALL,
)
"""What takes a turn in the user's name. Older releases mark it in no other way."""
_PASTE_TAG = lazy_pattern(r'</?pasted_content id="\w++">\n?')


class ClaudeLogParser(LogParser):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._calls: dict[str, LoggedRun] = {}
        """The model's calls of skills, until their results are seen."""
        self._after_caveat = False
        self._was_queued = False

    def take(self, line: bytes) -> None:
        if not self._is_wanted(line):
            return
        after_caveat = self._after_caveat
        self._after_caveat = False
        before = self._when
        row = self._short_row(line)
        log = self.log
        message = as_dict(row.get("message"))
        log.cwd = log.cwd or as_text(row.get("cwd"))
        log.version = log.version or as_text(row.get("version"))[:40]
        log.permission_mode = log.permission_mode or as_text(row.get("permissionMode"))
        match row.get("type"):
            case "attachment" if not row.get("isSidechain"):
                self._attachment(row, as_dict(row.get("attachment")), before)
            case "assistant":
                self._assistant(row, message)
            case "user":
                self._user(row, message.get("content"), after_caveat)

    def may_be_request(self, line: bytes) -> bool:
        mark = _ROLE_MARK.search(line, 0, _EARLY_BYTES)
        return bool(mark and mark.lastgroup and not _RESULT_MARK.search(line, 0, _EARLY_BYTES))

    def _is_wanted(self, line: bytes) -> bool:
        if self._after_caveat or not self.log.cwd:
            return True
        # The commonest long lines are told by their start, and not searched.
        if _RESULT_MARK.search(line, 0, _EARLY_BYTES):
            return bool(self._calls and _KIND_MARK.search(line))
        if _PLAIN_MESSAGE.search(line, 0, _EARLY_BYTES):
            return self.keeps_requests and self.may_be_request(line)
        return bool(
            (self.keeps_requests and self.may_be_request(line))
            or (self._waiting and b'"assistant"' in line)
            or _KIND_MARK.search(line)
            or _COMMAND_MARK.search(line)
            or _EARLY_MARK.search(line, 0, _EARLY_BYTES)
        )

    def _short_row(self, line: bytes) -> dict[str, Any]:
        """The line's object, less the middle of a message that is too long to keep."""
        if len(line) > _KEPT_START + _KEPT_END and _PLAIN_MESSAGE.search(line, 0, _EARLY_BYTES):
            return self._row(line[:_KEPT_START] + line[-_KEPT_END:]) or self._row(line)
        return self._row(line)

    def _attachment(self, row: dict[str, Any], attachment: dict[str, Any], before: float) -> None:
        match attachment.get("type"):
            case "skill_listing":
                content = as_text(attachment.get("content"))
                is_initial = attachment.get("isInitial") is True
                names = tuple(as_texts(attachment.get("names")))
                self.log.events.append(LoggedListing(self._when, content, is_initial, names))
            case "model":
                identity = as_dict(attachment.get("identity"))
                self.log.model = self.log.model or as_text(identity.get("modelId"))
            case "file":
                self._touch("read", attachment.get("filename"))
            case "queued_command" if attachment.get("commandMode", "prompt") == "prompt":
                # It bears the time of typing, and the model saw it only after its calls since then.
                self._when = max(self._when, before)
                text = _own_text(attachment.get("prompt"))
                if not attachment.get("isMeta") and _is_request(attachment, text):
                    self._add_request(text, as_text(row.get("uuid")))

    def _assistant(self, row: dict[str, Any], message: dict[str, Any]) -> None:
        is_main = not row.get("isSidechain")
        content = message.get("content")
        if is_main and (row.get("isApiErrorMessage") or message.get("model") == "<synthetic>"):
            self._waiting.clear()
        elif is_main:
            self.log.model = self.log.model or as_text(message.get("model"))
            has_reply = any(_texts(content)) or any(_blocks(content, "tool_use"))
            if has_reply and not row.get("isAbortedMidStream"):
                self._answer()
        for block in _blocks(content, "tool_use"):
            tool = as_text(block.get("name"))
            given = as_dict(block.get("input"))
            name = as_text(given.get("skill")).strip().removeprefix("/")
            if tool == "Skill" and name:
                call = as_text(block.get("id"))
                row_id = as_text(row.get("uuid"))
                key = row_id + call if row_id else ""
                self._calls[call] = LoggedRun(self._when, name[:256], Caller.MODEL, key)
                self.log.events.append(self._calls[call])
            elif tool in _TOUCHES and is_main:
                self._touch(_TOUCHES[tool], given.get("file_path"))

    def _user(self, row: dict[str, Any], content: object, after_caveat: bool) -> None:
        results = list(_blocks(content, "tool_result"))
        for block in results:
            run = self._calls.pop(as_text(block.get("tool_use_id")), None)
            if run and block.get("is_error"):
                self._amend(run, run._replace(failed=True))
        count = len(self.log.events)
        for text in _texts(content):
            self._after_caveat = text.startswith(_LOCAL_COMMAND)
            typed = LoggedRun(self._when, "", Caller.USER, as_text(row.get("uuid")))
            if command := _COMMAND.match(text):
                self.log.events.append(
                    typed._replace(name=command["name"], may_be_built_in=not command["message"])
                )
            # A typed skill that forks is logged as it was typed, with no tags.
            elif after_caveat and (command := _BARE_COMMAND.match(text)):
                self.log.events.append(typed._replace(name=command[1], may_be_built_in=True))
        if len(self.log.events) > count:
            self._waiting.clear()
        elif self.keeps_requests and not results:
            self._message(row, content)

    def _message(self, row: dict[str, Any], content: object) -> None:
        asides = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")
        if any(map(row.get, asides)):
            return
        text = _own_text(content)
        if not text and not any(_blocks(content, "image")):
            return
        # Esc before any reply leaves no notice. Only queued messages are answered together.
        is_queued = row.get("promptSource") == "queued"
        if not (is_queued and self._was_queued):
            self._waiting.clear()
        self._was_queued = is_queued
        if _is_request(row, text):
            self._add_request(text, as_text(row.get("uuid")))


def _own_text(content: object) -> str:
    """A message's text, without what the client added to it."""
    texts = []
    for text in _texts(content):
        start = 0
        while note := _NOTE.match(text, start):
            start = note.end()
        own = text[start:].strip()
        while own.endswith("</system-reminder>") and "\n<system-reminder>" in own:
            own = own.rpartition("\n<system-reminder>")[0].rstrip()
        texts.append(own)
    text = "\n".join(filter(None, texts))
    return _PASTE_TAG.sub("", text).strip() if "<" in text else text


def _is_request(row: dict[str, Any], text: str) -> bool:
    if as_dict(row.get("origin")).get("kind", "human") != "human":
        return False
    is_typed = row.get("promptSource") in ("typed", "queued")
    return is_typed or not (_NOTICE.match(text) or _UNKNOWN_COMMAND.match(text))


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [as_text(block.get("text")) for block in _blocks(content, "text")]


def _blocks(content: object, kind: str) -> Iterator[dict[str, Any]]:
    return (block for block in map(as_dict, as_list(content)) if block.get("type") == kind)
