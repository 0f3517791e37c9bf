"""Whatever a file or an argument holds, a command ends in a result, a finding or a refusal."""

import json
import random

import pytest

from skill_studio.agents.registry import AGENTS
from tests.generating import BROKEN_JSON, YAML_BITS, damaged, random_text
from tests.logs import RECORDED, write_log
from tests.machine import HEALTHY, skill_text

FIELDS = {
    "name": "good",
    "description": HEALTHY,
    "when_to_use": "Asked",
    "arguments": ["a", "b"],
    "argument-hint": "[a]",
    "allowed-tools": "Read Bash(git *)",
    "paths": ["src/**", "*.{ts,md}"],
    "context": "fork",
    "user-invocable": True,
    "metadata": {"version": "1"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./check.sh"}]}]},
}
BODY = "$a $0 $ARGUMENTS[1] $ARGUMENTS ${CLAUDE_SKILL_DIR} !`git log $1` [more](more.md)\n"
SERVER = {"command": "run", "args": ["it"], "env": {"A": "${B}"}, "type": "stdio"}
REMOTE = {"url": "https://example.test/mcp?key=1", "headers": {"A": "b"}, "type": "http"}
SERVERS = {"near": SERVER, "far": REMOTE}
CLAUDE = {
    "model": "claude-sonnet-4-6",
    "env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "100"},
    "skillOverrides": {"good": "name-only"},
    "permissions": {
        "allow": ["Bash(git *)"],
        "deny": ["Skill(good *)"],
        "additionalDirectories": ["../home"],
    },
}
CODEX = {
    "model": "some-model",
    "model_context_window": 1_000,
    "features": {"omit_skill_descriptions": False},
    "skills": {"config": [{"name": "good", "enabled": False}, {"path": "~/good", "enabled": True}]},
    "mcp_servers": SERVERS,
}
COPILOT = {
    "disabledSkills": ["good"],
    "skillDirectories": ["~/more"],
    "ignoredSkillsLocations": ["~/less"],
}
GEMINI = {"skills": {"enabled": True, "disabled": ["good"]}, "mcpServers": SERVERS}
OPENCODE = {
    "permission": {"*": "ask", "skill": {"go*": "deny"}},
    "skills": {"paths": ["~/more"]},
    "mcp": {"near": {"command": ["run", "it"], "environment": {"A": "b"}}, "far": REMOTE},
}
SETTINGS = [
    ("claude", "project/.claude/settings.local.json", CLAUDE),
    ("classic", "managed/managed-settings.json", CLAUDE),
    ("vscode", "project/.vscode/mcp.json", {"servers": SERVERS}),
    ("copilot", "home/.copilot/settings.json", COPILOT),
    ("copilot", "home/.copilot/mcp-config.json", {"mcpServers": SERVERS}),
    ("codex", "home/.codex/config.toml", CODEX),
    ("gemini", "project/.gemini/settings.json", GEMINI),
    ("opencode", "project/opencode.json", OPENCODE),
]


@pytest.fixture
def chance(request):
    return random.Random(request.node.name)


def install(machine, text):
    for folder in (".claude", ".agents"):
        machine.write(f"project/{folder}/skills/good/SKILL.md", text)


def answered(machine, *words, codes=(0, 1)):
    result = machine.run(*words)
    assert result.code in codes and (result.out or result.err or words[0] == "render"), words
    assert not {"\x1b", "\0"} & set(result.out + result.err), words
    return result


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return (
        f"[{', '.join(map(as_toml, value))}]"
        if isinstance(value, list)
        else json.dumps(value).replace("null", "nan")
    )


def saved_as(name, data):
    if name.endswith(".toml") and isinstance(data, dict):
        return "".join(f"{key} = {as_toml(value)}\n" for key, value in data.items())
    return json.dumps(data)


@pytest.mark.parametrize("agent", AGENTS)
def test_any_skill_file_is_explained(machine, chance, agent):
    for _ in range(12):
        fields = {key: damaged(chance, FIELDS[key], 0.3) for key in FIELDS if chance.random() < 0.7}
        pieces = list(
            skill_text(
                "\n".join(f"{key}: {json.dumps(value)}" for key, value in fields.items()), BODY
            )
        )
        for bit in chance.choices(YAML_BITS, k=chance.choice([0, 0, 1, 4])):
            pieces.insert(chance.randrange(len(pieces)), bit)
        install(
            machine,
            "".join(pieces).encode(chance.choice([*["utf-8"] * 6, "utf-16", "gbk"]), "replace"),
        )
        assert "verdict" in answered(machine, "why", "good", "--json", "--agent", agent).json
        answered(
            machine,
            "why",
            "good",
            "--file",
            "src/a.ts",
            "--prompt",
            "release notes",
            "--agent",
            agent,
        )
        answered(machine, "render", "good", "x", "--agent", agent)
        answered(machine, "lint", "--fix", "--unsafe", "--dry-run", "--agent", agent)


@pytest.mark.parametrize(
    ("agent", "name", "sound"), SETTINGS, ids=[name for _, name, _ in SETTINGS]
)
def test_any_settings_file_leaves_the_skill_in_sight(machine, chance, agent, name, sound):
    install(machine, skill_text(f"name: good\ndescription: {HEALTHY}", BODY))
    for text in [*BROKEN_JSON, *(saved_as(name, damaged(chance, sound)) for _ in range(15))]:
        machine.write(name, text)
        listed = answered(machine, "list", "--json", "--agent", agent, codes=(0,)).json["skills"]
        assert "good" in {skill["name"] for skill in listed}, text
        for words in (
            ["why", "good"],
            ["lint"],
            ["render", "good"],
            ["disable", "good", "--dry-run"],
        ):
            answered(machine, *words, "--agent", agent)


def test_any_json_as_a_log_line(machine, chance):
    machine.skill("good")
    recorded = [json.loads(line) for line in RECORDED.read_text("utf-8").splitlines()]
    recorded = [row | {"cwd": str(machine.cwd)} for row in recorded]
    for _ in range(20):
        rows = [json.dumps(damaged(chance, row, 0.08)) for row in recorded] + chance.sample(
            BROKEN_JSON, 2
        )
        write_log(machine, {"type": "user"}, *(row.encode() for row in rows))
        assert "conversations" in answered(machine, "history", "--json", codes=(0,)).json
        for words in (["history"], ["history", "last"], ["why", "good"], ["budget"]):
            answered(machine, *words)


@pytest.mark.parametrize("agent", AGENTS)
def test_any_text_as_an_argument(machine, chance, agent):
    install(machine, skill_text(f"name: good\ndescription: {HEALTHY}\narguments: a", BODY))
    machine.skill("waiting", f"description: {HEALTHY}\npaths: '*.ts'")
    write_log(machine, {"type": "user"})
    for _ in range(8):
        text, other = random_text(chance), random_text(chance)
        assert answered(
            machine, "render", "--json", "--agent", agent, "--", "good", text, other
        ).json["content"]
        for command in ("why", "render", "lint", "history", "match"):
            answered(machine, command, "--agent", agent, "--", text, codes=(0, 1, 2))
        answered(
            machine,
            "why",
            "waiting",
            f"--file={text}",
            f"--prompt={other}",
            "--agent",
            agent,
            codes=(0, 1, 2),
        )
        steps = [f"{verb} {text}" for verb in ("read", "/good", "call good")]
        answered(machine, "simulate", *steps, "--agent", agent, codes=(0, 1, 2))
