"""Anthropic's Messages format, through its official SDK."""

from typing import Any

import anthropic

from skill_studio.engine.chooser import Reply, Usage, reply_without_call
from skill_studio.engine.trace_tools import Tool
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.triggers.live import streams


class MessagesConnection(streams.ApiConnection):
    def __init__(self, url: str, key: str) -> None:
        omitted: dict[str, Any] = {} if key else {"Authorization": anthropic.omit}
        with streams.without_variables("ANTHROPIC_"):
            # Any `api_key`, even an empty one, ends the SDK's search for profiles.
            self._client = anthropic.Anthropic(
                base_url=url,
                api_key=key,
                default_headers=omitted,
                max_retries=0,
                timeout=streams.socket_timeout(),
                open_telemetry=False,
                http_client=streams.http_client(),
            )

    def start(self, request: dict[str, Any]) -> streams.Stream:
        stream: streams.Stream = self._client.messages.create(**request, stream=True)
        return stream

    def reading(self, tool: Tool | None) -> streams.ReplyReader:
        return MessagesReading(tool)

    def close(self) -> None:
        self._client.close()


class MessagesReading(streams.ReplyReader):
    def __init__(self, tool: Tool | None) -> None:
        self.usage = Usage()
        self._tool = tool
        self._model = self._text = self._arguments = ""
        self._call: dict[str, Any] = {}
        self._reply: Reply | None = None

    def take(self, event: streams.Event) -> None:
        self.usage.note_event(event)
        if self._reply:
            return
        match event:
            case {"type": "message_start", "message": message}:
                self._model = as_text(as_dict(message).get("model"))
            case {"content_block": {"type": "tool_use"} as block} if self._tool:
                self._call = dict(block)
            case {"delta": {"partial_json": str(piece)}}:
                self._arguments += piece
            case {"content_block": {"text": str(piece)}} | {"delta": {"text": str(piece)}}:
                self._text += piece
            case {"type": "content_block_stop"} if self._call and self._tool:
                given = self._arguments or as_dict(self._call.get("input"))
                name = self._call.get("name")
                self._reply = streams.choice_in(self._tool, name, given, self._model)
            case {"delta": {"stop_reason": str(reason)}} if not self._call:
                text = None if self._tool else self._text
                self._reply = reply_without_call(reason, self._model, text)

    def reply(self) -> Reply | None:
        return self._reply
