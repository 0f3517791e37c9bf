"""Fill in each case's `expect` with what the real Claude Code does on its tree.

usage: python -m tests.conformance.record --claude PATH_TO_BINARY [--keep FOLDER] CASE.json...

The client runs in a bubblewrap jail with no network but its own loopback, an empty
environment and the case's home. It needs no account.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from skill_studio.agents.claude.bundled import BUNDLED
from tests.conformance.case import fill, lay, save, start_flags, variables

HERE = Path(__file__).resolve().parent
ROOT = "/box"
MANAGED = "/etc/claude-code"
JAIL = (
    "bwrap --unshare-net --unshare-pid --die-with-parent --clearenv --ro-bind /usr /usr "
    "--symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 "
    "--proc /proc --dev /dev --tmpfs /tmp"
)
OPENING = "opening message"
TASK = "delegated task"
MOMENT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
NO_PART_OF_A_CASE = re.compile(
    r"^(remote|site|npm)/|/\.git/|/\.in_use/|\.last_inuse_sweep$|/plugins/store/"
    r"|^home/\.(?!claude/(plugins/|skills/|settings\.json))"
)
HEADER = "The following skills are available for use with the Skill tool:\n\n"


Block = tuple[str, str]


class UnrecordableError(Exception):
    """The case asks for something that the client's requests cannot show."""


def turn_for(step: str, cwd: str) -> dict:
    verb, _, rest = step.partition(" ")
    if step in ("/clear", "resume"):
        return {"first": step, "say": OPENING, "calls": []}
    if step.startswith("/"):
        return {"say": step, "calls": []}
    if verb == "mention":
        return {"say": f'see @"{rest}"' if " " in rest else f"see @{rest}", "calls": []}
    return {"say": "go on", "calls": [tool_call(verb, rest, cwd)]}


def tool_call(verb: str, rest: str, cwd: str) -> dict:
    if verb == "agent":
        task = {"subagent_type": rest, "description": "task", "prompt": TASK}
        return {"name": "Agent", "input": {**task, "run_in_background": False}}
    if verb == "call":
        skill, _, args = rest.partition(" ")
        given = {"skill": skill, "args": args} if args else {"skill": skill}
        return {"name": "Skill", "input": given}
    given = {"file_path": str(Path(cwd, fill(rest, ROOT)))}
    if verb == "write":
        given["content"] = "x"
    return {"name": verb.title(), "input": given}


def run_client(case: dict, client: Path, folder: Path) -> dict:
    lay(case, folder, ROOT)
    cwd = f"{ROOT}/{case.get('cwd', 'project')}"
    flags = ["--allowedTools", "Write,Read", *start_flags(case, ROOT)]
    if "--permission-mode" not in flags:
        flags += ["--permission-mode", "default"]
    steps = [turn_for(step, cwd) for step in case.get("steps", [])]
    job = {
        "cwd": cwd,
        "flags": flags,
        "env": {"HOME": f"{ROOT}/home", **variables(case, ROOT)},
        "turns": [{"say": OPENING, "calls": []}, *steps],
    }
    return in_jail("scripted_model.py", job, client, folder)


def in_jail(script: str, job: object, client: Path, folder: Path) -> Any:
    """The JSON that one of our scripts prints, given `job`, with `folder` as the jail's tree."""
    jail = shlex.split(JAIL)
    jail += ["--bind", str(folder), ROOT, "--bind", str(folder / "managed"), MANAGED]
    jail += ["--ro-bind", str(client.resolve()), "/opt/claude"]
    jail += ["--ro-bind", str(HERE), "/opt/scripts"]
    done = subprocess.run(
        [*jail, "/usr/bin/python3", f"/opt/scripts/{script}"],
        input=json.dumps(job),
        stdout=subprocess.PIPE,
        text=True,
        timeout=600,
        check=True,
    )
    return json.loads(done.stdout)


def blocks(messages: list[dict]) -> Iterator[Block]:
    for message in messages:
        for part in parts_of(message["content"]):
            if part["type"] == "text":
                yield "text", part["text"]
            elif part["type"] == "tool_result":
                said = parts_of(part.get("content", ""))
                yield "result", "\n".join(each.get("text", "") for each in said)


def parts_of(content: str | list[dict]) -> list[dict]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def listing(sent: list[Block], case: dict) -> list[str]:
    """The entries announced in `sent`; a bundled skill's own text becomes `*`."""
    own = json.dumps(case.get("files", {}), ensure_ascii=False)
    entries = []
    for _, text in sent:
        if HEADER not in text:
            continue
        block = re.split(r"\n\n|\n</system-reminder>", text.split(HEADER, 1)[1])[0]
        for entry in re.split(r"\n(?=- )", block):
            name, _, described = entry[2:].partition(": ")
            is_bundled_text = name in BUNDLED and described and not is_own(described, own)
            entries.append(f"- {name}: *" if is_bundled_text else entry)
    return entries


