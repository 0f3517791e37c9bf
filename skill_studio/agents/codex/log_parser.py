"""The lines of Codex's logs. The format is undocumented, so what is unknown is skipped.

0.177.3 logs each step as an `item_completed` event. Older logs have events such as `user_message`,
and of a command only the model's call.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from skill_studio.agents.codex.file_uses import (
    ShellCall,
    patched_files,
    shell_call,
    shell_calls,
    skill_files,
)
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.steps import Caller
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.sources.logs.log import LoggedListing, LoggedRun, LogParser

_EARLY_BYTES = 400
_REQUEST_MARK = re.compile(rb'"(?:UserMessage|user_message)"')
_EARLY_MARK = re.compile(
    rb'_(?:started"|meta"|context"|patch|review_mode")|(?:ReviewMode|FileChange)"'
)
_LISTING_HOLDERS = ("<skills_instructions>", "# AGENTS.md instructions")
_ENTRIES = lazy_pattern(r"^### Available skills\n((?:- .*\n?)+)", re.MULTILINE)
_ROOT = lazy_pattern(r"^- `(r[0-9]+)` = `(.+)`$", re.MULTILINE)
_INJECTED = lazy_pattern(r"<skill>\n<name>(.{1,256})</name>\n<path>(.+)</path>")
_NOT_READ = lazy_pattern(
    r"(?<![^\s'\"])([^\s'\"]{0,300}SKILL\.md)'?(?:: No such|: Permission| because it does)"
)
_AFTER_IDE_NOTES = "## My request for Codex:"
_INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide"
_DRIVE = lazy_pattern(r"^/(?=[A-Za-z]:)")
_COPYING_SECONDS = 2


class CodexLogParser(LogParser):
    def __init__(self, path: Path, home: str, name_at: Callable[[str], str]) -> None:
        """`name_at` gives the skill in a file that no listing of this log has, or nothing."""
        super().__init__(path)
        self._home = home
        self._name_at = name_at
        self._id = ""
        self._is_copy = False
        """A fork, or a sub-agent, may open with its parent's lines under the time of copying."""
        self._is_review = False
        self._listed: dict[str, str] = {}
        """The name of each listed file."""
        self._key = ""
        self._mentioned: set[str] = set()
        self._opened: dict[str, LoggedRun | None] = {}
        """This turn's skill files: the model's run of each, or `None` if a read is no run."""

    def take(self, line: bytes) -> None:
        if not self._is_wanted(line):
            return
        row = self._row(line)
        payload = as_dict(row.get("payload"))
        self._is_copy = self._is_copy and self._when < self.log.started + _COPYING_SECONDS
        match row.get("type"):
            case "session_meta" if self._id:
                self._is_copy = payload.get("id") != self._id
            case "session_meta":
                self._id = as_text(payload.get("id"))
                self.log.cwd = as_text(payload.get("cwd"))
                self.log.version = as_text(payload.get("cli_version"))[:40]
            case "turn_context":
                self.log.model = self.log.model or as_text(payload.get("model"))
            case "event_msg":
                self._event(payload)
            case "response_item":
                self._response(payload)

    def may_be_request(self, line: bytes) -> bool:
        return bool(_REQUEST_MARK.search(line, 0, _EARLY_BYTES))

    def _is_wanted(self, line: bytes) -> bool:
        return bool(
            self._waiting
            or not self.log.cwd
            or b"SKILL.md" in line
            or _EARLY_MARK.search(line, 0, _EARLY_BYTES)
            or (self.keeps_requests and self.may_be_request(line))
        )

    def _event(self, event: dict[str, Any]) -> None:
        item = as_dict(event.get("item"))
        match item.get("type") if event.get("type") == "item_completed" else event.get("type"):
            case "task_started":
                # Ids sort by the time at which they were made.
                self._is_copy = self._is_copy and as_text(event.get("turn_id")) < self._id
                self._waiting.clear()
                self._begin("")
            case _ if self._is_copy:
                pass
            case "task_complete" | "turn_aborted":
                self._waiting.clear()
            case "EnteredReviewMode" | "entered_review_mode":
                self._is_review = True
            case "ExitedReviewMode" | "exited_review_mode":
                self._is_review = False
            case "UserMessage":
                blocks = [as_dict(block) for block in as_list(item.get("content"))]
                self._request("\n".join(_texts(blocks)), as_text(item.get("id")))
                for block in blocks:
                    if block.get("type") == "skill":
                        self._mention(as_text(block.get("name")), as_text(block.get("path")))
            case "user_message":
                self._request(as_text(event.get("message")), "")
            case "AgentMessage" | "agent_message":
                self._answer()
            case "CommandExecution" if item.get("source") != "user_shell":
                folder = _DRIVE.sub("", unquote(as_text(item.get("cwd")).removeprefix("file://")))
                self._shell(shell_call(item)._replace(folder=folder), as_text(item.get("id")))
                self._output(as_text(item.get("aggregated_output")))
            case "FileChange":
                for path in as_dict(item.get("changes")):
                    self._edit(path)

    def _response(self, item: dict[str, Any]) -> None:
        kind = as_text(item.get("type"))
        if kind == "message" and item.get("role") != "assistant":
            for text in _texts(item.get("content")):
                if text.startswith(_LISTING_HOLDERS):
                    self._listing(text)
                elif (skill := _INJECTED.match(text)) and not self._is_copy:
                    self._mention(skill[1], skill[2])
        elif self._is_copy:
            return
        elif kind.endswith("_call_output"):
            output = item.get("output")
            self._output(as_text(output) or "\n".join(_texts(output)))
        elif kind == "message" or kind.endswith("_call"):
            self._answer()
            for call in shell_calls(item):
                self._shell(call, as_text(item.get("call_id")))
            for path in patched_files(item):
                self._edit(path)

    def _listing(self, text: str) -> None:
        found = _ENTRIES.search(text)
        if found is None:
            return
        listing = LoggedListing(self._when, found[1].rstrip(), not self._listed, has_files=True)
        entries = listing.entries
        if self._listed:
            # The whole listing is sent again, and only what is new in it is news.
            known = set(self._listed.values())
            lines = (entry.line for entry in entries if entry.name not in known)
            listing = listing._replace(content="\n".join(lines))
        if listing.content:
            self.log.events.append(listing)
        roots = dict(_ROOT.findall(text))
        for entry in entries:
            root, _, rest = entry.file.partition("/")
            self._listed[os.path.normpath(f"{roots.get(root, root)}/{rest}")] = entry.name

    def _begin(self, key: str) -> None:
        self._key = key
        self._mentioned = set()
        self._opened = {}

    def _request(self, text: str, key: str) -> None:
        self._begin(key or f"{self._id} {self._when:.3f}")
        # /review and /init are logged as the messages that they stand for.
        if not (self._is_review or text.startswith(_INIT_PROMPT)):
            self._add_request(text.rpartition(_AFTER_IDE_NOTES)[2].strip(), self._key)
        self._is_review = False

    def _mention(self, name: str, path: str) -> None:
        self._opened.setdefault(os.path.normpath(path), None)
        if name and name not in self._mentioned:
            self._mentioned.add(name)
            self.log.events.append(LoggedRun(self._when, name[:256], Caller.USER, self._key))

    def _shell(self, call: ShellCall, key: str) -> None:
        for path, is_written in skill_files(call, self.log.cwd, self._home):
            earlier = self._opened.get(path)
            is_new = path not in self._opened or (earlier and earlier.failed)
            if is_written:
                self._edit(path)
            elif is_new and (name := self._listed.get(path) or self._name_at(path)):
                run = LoggedRun(self._when, name, Caller.MODEL, f"{key} {self._when:.3f}")
                self._opened[path] = run
                self.log.events.append(run)

    def _output(self, text: str) -> None:
        """Mark the reads that a command's output says have failed."""
        for written in _NOT_READ.findall(text) if any(self._opened.values()) else ():
            ending = os.path.normpath(written).lstrip(".")
            path = next((each for each in reversed(self._opened) if each.endswith(ending)), "")
            if run := self._opened.get(path):
                self._opened[path] = failed = run._replace(failed=True)
                self._amend(run, failed)

    def _edit(self, file: str) -> None:
        """Note an edit. To read a skill in the turn that edits it is to work on it, and no run."""
        self._touch("edit", file)
        path = os.path.normpath(os.path.join(self.log.cwd, file))
        if run := self._opened.get(path):
            self._amend(run)
        self._opened[path] = None


def _texts(content: object) -> list[str]:
    return list(filter(None, (as_text(as_dict(block).get("text")) for block in as_list(content))))
