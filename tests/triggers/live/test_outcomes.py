import subprocess
import sys
from collections import Counter

import pytest

from skill_studio.triggers.live.outcomes import Tally, Verdict

FOUR = ["a [call notes]", "周报 [call weekly]", "just talk", "d [stop max_tokens]"]


def test_four_outcomes(either):
    result = either.tests(FOUR)
    tests = result.json["skills"][0]["tests"]
    assert [test["outcome"] for test in tests] == ["fired", "lost", "none", "error"]
    assert [test["passed"] for test in tests] == [True, False, False, False]
    assert tests[1]["rival"] == "weekly"
    assert tests[1]["descriptions"] == {"notes": "Drafts release notes.", "weekly": "写周报。"}
    assert [result.json[key] for key in ("passed", "missed", "errors")] == [1, 2, 1]
    assert result.code == 1
    assert either.count() == 5


def test_answers_are_saved_and_errors_are_not(either):
    either.tests(FOUR)
    assert either.outcomes(FOUR[:3]) == ["fired", "lost", "none"]
    assert either.count() == 5
    either.tests(FOUR)
    assert either.count() == 6


def test_saved_answers_need_no_agreement(endpoint):
    endpoint.tests(FOUR[:1])
    assert endpoint.machine.run("test", "--live", *endpoint.flags).code == 0


@pytest.mark.parametrize("flags", [["--fresh"], ["--model", "haiku"], ["--budget", "10"]])
def test_what_is_asked_again(either, flags):
    either.tests(FOUR[:1])
    either.tests(FOUR[:1], *flags)
    assert either.count() == 4


@pytest.mark.parametrize("content", ["{", '{"version": 2, "called": "weekly", "model": "m"}'])
def test_an_unreadable_answer_is_asked_again(endpoint, content):
    endpoint.tests(FOUR[:1])
    for file in (endpoint.machine.world.state_dir / "live-answers").iterdir():
        file.write_text(content)
    assert endpoint.outcomes(FOUR[:1]) == ["fired"]
    assert endpoint.count() == 4


def test_a_run_survives_a_store_that_cannot_be_written(endpoint):
    endpoint.machine.write("home/.local/state/skill-studio", "a file")
    result = endpoint.tests(FOUR[:1])
    assert result.code == 0
    assert "could not be saved" in result.err


@pytest.mark.parametrize("prompt", ["[cut]", "[garbage]", "[status 500]", "[status 429]"])
def test_an_error_never_passes(either, prompt):
    result = either.tests([], should_not=[prompt])
    [test] = result.json["skills"][0]["tests"]
    assert (test["outcome"], test["passed"], result.code) == ("error", False, 1)
    assert result.json["missed"] == 0


def test_more_runs_pay_only_for_the_new_ones(endpoint):
    endpoint.tests(FOUR[:1])
    [test] = endpoint.tests(FOUR[:1], "--runs", 3).json["skills"][0]["tests"]
    assert (test["fired"], test["runs"], endpoint.count()) == (3, 3, 4)


@pytest.mark.parametrize(
    ("calls", "outcome", "passes_if_wanted", "passes_if_unwanted"),
    [
        (["notes", "notes", ""], "fired", True, False),
        (["notes", "weekly"], "lost", False, False),
        (["notes", "weekly", "", ""], "none", False, True),
    ],
)
def test_runs_are_judged_by_majority(machine, calls, outcome, passes_if_wanted, passes_if_unwanted):
    machine.skill("notes")
    verdict = Verdict(machine.catalog().find("notes"), Tally("p", Counter(calls)))
    assert verdict.outcome == outcome
    assert verdict.passes(True) == passes_if_wanted
    assert verdict.passes(False) == passes_if_unwanted


def test_an_unlisted_skill_costs_nothing(either):
    either.machine.skill("notes", "description: Notes.\ndisable-model-invocation: true")
    either.write_tests(FOUR[:1])
    [test] = either.run("test", "notes", "--json").json["skills"][0]["tests"]
    assert (test["passed"], test["runs"]) == (False, 0)
    assert test["cause"] == either.machine.run("why", "notes", "--json").json["blocked_by"]
    assert "not listed" in either.run("why", "notes", "--prompt", "x").out
    assert either.count() == 0


def test_a_failed_control_stops_the_run_and_is_not_saved(endpoint, api):
    api.always = "[stop end_turn]"
    assert endpoint.outcomes(FOUR) == ["error"] * 4
    assert endpoint.count() == 1
    api.always = ""
    assert endpoint.outcomes(FOUR[:1]) == ["fired"]


def test_nothing_is_sent_without_agreement_or_over_the_limit(either):
    either.write_tests(FOUR)
    unagreed = either.machine.run("test", "--live", *either.flags)
    assert unagreed.code == 1
    assert "5 requests" in unagreed.err
    assert "input tokens" in unagreed.err
    assert "--max-requests" in either.run("test", "--max-requests", 4).err
    assert either.count() == 0


def test_retries_count_against_the_limit(either):
    assert either.outcomes(["[status 529]"], "--max-requests", 3) == ["error"]
    assert either.count() == 3


