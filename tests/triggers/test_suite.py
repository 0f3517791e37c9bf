import json

import pytest

EVALS = "project/.claude/skills/notes/evals"
YES, NO = "draft the changelog", "migrate the database"
CASES = [{"query": YES, "should_trigger": True}, {"prompt": NO, "should_trigger": False}]


@pytest.fixture(autouse=True)
def skills(machine):
    machine.skill("notes")
    machine.skill("schema", "description: Writes database migrations.")


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("triggers.json", CASES),
        ("evals.json", {"evals": [*CASES, {"prompt": "Another kind", "expected_output": "x"}]}),
        ("my cases.json", {"cases": CASES}),
        ("a.json", {"should_trigger": [YES], "should_not_trigger": [{"text": NO}]}),
        ("a.jsonl", "\r\n".join(map(json.dumps, CASES)) + "\r\n\r\n"),
        ("bom.json", json.dumps(CASES).encode("utf-8-sig")),
        ("wide.json", json.dumps(CASES).encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_every_format_gives_the_same_tests(machine, file, content):
    machine.write(f"{EVALS}/{file}", content)
    result = machine.run("test", "--json")
    tests = [
        (each["prompt"], each["should_trigger"], each["passed"])
        for each in result.json["skills"][0]["tests"]
    ]
    assert (result.code, tests) == (0, [(YES, True, True), (NO, False, True)])


def test_a_miss_of_either_kind_fails_and_says_why(machine):
    machine.write(f"{EVALS}/a.json", {"should_trigger": [NO], "should_not_trigger": [YES]})
    result = machine.run("test")
    assert result.code == 1
    assert "schema comes first" in result.out
    assert "It comes first: draft, changelog" in result.out
    assert "0 of 2 tests passed" in result.out


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[\n{", "is not valid JSON"),
        ("[" * 100_000, "is not valid JSON"),
        ('["周报"]'.encode("gbk"), "is not saved as UTF-8"),
        ([{"query": YES, "should_trigger": "no"}], "not true or false, in test 1"),
        ([{"should_trigger": True}], 'has no "query"'),
    ],
    ids=["cut", "deep", "encoding", "label", "prompt"],
)
def test_a_bad_file_fails_and_the_others_still_run(machine, content, said):
    machine.write(f"{EVALS}/bad.json", content)
    machine.write(f"{EVALS}/good.json", CASES)
    result = machine.run("test")
    assert result.code == 1
    assert said in result.out
    assert "2 of 2 tests passed" in result.out


def test_a_lost_description_fails_the_tests(machine):
    machine.write(f"{EVALS}/a.json", CASES)
    result = machine.run("test", "--budget", "1")
    assert result.code == 1
    assert "by name only" in result.out


@pytest.mark.parametrize("folder", ["project", "project/web"])
def test_a_waiting_skill_is_tested_awake(machine, folder):
    machine.write(
        f"{folder}/.claude/skills/cats/SKILL.md",
        "---\ndescription: Feeds cats.\npaths: '*.cat'\n---\n",
    )
    machine.write(f"{folder}/.claude/skills/cats/evals/a.json", {"should_trigger": ["feed my cat"]})
    result = machine.run("test")
    assert result.code == 0
    assert "1 of 1  Tested as if a file had woken it." in result.out


@pytest.mark.parametrize("how", ["closed", "off", "denied", "shadowed", "not loaded", "no file"])
def test_the_tests_of_a_hidden_skill_fail(machine, how):
    machine.write(f"{EVALS}/a.json", CASES)
    file = machine.cwd / ".claude/skills/notes/SKILL.md"
    if how == "closed":
        machine.skill("notes", "description: Drafts a changelog.\ndisable-model-invocation: true")
    elif how == "off":
        machine.write("project/.claude/settings.json", {"skillOverrides": {"notes": "off"}})
    elif how == "denied":
        machine.write("project/.claude/settings.json", {"permissions": {"deny": ["Skill(notes)"]}})
    elif how == "shadowed":
        machine.skill("notes", tier="user")
    else:
        file.rename(file.with_name("skill.md" if how == "not loaded" else "SKILL.txt"))
    result = machine.run("test")
    assert result.code == 1
    assert "The model cannot call this skill." in result.out
    assert "1 of 2 tests passed" in result.out


def test_a_strangers_plugin_that_is_off_fails_nothing(machine):
    folder = machine.plugin(enabled=False)
    machine.write(f"{folder}/skills/one/SKILL.md", "---\ndescription: Drafts a changelog.\n---\n")
    machine.write(f"{folder}/skills/one/evals/a.json", CASES)
    assert machine.run("test", "--json").json["skills"] == []
    machine.cwd = machine.home
    assert machine.run("test", "--json").json["skills"] == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([{"query": YES, "should-trigger": True}], '"should-trigger" in test 1'),
        ([{"query": YES, "shouldTriger": "yes"}], '"shouldTriger" in test 1'),
        ([{"query": YES, "triggers": True}], '"triggers" in test 1'),
        ([*CASES, {"query": NO}], 'no "should_trigger" in test 3'),
        ([*CASES, {"query": NO, "fires": False}], 'no "should_trigger" in test 3'),
        ([{"qeury": YES, "should_trigger": True}], 'no "query"'),
        ({"test": CASES}, 'under "test"'),
        ({"should_trigger": [YES], "should_not_triger": [NO]}, 'under "should_not_triger"'),
        ({"should_trigger": YES}, 'under "should_trigger"'),
        ({"groups": {"one": {"should_trigger": [YES]}}}, 'under "groups"'),
    ],
)
def test_a_misspelt_key_fails(machine, content, said):
    machine.write(f"{EVALS}/a.json", content)
    result = machine.run("test")
    assert result.code == 1
    assert said in result.out


