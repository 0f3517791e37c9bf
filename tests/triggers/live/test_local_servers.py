"""Cut prompts, and which model is named."""

import json

import pytest

from skill_studio.core.text import estimate_tokens
from skill_studio.triggers.live.cuts import cut_failure


@pytest.fixture
def crowded(machine):
    for number in range(20):
        machine.skill(f"other-{number}", f"description: {'Handles some other thing. ' * 12}")


@pytest.mark.usefixtures("crowded")
def test_an_answer_to_a_cut_prompt_is_not_trusted_or_saved(server, api):
    server.tests(["first [call notes]"])
    # As Ollama does, it guesses at the start and counts at the end.
    api.first_usage, api.last_usage = {"input_tokens": 2_000}, {"input_tokens": 512}
    result = server.tests(["[call notes]"])
    assert "cut the prompt: it read 512" in result.err
    assert (result.code, result.json["errors"]) == (1, 1)
    api.last_usage = {"input_tokens": 2_100}
    assert server.outcomes(["[call notes]"]) == ["fired"]
    assert server.count() == 4


@pytest.mark.usefixtures("crowded")
@pytest.mark.parametrize(
    "usage",
    [
        {},
        {"input_tokens": 0},
        {"input_tokens": 40, "cache_read_input_tokens": 2_000},
        {"input_tokens": 40, "cache_creation_input_tokens": 2_000},
    ],
)
def test_cached_or_uncounted_tokens_are_no_cut(server, api, usage):
    api.first_usage = api.last_usage = usage
    assert server.outcomes(["[call notes]"]) == ["fired"]


@pytest.mark.parametrize(
    ("read", "sent", "is_local", "is_cut"),
    [
        (4_096, "word " * 3_000, True, True),
        (4_096, "word " * 3_000, False, False),
        (4_090, "word " * 3_000, True, False),
        (4_096, "word " * 1_000, True, False),
        (1_024, "word " * 700, True, False),
        (900, "слово " * 500, True, False),
        (500, "写周报" * 1_000, False, True),
    ],
    ids=lambda value: str(value)[:5],
)
def test_what_counts_as_a_cut(read, sent, is_local, is_cut):
    assert bool(cut_failure(read, sent, estimate_tokens(sent), is_local=is_local)) == is_cut


def test_a_cut_shows_through_the_client_after_the_call(agent):
    call = {"type": "tool_use", "name": "Skill", "input": {"skill": "notes"}}
    start = {"type": "message_start", "message": {"usage": {"input_tokens": 3_000}}}
    end = {"delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": 512}}
    events = [
        {"type": "stream_event", "event": start},
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user"},
        {"type": "stream_event", "event": end},
    ]
    agent.machine.env |= {"EVENTS": json.dumps(events), "ANTHROPIC_BASE_URL": "http://localhost:1"}
    result = agent.tests(["[events]"])
    assert "cut the prompt" in result.json["live"]["stopped"]
    assert "claude-" not in result.err


def test_no_model_is_assumed_for_a_local_server(server, api):
    result = server.run("match", "[call notes]")
    assert result.code == 0
    assert "claude" not in result.out + result.err + api.requests[0].body["model"]


def test_a_server_that_wants_a_name_gets_advice(server, api):
    api.always, api.error = "[status 404]", {"message": "model 'default' not found"}
    assert "--model" in server.run("match", "x").err


def test_a_local_gateway_with_a_key_is_asked_for_the_agents_model(endpoint, api):
    endpoint.machine.env["MY_KEY"] = "plainword"
    endpoint.run("match", "x", "--key-env", "MY_KEY")
    assert api.requests[0].body["model"] == "claude-opus-5-6"


@pytest.mark.parametrize(
    ("alias", "name"), [("best", "claude-opus-5-6"), ("Fable[1m]", "claude-fable-5-2")]
)
def test_an_alias_is_resolved(endpoint, api, alias, name):
    assert f"to {name}:" in endpoint.run("match", "x", "--model", alias).err
    assert api.requests[0].body["model"] == name


def test_codex_is_tested_on_its_own_model_and_listing(chat, api):
    machine = chat.machine
    machine.write(
        "project/.agents/skills/x/SKILL.md", "---\nname: ship\ndescription: Sends.\n---\n"
    )
    remote = ["--endpoint", "https://example.invalid/v1/chat/completions"]
    assert "to gpt-" in machine.run("match", "x", "--live", "--agent", "codex", *remote).err
    chat.run("match", "x", "--agent", "codex")
    assert api.requests[0].body["model"].startswith("gpt-")
    machine.write("home/.codex/config.toml", 'model = "gpt-mine"')
    listing = machine.run("budget", "--listing", "--agent", "codex").out.strip()
    short_path = listing.partition("- ship: (file: ")[2].partition(")")[0]
    called = {short_path: "fired", "README.md": "none", "r0/made-up/SKILL.md": "unknown"}
    for path, outcome in called.items():
        result = chat.run("match", f"[call {path}]", "--agent", "codex", "--json")
        assert (result.json["outcome"], result.json["live"]["model"]) == (outcome, "gpt-mine")
    assert listing in api.requests[0].body["messages"][0]["content"]