def is_own(described: str, files: str) -> bool:
    """The listing escapes some signs, and adds to a description, so only its start is sought."""
    opening = re.split(r"[&(…]| - ", described)[0][:40]
    return opening.strip() in files


def invocation(step: str, turn: dict, sent: list[Block]) -> dict:
    for request in turn["requests"]:
        texts = [text for _, text in blocks(request)]
        if not any(OPENING in text for text in texts):
            content = next(text for text in texts if text.startswith("Base directory"))
            return {"outcome": "ran", "fork": True, "content": content}
    if not turn["requests"]:
        return {"outcome": "unknown" if turn["result"].startswith("Unknown") else "refused"}
    marker = "<command-message>" if step.startswith("/") else "Launching skill"
    for at in reversed(range(len(sent))):
        if sent[at][1].startswith(marker):
            text = next(t for _, t in sent[at + 1 :] if not t.startswith("(Re-invocation"))
            if "is already loaded above" in text:
                raise UnrecordableError(f"{step!r} repeats a call: give it other arguments.")
            return {"outcome": "ran", "fork": False, "content": text}
    results = " ".join(text for kind, text in sent if kind == "result")
    if step.startswith("/") or "Unknown skill" in results:
        return {"outcome": "unknown"}
    return {"outcome": "asks" if results.startswith("Execute skill") else "refused"}


def delegation(threads: list[list[Block]], case: dict) -> dict:
    """What a sub-agent starts with: its own listing, and the skills loaded into it."""
    for sent in threads:
        if any(text.strip() == TASK for _, text in sent):
            pairs = pairwise(text.rstrip("\n") for _, text in sent)
            preloaded = [text for before, text in pairs if before.startswith("<command-message>")]
            return {"listing": listing(sent, case), "content": "\n\n".join(preloaded)}
    raise UnrecordableError("No sub-agent of that name started.")


def observe(case: dict, turns: list[dict]) -> dict:
    seen = 0
    observed = []
    for step, turn in zip(["/clear", *case.get("steps", [])], turns, strict=True):
        threads = [list(blocks(request)) for request in turn["requests"]]
        main = [thread for thread in threads if any(OPENING in text for _, text in thread)]
        if step == "/clear":
            seen = 0
        sent = main[-1][seen:] if main else []
        seen += len(sent)
        if step.startswith("agent "):
            observed.append(delegation(threads, case))
        elif step.startswith(("/", "call ")) and step != "/clear":
            observed.append(invocation(step, turn, sent))
        else:
            observed.append({"listing": listing(sent, case)})
    text = json.dumps({**observed[0], "steps": observed[1:]})
    return json.loads(text.replace(MANAGED, "{root}/managed").replace(ROOT + "/", "{root}/"))


def installed(case: dict, client: Path) -> dict:
    """The case with the files that the client leaves once it has run the commands of `install`."""
    install = case["install"]
    with tempfile.TemporaryDirectory() as folder:
        lay({"files": install["files"]}, Path(folder), ROOT)
        codes = in_jail("installer.py", install["commands"], client, Path(folder))
        files = dict(files_left(Path(folder)))
    for name, change in install.get("then", {}).items():
        if isinstance(change, dict):
            change = json.dumps(
                merged(json.loads(files.get(name, "{}")), change), ensure_ascii=False
            )
        files[name] = change
    return case | {"install": install | {"exit_codes": codes}, "files": files}


def files_left(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not NO_PART_OF_A_CASE.search(name):
            text = MOMENT.sub("2026-12-01T00:00:00.000Z", path.read_bytes().decode())
            if name.endswith(".json"):
                text = re.sub(r"\n *", "", text)
            yield name, text.replace(f"{ROOT}/", "{root}/")


def merged(old: object, new: object) -> object:
    """`new` over `old`, key by key. A key that `new` sets to None goes."""
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    both = old | {key: merged(old.get(key), value) for key, value in new.items()}
    return {key: value for key, value in both.items() if value is not None}


def recorded(case: dict, client: Path, keep: Path | None = None) -> dict:
    if "install" in case:
        case = installed(case, client)
    with tempfile.TemporaryDirectory() as folder:
        run = run_client(case, client, Path(folder))
        if keep:
            shutil.copytree(folder, keep, symlinks=True)
    return case | {"recorded_with": run["version"], "expect": observe(case, run["turns"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claude", required=True, type=Path, help="the client's native binary")
    parser.add_argument("--keep", type=Path, help="copy each tree here, with the client's logs")
    parser.add_argument("cases", nargs="+", type=Path)
    options = parser.parse_args()
    for path in options.cases:
        keep = options.keep / path.stem if options.keep else None
        case = recorded(json.loads(path.read_text("utf-8")), options.claude, keep)
        save(case, path)
        print(f"{path.stem}: recorded with {case['recorded_with']}")


if __name__ == "__main__":
    main()
