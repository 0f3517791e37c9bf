"""Servers for the tests. As a script, this is a small one that behaves as `SCRIPT` says."""

import hashlib
import itertools
import json
import os
import signal
import subprocess
import sys
import threading

SECRET = "hunter2-correct-horse"


def scripted(**behaviour):
    """A scripted server's configuration. Its behaviour goes by `env`, to keep it off the screen."""
    return {
        "command": sys.executable,
        "args": ["-I", "-S", __file__],
        "env": {"SCRIPT": json.dumps(behaviour)},
    }


def configure(machine, file="project/.mcp.json", **servers):
    return machine.write(file, {"mcpServers": servers})


def skill_file(name, body="Body.\n", description="Does a thing."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}"


def entry(name, text):
    uri, data = f"skill://{name}/SKILL.md", text.encode()
    listed = {"uri": uri, "digest": f"sha256:{hashlib.sha256(data).hexdigest()}", "size": len(data)}
    return {
        "uri": uri,
        "frontmatter": {"name": name, "description": "Does a thing."},
        "resources": [listed],
    }


def skills_page(entries, cursor, script):
    """One entry a page. With `pages="blank"`, the second page's cursor is the empty string."""
    at = 0
    if cursor is not None:
        at = int(cursor or 1)
    page = {"skills": entries[at : at + 1]}
    pages = script.get("pages")
    if pages == "same":
        page["nextCursor"] = "1"
    elif pages == "blank" and at == 0:
        page["nextCursor"] = ""
    elif pages == "endless" or at + 1 < len(entries):
        page["nextCursor"] = str(at + 1)
    return page


def result_for(method, params, script):
    texts = {
        name: text * script.get("repeat", 1) for name, text in script.get("skills", {}).items()
    }
    if method == "initialize":
        offers = {"prompts": {}, "resources": {}}
        offers |= (
            {} if script.get("is_old") else {"extensions": {"io.modelcontextprotocol/skills": {}}}
        )
        return {
            "protocolVersion": script.get("version", "2025-11-25"),
            "capabilities": offers,
            "serverInfo": {"name": "s", "version": "1"},
        }
    if method == "skills/list":
        entries = [*itertools.starmap(entry, texts.items()), *script.get("entries", [])]
        return skills_page(entries, params.get("cursor"), script)
    if method == "resources/list":
        uris = [f"skill://{name}/SKILL.md" for name in texts] + script.get("resources", [])
        return {"resources": [{"uri": uri, "name": uri} for uri in uris]}
    if method == "resources/read" and (text := texts.get(params["uri"].split("/")[2])):
        return {"contents": [{"uri": params["uri"], "text": text + script.get("tamper", "")}]}
    if method == "prompts/list" and "prompts" in script:
        return {"prompts": script["prompts"]}
    if method == "prompts/get" and "says" in script:
        text = script["says"].format(
            argv=sys.argv[1:], env=os.environ, cwd=os.getcwd(), **params["arguments"]
        )
        return {"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}
    return None


def misbehave(act):
    everything = f"{' '.join(sys.argv[1:])} {os.environ.get('PLAIN')}"
    if act == "die":
        sys.exit(f"starting\nError: no database {everything}\nbye")
    if act == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        threading.Event().wait(120)
    floods = {"line": (1, b"x"), "stderr": (2, b"noise\n"), "junk": (1, b"not json\n")}
    while act in floods:
        os.write(floods[act][0], floods[act][1] * 10_000)
    return (
        {"error": {"code": -32000, "message": f"refused {everything}"}}
        if act == "refuse"
        else {"result": {}}
    )


def start_family(pipe):
    """Everyone holds the named pipe open, so its reader sees the end only when all are gone."""
    held = os.open(pipe, os.O_WRONLY)
    for leaves_group in {False, sys.platform == "linux"}:
        stubborn = ["sh", "-c", "trap '' TERM; sleep 120; :"]
        subprocess.Popen(stubborn, pass_fds=[held], start_new_session=leaves_group)
    os.write(held, b"!")


def serve(script):
    if "family" in script:
        start_family(script["family"])
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        if request["method"] == script.get("at"):
            answer = misbehave(script["act"])
        else:
            result = result_for(request["method"], request.get("params") or {}, script)
            answer = (
                {"result": result}
                if result
                else {"error": {"code": -32601, "message": "Not found"}}
            )
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


if __name__ == "__main__":
    serve(json.loads(os.environ["SCRIPT"]))
