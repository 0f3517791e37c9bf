"""OpenAI's chat format, through its official SDK."""

from typing import Any

import openai

from skill_studio.engine.chooser import ModelChoice, Reply, Usage, reply_without_call
from skill_studio.engine.trace_tools import Tool
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.triggers.live import streams
from skill_studio.triggers.live.addresses import CHAT_PATH


class ChatConnection(streams.ApiConnection):
    def __init__(self, url: str, key: str) -> None:
        self._omitted: dict[str, Any] = {} if key else {"Authorization": openai.omit}
        with streams.without_variables("OPENAI_"):
            # The SDK refuses an empty key, but takes a function that gives one.
            self._client = openai.OpenAI(
                base_url=url.removesuffix(CHAT_PATH),
                api_key=key or (lambda: ""),
                max_retries=0,
                timeout=streams.socket_timeout(),
                http_client=streams.http_client(),
            )

    def start(self, request: dict[str, Any]) -> streams.Stream:
        turns = [{"role": "system", "content": request["system"]}, *request["messages"]]
        chat: dict[str, Any] = {
            "model": request["model"],
            "max_completion_tokens": request["max_tokens"],
            "messages": [{**turn, "content": _joined(turn["content"])} for turn in turns],
            "stream_options": {"include_usage": True},
        }
        if "tools" in request:
            chat["tools"] = [_function(tool) for tool in request["tools"]]
        create = self._client.chat.completions.create
        stream: streams.Stream = create(**chat, stream=True, extra_headers=self._omitted)
        return stream

    def reading(self, tool: Tool | None) -> streams.ReplyReader:
        return ChatReading(tool)

    def close(self) -> None:
        self._client.close()


def _joined(content: str | list[dict[str, Any]]) -> str:
    """One text, as many servers take no list of parts."""
    return content if isinstance(content, str) else "\n\n".join(part["text"] for part in content)


def _function(tool: dict[str, Any]) -> dict[str, Any]:
    named = {"name": tool["name"], "description": tool["description"]}
    return {"type": "function", "function": {**named, "parameters": tool["input_schema"]}}


class ChatReading(streams.ReplyReader):
    def __init__(self, tool: Tool | None) -> None:
        self.usage = Usage()
        self._tool = tool
        self._model = self._text = self._name = self._arguments = self._end = ""
        self._has_refused = False
        self._first_call: dict[str, Any] | None = None

    def take(self, event: streams.Event) -> None:
        self.usage.note(event.get("usage"))
        self._model = as_text(event.get("model")) or self._model
        for choice in map(as_dict, as_list(event.get("choices"))):
            delta = as_dict(choice.get("delta"))
            self._text += as_text(delta.get("content"))
            self._has_refused |= bool(delta.get("refusal"))
            self._end = as_text(choice.get("finish_reason")) or self._end
            for piece in map(as_dict, as_list(delta.get("tool_calls"))):
                self._take_call(piece)

    def _take_call(self, piece: dict[str, Any]) -> None:
        first = self._first_call = self._first_call or piece
        # Some servers give every call the index 0, and only its id tells them apart.
        is_same_id = (piece.get("id") or first.get("id")) == first.get("id")
        if is_same_id and piece.get("index") == first.get("index"):
            function = as_dict(piece.get("function"))
            self._name = self._name or as_text(function.get("name"))
            self._arguments += as_text(function.get("arguments"))

    def reply(self) -> Reply | None:
        if self._name and self._tool:
            choice = streams.choice_in(self._tool, self._name, self._arguments, self._model)
            if isinstance(choice, ModelChoice) or self._end in ("tool_calls", "stop"):
                return choice
        if not self._end:
            return None
        reason = "tool_calls" if self._name and not self._tool else self._end
        text = None if self._tool else self._text
        return reply_without_call("refusal" if self._has_refused else reason, self._model, text)