@pytest.mark.parametrize(
    "content",
    [
        {"evals": [{"prompt": YES, "expected_output": "Notes", "should_pass": True}]},
        [{"query": YES, "files": []}],
        {"results": [{"query": YES, "should_trigger": True, "trigger_rate": 0.5, "pass": True}]},
        {"summary": {"should_trigger": 12}},
    ],
)
def test_other_kinds_of_evals_stay_quiet(machine, content):
    machine.write(f"{EVALS}/a.json", content)
    result = machine.run("test", "--json")
    assert (result.code, result.json["skills"]) == (0, [])


def test_a_miss_in_another_language_is_counted_and_fails_nothing(machine):
    machine.write(f"{EVALS}/a.json", {"should_trigger": [YES, "напиши список изменений"]})
    result = machine.run("test", "--strict", "--json")
    assert (result.code, result.json["passed"], result.json["not_judged"]) == (0, 1, 1)


@pytest.mark.parametrize("should_trigger", [True, False])
@pytest.mark.parametrize("request_", ["帮我起草发布笔记", "今天中午吃什么"])
def test_a_test_in_another_language_neither_passes_nor_misses(machine, request_, should_trigger):
    machine.write(f"{EVALS}/a.json", [{"query": request_, "should_trigger": should_trigger}])
    result = machine.run("test", "--json")
    counts = [result.json[key] for key in ("passed", "missed", "not_judged")]
    assert (result.code, counts) == (0, [0, 0, 1])
    assert result.json["skills"][0]["tests"][0]["passed"] is None
    assert machine.run("test").out.startswith("? notes")


def test_strict_fails_when_no_test_was_judged(machine):
    machine.write(f"{EVALS}/a.json", {"should_trigger": ["напиши список изменений"]})
    assert (machine.run("test").code, machine.run("test", "--strict").code) == (0, 1)


def test_with_no_tests_it_says_how_to_add_some(machine):
    assert "evals/" in machine.run("test").out
    result = machine.run("test", "notes")
    assert result.code == 1
    assert "no trigger tests for notes" in result.err


def test_strict_fails_when_nothing_ran(machine):
    machine.skill("alpha")
    plain = machine.run("test")
    assert plain.code == 0 and "nothing was tested" in plain.out
    strict = machine.run("test", "--strict", "--json")
    assert strict.code == 1 and "nothing was tested" in strict.err
    tests = [{"query": "draft release notes for alpha", "should_trigger": True}]
    machine.write("project/.claude/skills/alpha/evals/t.json", tests)
    assert machine.run("test", "--strict").code == 0
