"""Lay a case's file tree on disk. The format is in docs/dev/recording.md."""

import base64
import json
import re
import subprocess
import time
from pathlib import Path

DAY_MS = 86_400_000


def fill(text: str, root: str) -> str:
    now = int(time.time() * 1000)
    text = re.sub(r'"\{days_ago:(\d+)\}"', lambda m: str(now - int(m[1]) * DAY_MS), text)
    return text.replace("{root}", root)


def content(value: str | dict, root: str) -> bytes:
    if isinstance(value, str):
        return fill(value, root).encode()
    if "base64" in value:
        return base64.b64decode(value["base64"])
    return value["text"].encode().ljust(value["pad_to"], b"x")


def start_flags(case: dict, root: str) -> list[str]:
    """Those that the client and skill-studio are given alike."""
    flags = [fill(flag, root) for flag in case.get("flags", [])]
    if "model" in case:
        flags += ["--model", case["model"]]
    for added in case.get("add_dirs", []):
        flags += ["--add-dir", f"{root}/{added}"]
    return flags


def variables(case: dict, root: str) -> dict[str, str]:
    return {name: fill(value, root) for name, value in case.get("env", {}).items()}


def save(case: dict, path: Path) -> None:
    path.write_text(json.dumps(case, indent=1, ensure_ascii=False) + "\n", "utf-8")


def lay(case: dict, folder: Path, seen_as: str) -> None:
    """Write the tree under `folder`, which the program under test will see at `seen_as`."""
    for name in ("home", "project", "managed", case.get("cwd", "project")):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, value in case.get("files", {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content(value, seen_as))
    for name in case.get("executable", []):
        (folder / name).chmod(0o755)
    for name, target in case.get("links", {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(fill(target, seen_as))
    for name in case.get("git", ["project"]):
        subprocess.run(["git", "init", "-q", str(folder / name)], check=True)
