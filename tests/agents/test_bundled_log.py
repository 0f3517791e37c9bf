import pytest

from skill_studio.agents.claude.bundled import BUNDLED
from skill_studio.agents.registry import rule_set
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.sources.logs.log import HEAD_BYTES
from tests.logs import AFTER, date, listing, said, write_log, write_recorded_log

KNOWN = [name for name, each in BUNDLED.items() if each.width]
NEWER = "2.2.0"


def lines(*names):
    return [f"- {name}: Logged {name}." for name in names]


def logged(machine):
    """The bundled skills whose text came from the log."""
    skills = machine.catalog().skills
    return [
        each.name
        for each in skills
        if each.tier == "bundled" and each.description.startswith("Logged")
    ]


def test_text_is_sent_exactly_as_logged(machine):
    assert machine.catalog().has_stand_ins
    write_recorded_log(machine)
    catalog = machine.catalog()
    assert catalog.listing.lines == [
        f"- {name}: Stands for the <text> of {name}.\nIt has two lines." for name in KNOWN
    ]
    assert not catalog.has_stand_ins
    assert catalog.find("verify").state == "user-only"
    assert load(machine.world, rule_set("claude"), SurveyInputs(reads_logs=False)).has_stand_ins


def test_new_names_join_in_order_and_others_skills_do_not(machine):
    names = [*KNOWN[:3], "fresh", "verify", *KNOWN[3:], "late"]
    sent = lines("deleted", "kit:lint", *names[:-3], "extra:notes", *names[-3:], "mcp__a__b")
    write_log(machine, listing(*sent[:-1]), version=NEWER, cwd=machine.root / "elsewhere")
    assert machine.catalog().listing.lines == lines(*names)
    tight = machine.run("budget", "--budget", "1", "--listing").out
    assert "- fresh: Logged" in tight
    assert "- late\n" in tight


@pytest.mark.parametrize(
    "own", [["code-review", "notes"], ["notes", "loop"], ["dataviz", "notes"], ["run", "init"]]
)
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_users_skill_with_a_bundled_name_is_not_mistaken(machine, own, is_deleted):
    for name in [] if is_deleted else own:
        machine.write(f"other/.claude/skills/{name}/SKILL.md")
    (machine.root / "other/.claude/skills").mkdir(parents=True, exist_ok=True)
    date(machine.root, AFTER)
    rest = [name for name in KNOWN if name not in own]
    write_log(machine, listing(*lines(*own, *rest)), cwd=machine.root / "other", version=NEWER)
    assert logged(machine) == rest
    assert [line[2:].split(":")[0] for line in machine.catalog().listing.lines] == KNOWN


def test_a_name_is_dropped_only_when_no_setting_explains_its_absence(machine):
    date(machine.write("other/.claude/settings.json", {"skillOverrides": {"run": "off"}}))
    without = listing(*lines(*(name for name in KNOWN if name not in ("run", "loop"))))
    write_log(machine, without, cwd=machine.root / "other", version=NEWER)
    assert (machine.catalog().find("run").state, machine.catalog().named("loop")) == ("active", [])
    date(machine.write("home/.claude/settings.json", {}), AFTER)
    assert machine.catalog().find("loop").state == "active"


def test_text_that_was_lost_or_cut_is_not_taken(machine):
    write_log(machine, listing(*lines(*KNOWN[:-1]), "- security-review"))
    assert logged(machine) == KNOWN[:-1]
    write_log(machine, listing("- dataviz: Logged da…", *lines(*KNOWN[1:])))
    assert logged(machine) == []


def test_a_description_may_hold_a_list(machine):
    row = listing("- dataviz: Logged for:\n- charts\n- maps", *lines(*KNOWN[1:]))
    write_log(machine, row)
    assert logged(machine) == KNOWN
    assert machine.catalog().find("dataviz").description.endswith("- maps")


def test_the_newest_log_with_a_listing_in_its_head_decides(machine):
    date(write_log(machine, listing(*lines("dataviz", "old", *KNOWN[1:])), name="old"), 1_000)
    date(write_log(machine, listing(*lines("dataviz", "new", *KNOWN[1:])), name="new"), 2_000)
    date(
        write_log(
            machine,
            said("x" * HEAD_BYTES),
            listing(*lines("dataviz", "far", *KNOWN[1:])),
            name="far",
        ),
        3_000,
    )
    assert logged(machine) == ["dataviz", "new", *KNOWN[1:]]


def test_the_newest_is_found_among_many(machine):
    for number in range(400):
        date(write_log(machine, listing(*lines("dataviz", "old", *KNOWN[1:])), name=number))
    write_log(machine, listing(*lines(*KNOWN)), name="newest")
    assert logged(machine) == KNOWN
