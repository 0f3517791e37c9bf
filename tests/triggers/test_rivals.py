import pytest

from skill_studio.changes.edits.settings import catalog_after
from skill_studio.changes.plan import Plan
from skill_studio.services.remedies.remedy import CopyCommand
from skill_studio.services.rivals import find_rivals, rival_remedies
from tests.changes.switches.plugin_shop import install

TDD = "Test-driven development. Use to build a feature by red, green and refactor."
TEST_FIRST = "Use before writing the code of any feature."
INVOICES = "Sends invoices to customers."


def lay(machine, skills):
    for name, description in skills.items():
        machine.skill(name, f"description: {description}")


def rivals(machine, agent="claude"):
    pairs = find_rivals(machine.catalog(agent))
    return {frozenset((pair.first.name, pair.second.name)): pair.reason for pair in pairs}


def remedies(machine, agent="claude"):
    catalog = machine.catalog(agent)
    [pair] = find_rivals(catalog)
    return rival_remedies(catalog, pair)


def test_rivals_are_found_with_no_request_and_one_description_comes_first(machine):
    lay(machine, {"tdd": TDD, "bill": INVOICES, "charge": INVOICES.upper(), "wind": "Forecasts."})
    install(machine, {"kit": {"test-driven-development": TEST_FIRST}})
    assert list(rivals(machine).items()) == [
        ({"bill", "charge"}, "the same description"),
        (
            {"tdd", "kit:test-driven-development"},
            "both speak of test, driven, development, feature",
        ),
    ]


def test_chinese_descriptions_are_compared(machine):
    lay(
        machine,
        {
            "zhoubao": "根据本周的提交记录生成工作周报。当用户要写周报或总结本周工作时使用。",
            "weekly": "帮我写周报：汇总本周的工作内容和下周计划，输出周报文档。",
            "fapiao": "识别发票图片，提取金额并生成报销单。当用户上传发票时使用。",
            "fanyi": "把英文技术文档翻译成中文。当用户要求翻译时使用。",
        },
    )
    [(names, reason)] = rivals(machine).items()
    assert names == {"zhoubao", "weekly"}
    assert "周报" in reason


def test_one_template_for_two_products_makes_no_rivals(machine):
    text = "Generates a complete server project in {}, with tools and tests."
    lay(machine, {f"{each.lower()}-server": text.format(each) for each in ("Java", "Ruby")})
    assert not rivals(machine)


def test_siblings_that_share_boilerplate_are_no_rivals(machine):
    text = "This skill should be used when the user asks for guidance on {} in the toolkit."
    subjects = ("hooks", "agents", "commands", "themes")
    install(machine, {"kit": {f"{each}-development": text.format(each) for each in subjects}})
    assert not rivals(machine)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_copies_of_one_name_are_no_rivals(machine, agent):
    folder = ".claude" if agent == "claude" else ".agents"
    for place in ("home", "project"):
        text = f"---\nname: bill\ndescription: {INVOICES}\n---\nOf {place}.\n"
        machine.write(f"{place}/{folder}/skills/bill/SKILL.md", text)
    assert len(machine.catalog(agent).named("bill")) == 2
    assert not rivals(machine, agent)


def test_standby_counts_and_a_hidden_skill_does_not(machine):
    lay(machine, {"bill": INVOICES})
    machine.skill("waiting", f"description: {INVOICES}\npaths: billing/**")
    machine.skill("typed", f"description: {INVOICES}\ndisable-model-invocation: true")
    assert list(rivals(machine)) == [{"bill", "waiting"}]


def test_a_large_group_gives_a_few_pairs_and_the_list_ends(machine):
    lay(machine, {f"bill-{at}": INVOICES for at in range(30)})
    assert len(rivals(machine)) == 3
    lay(machine, {f"{side}{at}": f"Job {at}." for at in range(60) for side in "ab"})
    assert len(rivals(machine)) == 50


def test_the_less_used_skill_gives_way_first_and_each_plan_ends_the_rivalry(machine):
    lay(machine, {"bill": INVOICES, "charge": INVOICES})
    machine.write("home/.claude.json", {"skillUsage": {"bill": {"usageCount": 2}}})
    found = remedies(machine)
    assert [each.label for each in found] == [
        "Hide charge from the model",
        "Switch off charge",
        "Edit the description of charge",
        "Edit the description of bill",
        "Hide bill from the model",
        "Switch off bill",
    ]
    assert "used 2 times" in found[-1].gain
    assert found[2].step.line == 2
    for plan in (each.step for each in found if isinstance(each.step, Plan)):
        assert not find_rivals(catalog_after(machine.catalog(), plan))


def test_a_plugin_goes_whole_and_says_what_else_goes(machine):
    install(machine, {"kit": {"bill": INVOICES, "charge": INVOICES, "wind": "Forecasts."}})
    machine.write("home/.claude.json", {"skillUsage": {"kit:wind": {"usageCount": 1}}})
    [only] = remedies(machine)
    assert only.label == "Switch off the plugin kit"
    assert only.gain == (
        "Both go, since only their plugin has a switch. "
        "With the plugin you lose 1 other skill. You have used kit:wind."
    )


def test_an_agent_without_switches_leaves_the_editor(machine):
    for name in ("bill", "charge"):
        machine.skill(name, f"name: {name}\ndescription: {INVOICES}")
    labels = [each.label for each in remedies(machine, "cursor")]
    assert labels == ["Edit the description of bill", "Edit the description of charge"]


def test_there_is_a_choice_even_when_no_switch_works(machine):
    install(machine, {"kit": {"bill": INVOICES, "charge": INVOICES}})
    machine.write("project/.claude/settings.local.json", "{broken")
    machine.write("project/.claude/settings.json", {"enabledPlugins": {"kit@shop": True}})
    steps = [each.step for each in remedies(machine)]
    assert steps == [CopyCommand("kit:bill"), CopyCommand("kit:charge")]
