"""Having the installed Claude Code put one prompt to its model, and do nothing else."""

import json
import re
import time
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from typing import Any

from skill_studio.agents.claude import client_setup
from skill_studio.agents.claude.client import STREAMING, start_flags, user_message
from skill_studio.agents.claude.instructions import instructions
from skill_studio.agents.claude.settings import without_project
from skill_studio.core.secrets import is_secret_name
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import (
    BROKEN_OFF,
    WRITER_ROLE,
    Chooser,
    Failure,
    Listed,
    ModelChoice,
    Reply,
    Start,
    Usage,
    failure_for,
    limit_reached,
    reply_without_call,
)
from skill_studio.sources import mirror
from skill_studio.sources.json_files import (
    JsonFile,
    as_dict,
    as_list,
    as_number,
    as_text,
    parse_object,
)

_TOOL = "Skill"
# The model is offered at most one tool, which needs an approval that this mode never gives.
_ONE_REPLY = (
    "--permission-mode=dontAsk",
    "--max-turns=1",
    "--no-session-persistence",
    "--include-partial-messages",
)
_PLAIN = ("--tools=", "--disable-slash-commands", f"--system-prompt={WRITER_ROLE}")
_PINS = {
    # It announces a retry with the server's delay. We stop it there, and count the retry as ours.
    "CLAUDE_CODE_MAX_RETRIES": "1",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    # Left alone, it takes a refused request to two older models.
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    **client_setup.QUIET,
    # A project's settings may name plugins to fetch, and its git config a monitor to run.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.fsmonitor",
    "GIT_CONFIG_VALUE_0": "false",
    "npm_config_offline": "true",
}
# The client would run a leading /command, and send the file that an @path names.
_ACTED_ON = re.compile(r"\A\s*(?=/)|(?<![A-Za-z0-9])(?=@)")
_ESCAPE = "\\\\"


