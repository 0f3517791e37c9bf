"""A scratch copy of the built-in example."""

import json
import os
import shutil
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from skill_studio.agents.registry import load_catalog
from skill_studio.core.budget import Listing
from skill_studio.core.errors import StudioError, sentence
from skill_studio.engine.conversation import Conversation
from skill_studio.engine.turns import Touched
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.world import World

_DAY_MS = 86_400_000
_ASK = "ask "
_MODEL = "claude-sonnet-4-6"
_HOUR_SECONDS = 3_600
_AGE_OF_FILES_SECONDS = 30 * 24 * _HOUR_SECONDS
_SECONDS_A_RECORD = 47
# What programs need in order to run. Anything else could point at the real home.
_KEPT_VARIABLES = (
    "PATH",
    "PATHEXT",
    "SYSTEMROOT",
    "LANG",
    "LC_ALL",
    "TERM",
    "NO_COLOR",
    "EDITOR",
    "VISUAL",
)


@contextmanager
def scratch_demo(outer: World) -> Iterator[World]:
    with scratch_folder() as folder:
        try:
            world = lay_demo(folder.resolve(), outer)
        except OSError as error:
            raise StudioError(
                f"The demo could not be laid out in {folder.parent}. {sentence(error)}"
            ) from None
        yield world


def lay_demo(home: Path, outer: World) -> World:
    demo = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    values = {
        "{home}": json.dumps(home.as_posix())[1:-1],
        "{python}": json.dumps(sys.executable)[1:-1],
        '"{yesterday}"': str(int(outer.now * 1000) - _DAY_MS),
    }
    newest = demo["files"].pop(demo["newest"])
    for name, text in demo["files"].items():
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        _write(home / _on_disk(name), text)
    for name, target in demo["links"].items():
        _link(home / _on_disk(name), _on_disk(target))
    # The logs are later than these, as they would be in a real home.
    long_ago = outer.now - _AGE_OF_FILES_SECONDS
    for path in home.rglob("*"):
        if not path.is_symlink():
            os.utime(path, (long_ago, long_ago))
    env = {name: outer.env[name] for name in _KEPT_VARIABLES if name in outer.env}
    env["HOME"] = str(home)
    env["USERPROFILE"] = str(home)
    world = World(
        home=home,
        cwd=home / "shop",
        env=env,
        now=outer.now,
        managed_dir=home / "managed",
        is_demo=True,
    )
    _write_logs(world, demo["conversations"])
    _write(home / demo["newest"], newest)
    os.utime(home / demo["newest"], (outer.now, outer.now))
    return world


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _on_disk(name: str) -> str:
    """A name that is stored as UTF-8, even where the locale cannot spell it."""
    return os.fsdecode(name.encode())


def _write_logs(world: World, conversations: list[dict[str, Any]]) -> None:
    """The logs that the agent would have left, had it been taken through these steps."""
    catalog = load_catalog(world)
    assert catalog.rules.log_index
    folder = catalog.rules.log_index(world).folder_for(world.cwd)
    folder.mkdir(parents=True)
    for conversation in conversations:
        began = world.now - conversation["hours_ago"] * _HOUR_SECONDS
        records = [_listing_record(catalog.listing, is_initial=True)]
        played = Conversation(catalog)
        for step in conversation["steps"]:
            if step.startswith(_ASK):
                records += _request_records(step.removeprefix(_ASK))
                continue
            played = played.then(step)
            turn = played.turns[-1]
            records.append(_step_record(turn.step, f"{conversation['id']}-{len(records)}"))
            if isinstance(turn, Touched) and turn.listing.entries:
                records.append(_listing_record(turn.listing, is_initial=False))
        for serial, record in enumerate(records):
            when = datetime.fromtimestamp(began + _SECONDS_A_RECORD * serial, UTC).isoformat()
            record.update(cwd=str(world.cwd), timestamp=when, version="2.1.358")
        path = folder / f"{conversation['id']}.jsonl"
        lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
        path.write_text("".join(lines), "utf-8")
        os.utime(path, (began, began))


def _listing_record(listing: Listing, *, is_initial: bool) -> dict[str, object]:
    attachment = {
        "type": "skill_listing",
        "isInitial": is_initial,
        "content": "\n".join(listing.lines),
    }
    return {"type": "attachment", "attachment": attachment}


def _request_records(text: str) -> list[dict[str, object]]:
    reply = {"model": _MODEL, "content": [{"type": "text", "text": "I will."}]}
    return [{"type": "user", "message": {"content": text}}, {"type": "assistant", "message": reply}]


def _step_record(step: str, call_id: str) -> dict[str, object]:
    verb, _, rest = step.partition(" ")
    if verb.startswith("/"):
        typed = (
            f"<command-message>{verb[1:]}</command-message>\n<command-name>{verb}</command-name>"
        )
        return {"type": "user", "message": {"content": typed}}
    call: dict[str, object] = {"type": "tool_use", "id": call_id}
    if verb == "call":
        call.update(name="Skill", input={"skill": rest})
    else:
        call.update(name=verb.title(), input={"file_path": rest})
    return {"type": "assistant", "message": {"model": _MODEL, "content": [call]}}


def _link(path: Path, target: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        # Windows allows links only in developer mode.
        shutil.copytree(path.parent / target, path)
