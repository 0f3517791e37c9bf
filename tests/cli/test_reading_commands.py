import pytest

from skill_studio import __version__
from skill_studio.cli.main import main
from skill_studio.cli.parser import COMMANDS
from skill_studio.core.skill import State, Tier
from tests.machine import skill_text


def test_the_demo_has_every_tier_and_state_and_leaves_home_alone(machine):
    machine.skill("mine", tier="user")
    before = sorted(machine.root.rglob("*"))
    skills = machine.run("list", "--demo", "--nested", "--json").json["skills"]
    assert {skill["tier"] for skill in skills} == set(Tier)
    assert {skill["state"] for skill in skills} == set(State)
    assert "mine" not in {skill["name"] for skill in skills}
    assert sorted(machine.root.rglob("*")) == before


def test_list_says_where_an_empty_tier_was_looked_for(machine):
    machine.skill("team/review")
    out = machine.run("list").out
    assert "Nothing in ~/.claude/skills" in out
    assert "team/review  ✗ not-loaded  team/review is 2 folders deep" in out


def test_show(machine):
    path = machine.skill(
        "scout",
        "description: Looks\ncontext: fork\nallowed-tools: [Read]\nmetadata: {v: 2, big: .inf}",
    )
    machine.write("project/.claude/skills/scout/notes/a.md")
    shown = machine.run("show", path.parent, "--json").json
    assert shown["fields"]["metadata"] == {"v": 2, "big": "inf"}
    assert [shown[key] for key in ("files", "fork", "call", "read_only")] == [
        ["SKILL.md", "notes/a.md"],
        True,
        "asks",
        True,
    ]
    assert "fork · asks first · read-only tools" in machine.run("show", "scout").out


def test_render_keeps_the_shells_grouping_and_marks_values(machine):
    machine.skill("greet", "description: d\narguments: who how", "[$who] [$how]")
    assert machine.run("render", "greet", "--", "two words", "--loud").out.endswith(
        "\n\n[two words] [--loud]\n"
    )
    rendered = machine.run("render", "greet", "世界", "--json").json
    values = [
        rendered["content"][span["start"] : span["end"]]
        for span in rendered["spans"]
        if span["kind"] == "value"
    ]
    assert values == ["世界"]


def test_escape_codes_are_spelt_out_but_json_is_exact(machine):
    machine.skill("bad", body="a\x1b[2Jb\x9bc\u202e")
    assert machine.run("render", "bad").out.endswith("a␛[2Jb<U+009B>c<U+202E>\n")
    exact = machine.run("render", "bad", "--json")
    assert exact.json["content"].endswith("a\x1b[2Jb\x9bc\u202e")
    assert not {"\x1b", "\x9b", "\u202e"} & set(exact.out)


def test_budget(machine):
    machine.skill("long", f"description: {'x' * 200}")
    allocation = machine.run("budget", "--json", "--budget", 6_500).json
    assert allocation["skills"][0] == {
        "name": "long",
        "tier": "project",
        "state": "name-only",
        "cost": 6,
        "sent": 6,
        "sent_tokens": 2,
        "wanted": 208,
        "uses": 0,
    }
    assert (allocation["used"], allocation["wanted"]) == (6_455, 6_657)
    assert "name only, would take 208" in machine.run("budget", "--budget", 6_500).out
    listing = machine.run("budget", "--listing").out
    assert listing.startswith(
        f"The following skills are available for use with the Skill tool:\n\n- long: {'x' * 200}\n"
    )


def test_simulate_reads_well(machine):
    machine.skill("ts", "description: Checks\npaths: '*.ts'", "Go")
    out = machine.run("simulate", "/ts", "edit a.ts", "/ts").out
    assert "/ts  unknown\n  It waits until a file matching *.ts is touched." in out
    assert "edit a.ts\n  *.ts woke ts\n  - ts: Checks\n" in out
    assert out.endswith("  │ Go\n")


def test_flags_may_come_before_the_command(machine):
    machine.write("home/other/.claude/skills/there/SKILL.md", skill_text())
    assert machine.run("--project", "~/other", "--json", "show", "there").json["state"] == "active"


@pytest.mark.parametrize(
    ("argv", "code", "said"),
    [
        (["lsit"], 2, "Did you mean list?"),
        (["list", "--budget", "0"], 2, "not a whole number above 0"),
        (["list", "--project", "nowhere"], 2, "nowhere is not a folder"),
        (["simulate", "jump x"], 2, '"jump x" is not a step'),
        (["show", "simplfy"], 1, "Did you mean simplify?"),
        ([], 2, "needs a terminal"),
    ],
)
def test_errors_go_to_stderr(machine, argv, code, said):
    result = machine.run(*argv)
    assert (result.code, result.out) == (code, "")
    assert said in result.err


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_has_examples(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    assert "skill-studio" in capsys.readouterr().out.partition("examples:")[2]


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"skill-studio {__version__}\n"
