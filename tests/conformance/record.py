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
from pathlib import Path

from skill_studio.agents.claude.bundled import BUNDLED
from tests.conformance.case import fill, lay

HERE = Path(__file__).resolve().parent
ROOT, MANAGED = "/box", "/etc/claude-code"
JAIL = (
    "bwrap --unshare-net --unshare-pid --die-with-parent --clearenv --ro-bind /usr /usr --symlink usr/bin /bin "
    "--symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp"
)
OPENING = "opening message"
HEADER = "The following skills are available for use with the Skill tool:\n\n"


def turn_for(step: str, cwd: str) -> dict:
    if step.startswith("/"):
        return {"say": step, "calls": []}
    verb, _, rest = step.partition(" ")
    if verb == "call":
        skill, _, args = rest.partition(" ")
        call = {"name": "Skill", "input": {"skill": skill, **({"args": args} if args else {})}}
    else:
        extra = {"content": "x"} if verb == "write" else {}
        call = {
            "name": verb.title(),
            "input": {"file_path": str(Path(cwd, fill(rest, ROOT))), **extra},
        }
    return {"say": "go on", "calls": [call]}


def run_client(case: dict, claude: str, folder: Path) -> dict:
    lay(case, folder, ROOT)
    cwd = f"{ROOT}/{case.get('cwd', 'project')}"
    flags = ["--permission-mode", "default", "--allowedTools", "Write,Read"]
    flags += ["--model", case["model"]] if "model" in case else []
    for added in case.get("add_dirs", []):
        flags += ["--add-dir", f"{ROOT}/{added}"]
    job = {
        "cwd": cwd,
        "flags": flags,
        "env": {
            "HOME": f"{ROOT}/home",
            **{k: fill(v, ROOT) for k, v in case.get("env", {}).items()},
        },
        "turns": [
            {"say": OPENING, "calls": []},
            *(turn_for(s, cwd) for s in case.get("steps", [])),
        ],
    }
    jail = shlex.split(JAIL)
    jail += ["--bind", str(folder), ROOT, "--bind", str(folder / "managed"), MANAGED]
    jail += [
        "--ro-bind",
        claude,
        "/opt/claude",
        "--ro-bind",
        str(HERE / "scripted_model.py"),
        "/opt/model.py",
    ]
    done = subprocess.run(
        [*jail, "/usr/bin/python3", "/opt/model.py"],
        input=json.dumps(job),
        stdout=subprocess.PIPE,
        text=True,
        timeout=600,
        check=True,
    )
    return json.loads(done.stdout)


def blocks(messages: list[dict]) -> Iterator[tuple[str, str]]:
    for message in messages:
        parts = message["content"]
        for part in [{"type": "text", "text": parts}] if isinstance(parts, str) else parts:
            if part["type"] == "text":
                yield "text", part["text"]
            elif part["type"] == "tool_result":
                said = part.get("content", "")
                yield (
                    "result",
                    said if isinstance(said, str) else "\n".join(p.get("text", "") for p in said),
                )


def listing(sent: list[tuple[str, str]], case: dict) -> list[str]:
    """The entries announced in `sent`; a bundled skill's own text becomes `*`."""
    own = json.dumps(case.get("files", {}), ensure_ascii=False)
    entries = []
    for _, text in sent:
        if HEADER in text:
            block = re.split(r"\n\n|\n</system-reminder>", text.split(HEADER, 1)[1])[0]
            for entry in re.split(r"\n(?=- )", block):
                name, _, described = entry[2:].partition(": ")
                is_bundled_text = name in BUNDLED and described and described[:40] not in own
                entries.append(f"- {name}: *" if is_bundled_text else entry)
    return entries


def invocation(step: str, turn: dict, sent: list[tuple[str, str]]) -> dict:
    for request in turn["requests"]:
        texts = [text for _, text in blocks(request)]
        if not any(OPENING in text for text in texts):
            return {
                "outcome": "ran",
                "fork": True,
                "content": next(t for t in texts if t.startswith("Base directory")),
            }
    if not turn["requests"]:
        return {"outcome": "unknown" if turn["result"].startswith("Unknown") else "refused"}
    marker = "<command-message>" if step.startswith("/") else "Launching skill"
    for at in reversed(range(len(sent))):
        if sent[at][1].startswith(marker):
            text = next(t for _, t in sent[at + 1 :] if not t.startswith("(Re-invocation"))
            if "is already loaded above" in text:
                raise SystemExit(f"{step!r} repeats an earlier invocation: give it other arguments")
            return {"outcome": "ran", "fork": False, "content": text}
    results = " ".join(text for kind, text in sent if kind == "result")
    if step.startswith("/") or "Unknown skill" in results:
        return {"outcome": "unknown"}
    return {"outcome": "asks" if results.startswith("Execute skill") else "refused"}


def observe(case: dict, turns: list[dict]) -> dict:
    seen, observed = 0, []
    for step, turn in zip([None, *case.get("steps", [])], turns, strict=True):
        threads = [list(blocks(request)) for request in turn["requests"]]
        main = [thread for thread in threads if any(OPENING in text for _, text in thread)]
        sent = main[-1][seen:] if main else []
        seen += len(sent)
        invokes = step is not None and step.startswith(("/", "call "))
        observed.append(
            invocation(step, turn, sent) if invokes else {"listing": listing(sent, case)}
        )
    text = json.dumps({**observed[0], "steps": observed[1:]})
    return json.loads(text.replace(MANAGED, "{root}/managed").replace(ROOT + "/", "{root}/"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claude", required=True, help="the client's native binary")
    parser.add_argument(
        "--keep", type=Path, help="copy each tree here afterwards, with the logs the client wrote"
    )
    parser.add_argument("cases", nargs="+", type=Path)
    options = parser.parse_args()
    for path in options.cases:
        case = json.loads(path.read_text())
        with tempfile.TemporaryDirectory() as folder:
            run = run_client(case, str(Path(options.claude).resolve()), Path(folder))
            if options.keep:
                shutil.copytree(folder, options.keep / path.stem, symlinks=True)
        case |= {"recorded_with": run["version"], "expect": observe(case, run["turns"])}
        path.write_text(json.dumps(case, indent=1, ensure_ascii=False) + "\n")
        print(f"{path.stem}: recorded with {run['version']}")


if __name__ == "__main__":
    main()