class ClaudeChooser(Chooser):
    own_tokens = 3_000
    # After HTTP 400 it leaves out one new feature after another.
    unseen_retries = 3

    def destination(self, catalog: Catalog) -> str:
        return _own_variables(catalog).get("ANTHROPIC_BASE_URL", "")

    def secrets(self, catalog: Catalog) -> list[str]:
        own = _own_variables(catalog)
        keys = [value for name, value in own.items() if is_secret_name(name)]
        return [*keys, own.get("ANTHROPIC_CUSTOM_HEADERS", "")]

    def notes(self, catalog: Catalog) -> list[str]:
        notes = []
        own = _own_files(catalog)
        for file in catalog.survey.settings.files:
            if file in own:
                continue
            env = as_dict(file.data.get("env"))
            ignored = sorted(env.keys() - client_setup.listing_variables(env).keys())
            if file.data.get("apiKeyHelper"):
                ignored.append("apiKeyHelper")
            if ignored:
                place = catalog.world.pretty(file.path)
                notes.append(f"These are ignored in {place}: {', '.join(ignored)}.")
        return notes

    def instructions(self, catalog: Catalog) -> list[str]:
        return instructions(catalog.survey)

    def start(self, catalog: Catalog, scratch: Path, listed: Listed) -> Start:
        world = catalog.world
        pins = dict(_PINS)
        if world.budget:
            pins["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(world.budget)
        if listed is not Listed.ITS_OWN:
            # Its listing is one of the attachments. The tool and CLAUDE.md are not.
            pins["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"
        if listed is Listed.NONE:
            pins["CLAUDE_CODE_DISABLE_CLAUDE_MDS"] = "1"
        guards = scratch / "guards.json"
        mirror.write_json(guards, _guards(catalog, pins))
        words = [*STREAMING, *_ONE_REPLY, "--settings", str(guards)]
        words += _PLAIN if listed is Listed.NONE else [f"--tools={_TOOL}"]
        words += [flag for flag in start_flags(world) if not flag.startswith("--permission-mode")]
        if world.model:
            words.append(f"--model={world.model}")
        homes = dict.fromkeys(("HOME", "USERPROFILE"), str(world.home))
        return Start(words, {**world.env, **homes, **pins})

    def message(self, prompt: str, listing: str = "") -> str:
        typed = _ACTED_ON.sub(_ESCAPE, prompt)
        if not listing:
            return user_message(typed)
        # The client acts on the last block only.
        texts = (f"<system-reminder>\n{listing}\n</system-reminder>", typed)
        return user_message([{"type": "text", "text": text} for text in texts])

    def first_reply(
        self, lines: Iterable[bytes], usage: Usage | None, *, is_plain: bool
    ) -> Reply | None:
        model = text = ""
        limit_ends = None
        has_streamed = False
        call: Reply | None = None
        for line in lines:
            event, _, _ = parse_object(line)
            if usage:
                usage.note_event(as_dict(event.get("event")) or {"message": event.get("message")})
            if not event.get("error"):
                named = as_dict(event.get("message")).get("model") or event.get("model")
                model = as_text(named) or model
            match event:
                case {"type": "stream_event"}:
                    has_streamed = True
                case {"type": "assistant"}:
                    text += _text_in(event)
                case {"rate_limit_info": {"status": "rejected", "resetsAt": int(end) | float(end)}}:
                    limit_ends = end
            written = (text or as_text(event.get("result"))) if is_plain else None
            reply = _failure_in(event, limit_ends) or _reply_in(event, model, written)
            if reply and usage and has_streamed and event.get("type") == "assistant":
                # The true number of input tokens may come only with the end of the message.
                call = call or reply
            elif reply:
                return call or reply
        return call


def _guards(catalog: Catalog, pins: dict[str, str]) -> dict[str, Any]:
    """The guarding settings for a live run.

    Where `verify` blanks a variable or a helper, the user's own value stands here.
    """
    guards = client_setup.guarding_settings(catalog.survey, pins)
    own = _own_variables(catalog)
    env = guards["env"]
    for file in _own_files(catalog):
        for key, value in file.data.items():
            if isinstance(value, str) and guards.get(key) == "":
                guards[key] = value
        # Our file takes the place of the user's --settings.
        if file.path in (catalog.world.settings, Path("--settings")):
            env = dict.fromkeys(as_dict(file.data.get("env")), "") | env
    for name, value in env.items():
        if not value:
            env[name] = own.get(_spelling(name, catalog), "")
    guards["env"] = env
    guards["permissions"] = {**guards.get("permissions", {}), "ask": [_TOOL]}
    return guards


def _own_files(catalog: Catalog) -> list[JsonFile]:
    """The user's own settings files, strongest first, so that a helper's first value stays."""
    return list(reversed(without_project(catalog.world, catalog.survey.settings).files))


def _own_variables(catalog: Catalog) -> dict[str, str]:
    """The client's environment as it would be if the project had no settings."""
    state = catalog.survey.settings.state
    files = _own_files(catalog)
    if state:
        files.append(state)
    variables = dict(catalog.world.env)
    for file in reversed(files):
        for name, value in as_dict(file.data.get("env")).items():
            text = value if isinstance(value, str) else json.dumps(value)
            variables[_spelling(name, catalog)] = text
    return variables


def _spelling(variable: str, catalog: Catalog) -> str:
    return variable.upper() if catalog.world.platform == "win32" else variable


def _failure_in(event: dict[str, Any], limit_ends: float | None) -> Failure | None:
    """The error that an event tells of. `limit_ends` is known once a usage limit was announced."""
    match event:
        case {"type": "system", "subtype": "api_retry"}:
            wait = (as_number(event.get("retry_delay_ms")) or 0) / 1000
            said = as_text(event.get("error"))
            if isinstance(status := event.get("error_status"), int):
                return _stopping_at_refusal(status, failure_for(status, said, wait))
            return Failure(f"The client got no answer. {said}".strip(), may_retry=True, wait=wait)
        case {"type": "system", "subtype": "model_fallback"}:
            said = as_text(event.get("content"))
            return Failure(f"The request was refused. {said}", ends_run=True, is_cut_short=True)
        case {"type": "assistant", "error": "authentication_failed"}:
            return Failure(f"The client's sign-in was refused. {_text_in(event)}", ends_run=True)
        case {"type": "assistant", "error": "billing_error"}:
            return limit_reached(_text_in(event), None)
        case {"type": "result"} if event.get("is_error") or event.get("subtype") != "success":
            return _last_failure(event, limit_ends)
    return None


def _last_failure(result: dict[str, Any], limit_ends: float | None) -> Failure:
    """The error at which the client gave up. It announced no retry, so none is allowed."""
    said = as_text(result.get("result"))
    if limit_ends:
        return limit_reached(said, max(limit_ends - time.time(), 0))
    if isinstance(status := result.get("api_error_status"), int):
        code = as_text(result.get("api_error"))
        return _stopping_at_refusal(
            status, failure_for(status, said, code=code, should_retry=False)
        )
    return Failure(f"The client got no answer. {said}".strip())


def _stopping_at_refusal(status: int, failure: Failure) -> Failure:
    """The failure, which ends the run if it is a refusal: each one costs unseen retries."""
    is_refusal = status < HTTPStatus.INTERNAL_SERVER_ERROR and not failure.may_retry
    return failure._replace(ends_run=failure.ends_run or is_refusal)


def _reply_in(event: dict[str, Any], model: str, text: str | None) -> Reply | None:
    match event:
        case {"type": "assistant"} if text is None:
            calls = [block for block in _blocks(event) if block.get("type") == "tool_use"]
            return _choice(calls[0], model) if calls else None
        case {"type": "stream_event", "event": {"delta": {"stop_reason": str(reason)}}}:
            return reply_without_call(reason, model, text)
        # Left alone, the client would ask the model to go on, up to three times.
        case {"type": "stream_event", "abandoned_blocks": _}:
            return BROKEN_OFF
        case {"type": "result"} if event.get("stop_reason", "end_turn") is None:
            return BROKEN_OFF
        case {"type": "result"}:
            return reply_without_call(as_text(event.get("stop_reason", "end_turn")), model, text)
    return None


def _blocks(event: dict[str, Any]) -> list[dict[str, Any]]:
    return [as_dict(block) for block in as_list(as_dict(event.get("message")).get("content"))]


def _text_in(event: dict[str, Any]) -> str:
    return "".join(as_text(block.get("text")) for block in _blocks(event))


def _choice(call: dict[str, Any], model: str) -> Reply:
    if call.get("name") != _TOOL:
        return ModelChoice("", model)
    if skill := as_text(as_dict(call.get("input")).get("skill")):
        return ModelChoice(skill, model)
    return Failure("The model's call names no skill.")


CHOOSER = ClaudeChooser()