def test_why_shows_both_descriptions(endpoint):
    lost = endpoint.run("why", "notes", "--prompt", FOUR[1])
    [row] = [row for row in lost.out.splitlines() if "│ 写周报。" in row]
    assert "Drafts release notes." in row
    assert lost.code == 1
    fired = endpoint.run("why", "notes", "--prompt", FOUR[0], "--json")
    assert (fired.code, fired.json["outcome"]) == (0, "fired")


def test_match_keeps_its_estimate(endpoint):
    offline = endpoint.machine.run("match", FOUR[1], "--json").json
    live = endpoint.run("match", FOUR[1], "--json").json
    assert offline.items() <= live.items()
    assert live["chosen"] == "weekly"
    assert endpoint.run("match", "[cut]").code == 1


def test_baseline_names_what_moved_and_skips_errors(endpoint, api):
    earlier = endpoint.machine.write("project/earlier.json", endpoint.tests(FOUR).out)
    api.after_control = "[call weekly]"
    result = endpoint.tests(FOUR, "--fresh", "--baseline", earlier)
    assert result.json["live"]["baseline"]["compared"] == 3
    assert result.json["live"]["baseline"]["skills"] == [
        {"name": "notes", "gained": [], "lost": [FOUR[0]]},
        {"name": "weekly", "gained": [FOUR[0], FOUR[2]], "lost": []},
    ]
    assert "gained" in endpoint.run("test", "--baseline", earlier).out


def test_a_bad_baseline_is_refused_before_any_request(endpoint):
    endpoint.machine.write("project/other.json", {"matches": []})
    in_gbk = '{"live": {"prompts": [{"prompt": "写周报", "chosen": "weekly"}]}}'.encode("gbk")
    endpoint.machine.write("project/gbk.json", in_gbk)
    for name in ("other.json", "absent.json", "gbk.json"):
        assert endpoint.tests(FOUR, "--baseline", name).code == 2
    assert endpoint.count() == 0


@pytest.mark.parametrize(
    "words",
    [
        "match x --runs 2",
        "match x --live --runs 0",
        "match x --live --key-env KEY",
        "match x --live",
        "match x --live --agent codex",
        "why notes --live",
    ],
)
def test_wrong_usage(machine, words):
    assert machine.run(*words.split()).code == 2


@pytest.mark.parametrize("words", [["test"], ["match", "x"], ["why", "init", "--prompt", "x"]])
def test_nothing_is_imported_without_the_flag(machine, words):
    code = "import sys; from skill_studio.cli.main import main; main(sys.argv[1:]); "
    code += "print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *words], cwd=machine.cwd, capture_output=True, check=True
    )
    modules = done.stdout.decode().splitlines()[-1].split()
    assert "skill_studio.cli.live" in modules
    ours = {"anthropic", "openai", "httpx2"}
    ours |= {"skill_studio.triggers.live", "skill_studio.engine.chooser"}
    assert ours.isdisjoint(modules)


@pytest.mark.parametrize("called", ["note", "weekly"])
def test_the_control_must_call_the_skill_that_it_names(server, api, called):
    api.always = f"[call {called}]"
    result = server.tests(FOUR[:1])
    assert f'called "{called}" for the control' in result.err
    assert (result.code, server.count()) == (1, 1)


def test_an_invented_name_is_no_rival_and_passes_nothing(either):
    result = either.tests(["a [call release]"], should_not=["b [call note]"])
    for test in result.json["skills"][0]["tests"]:
        assert (test["outcome"], test["rival"], test["passed"]) == ("unknown", None, False)
    assert [result.json[key] for key in ("passed", "missed", "not_judged")] == [0, 1, 1]
    matched = either.run("match", "a [call release]", "--json").json
    assert (matched["outcome"], matched["chosen"]) == ("unknown", None)
    [prompt] = matched["live"]["prompts"]
    assert (prompt["calls"], prompt["unknown"]) == ({}, {"release": 1})


def test_a_skill_that_is_not_listed_is_no_rival(endpoint):
    endpoint.machine.skill("weekly", "description: Weekly.\ndisable-model-invocation: true")
    assert endpoint.outcomes(["[call weekly]"]) == ["unknown"]


def test_a_test_that_was_not_asked_has_not_passed(endpoint):
    endpoint.machine.skill("notes", "description: Notes.\npaths: '*.py'")
    result = endpoint.tests([], should_not=["bake bread"])
    assert (result.code, result.json["passed"], result.json["not_judged"]) == (1, 0, 1)
    assert "1 could not be judged" in endpoint.run("test").out


def test_a_baseline_leaves_out_what_the_estimate_could_not_judge(endpoint):
    tests = [{"prompt": FOUR[0], "should_trigger": True, "passed": None, "rival": None}]
    endpoint.machine.write("project/old.json", {"skills": [{"name": "notes", "tests": tests}]})
    baseline = endpoint.tests(FOUR[:1], "--baseline", "old.json").json["live"]["baseline"]
    assert (baseline["compared"], baseline["skills"]) == (0, [])
