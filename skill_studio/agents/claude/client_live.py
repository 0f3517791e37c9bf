"""Having the installed Claude Code put one prompt to its model, and do nothing else."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skill_studio.agents.claude import client_setup
from skill_studio.agents.claude.client import STREAMING, start_flags, user_message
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
    failure_for,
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
_SIGN_IN_ERRORS = ("authentication_failed", "billing_error")


class ClaudeChooser(Chooser):
    own_tokens = 3_000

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

    def first_reply(self, lines: Iterable[bytes], *, is_plain: bool) -> Reply | None:
        model = text = ""
        for line in lines:
            event, _, _ = parse_object(line)
            if not event.get("error"):
                named = as_dict(event.get("message")).get("model") or event.get("model")
                model = as_text(named) or model
            if event.get("type") == "assistant":
                text += "".join(as_text(block.get("text")) for block in _blocks(event))
            written = text or as_text(event.get("result"))
            if reply := _reply_in(event, model, written if is_plain else None):
                return reply
        return None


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


def _reply_in(event: dict[str, Any], model: str, text: str | None) -> Reply | None:
    match event:
        case {"type": "system", "subtype": "api_retry"}:
            return _failure(event, as_text(event.get("error")), event.get("error_status"))
        case {"type": "assistant", "error": str(kind)} if kind in _SIGN_IN_ERRORS:
            said = " ".join(as_text(block.get("text")) for block in _blocks(event))
            return Failure(f"The client's sign-in was refused. {said}", ends_run=True)
        case {"type": "assistant"} if text is None:
            calls = [block for block in _blocks(event) if block.get("type") == "tool_use"]
            return _choice(calls[0], model) if calls else None
        case {"type": "stream_event", "event": {"delta": {"stop_reason": str(reason)}}}:
            return reply_without_call(reason, model, text)
        # Left alone, the client would ask the model to go on, up to three times.
        case {"type": "stream_event", "abandoned_blocks": _}:
            return BROKEN_OFF
        case {"type": "result"} if event.get("is_error") or event.get("subtype") != "success":
            return _failure(event, as_text(event.get("result")), event.get("api_error_status"))
        case {"type": "result"} if event.get("stop_reason", "end_turn") is None:
            return BROKEN_OFF
        case {"type": "result"}:
            return reply_without_call(as_text(event.get("stop_reason", "end_turn")), model, text)
    return None


def _blocks(event: dict[str, Any]) -> list[dict[str, Any]]:
    return [as_dict(block) for block in as_list(as_dict(event.get("message")).get("content"))]


def _choice(call: dict[str, Any], model: str) -> Reply:
    if call.get("name") != _TOOL:
        return ModelChoice("", model)
    if skill := as_text(as_dict(call.get("input")).get("skill")):
        return ModelChoice(skill, model)
    return Failure("The model's call names no skill.")


def _failure(event: dict[str, Any], said: str, status: object) -> Failure:
    delay = as_number(event.get("retry_delay_ms"))
    wait = None if delay is None else delay / 1000
    if isinstance(status, int):
        return failure_for(status, said, wait)
    text = f"The client got no answer. {said}".strip()
    return Failure(text, may_retry=wait is not None, wait=wait)


CHOOSER = ClaudeChooser()
