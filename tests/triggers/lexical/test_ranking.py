import pytest

from skill_studio.services.triggers import Matcher
from skill_studio.triggers.lexical.ranking import Index
from skill_studio.triggers.lexical.words import keys, stem, terms, without_exclusions


@pytest.fixture
def shop(machine):
    machine.skill("notes", "description: Drafts a changelog from merged pull requests.")
    machine.skill(
        "ship", "description: Deploys the storefront. Do not use for database migrations."
    )
    machine.skill("schema", "description: Writes database migrations.")
    machine.skill("周报", "description: 根据本周的提交记录撰写工作周报")
    machine.skill("menu", "description: Prices crème brûlée for the café.")
    return machine


def names(matches):
    return [each.skill.name for each in matches]


@pytest.mark.parametrize(
    ("prompt", "name", "words"),
    [
        ("I need the Changelogs drafted", "notes", ("Changelogs", "drafted")),
        ("deployment, please", "ship", ("deployment",)),
        ("帮我弄一下工作周报", "周报", ("工作周报",)),
        ("做个数据库迁移", "schema", ("数据库", "迁移")),
        ("weekly report", "周报", ("weekly", "report")),
        ("ＣＲＥＭＥ bru\u0302le\u0301e", "menu", ("CREME", "brûlée")),
        ("/ship the changelog draft", "ship", ("/ship",)),
    ],
)
def test_the_right_skill_comes_first_with_its_words(shop, prompt, name, words):
    first = Matcher().ranking(shop.catalog(), prompt).matches[0]
    assert (first.skill.name, first.words) == (name, words)


def test_what_a_skill_is_not_for_does_not_attract(shop):
    assert names(Matcher().ranking(shop.catalog(), "database migrations").matches) == ["schema"]
    assert "审计" not in without_exclusions("用于写作；不用于审计。")
    assert "Vue" not in without_exclusions(
        "Builds React pages. For Vue, use the other one instead."
    )
    assert "pnpm" in without_exclusions("Installs. Use pnpm instead of npm.")


@pytest.mark.parametrize(
    "family",
    [
        "deploy deploys deploying deployment",
        "query queries queried",
        "plan planning planner",
        "api apis",
    ],
)
def test_a_family_of_words_has_one_stem(family):
    assert len(set(map(stem, family.split()))) == 1


def test_prompts_and_descriptions_get_the_same_keys():
    text = "Don't rename getUserName in C++ 或者数据库的 schema files"
    assert sorted(keys(text)) == sorted(term.key for term in terms(text))


def test_a_skill_without_its_description_competes_by_name_alone(shop):
    def ask(prompt):
        return shop.run("match", "--json", "--budget", "1", prompt).json

    assert ask("changelog")["matches"] == []
    assert [(each["name"], each["reason"]["code"]) for each in ask("changelog")["blocked"]] == [
        ("notes", "over-budget")
    ]
    assert (ask("notes")["matches"][0]["name"], ask("notes")["blocked"]) == ("notes", [])
    assert (
        ask("notes")["matches"][0]["score"]
        <= shop.run("match", "--json", "notes").json["matches"][0]["score"]
    )


def test_words_past_the_cut_and_in_the_body_are_unseen(machine):
    machine.skill("long", f"description: {'filler ' * 300}zebra", body="giraffe")
    ranking = Matcher().ranking(machine.catalog(), "zebra giraffe")
    assert (ranking.matches, [each.words for each in ranking.blocked]) == ((), [("zebra",)])


def test_relevant_skills_that_are_blocked_are_named_and_mere_copies_are_not(shop):
    shop.skill("hidden", "description: Drafts a changelog.\ndisable-model-invocation: true")
    shop.skill("team/deep", "description: Drafts a changelog.")
    shop.skill("waiting", "description: Drafts a changelog.\npaths: '*.md'")
    shop.skill("unrelated", "description: Feeds cats.\ndisable-model-invocation: true")
    shop.skill("notes", "description: Drafts a changelog from merged pull requests.", tier="user")
    ranking = Matcher().ranking(shop.catalog(), "draft a changelog")
    assert names(ranking.matches) == ["notes"]
    assert sorted(each.skill.state for each in ranking.blocked) == [
        "not-loaded",
        "standby",
        "user-only",
    ]
    assert all(each.note for each in ranking.blocked)


def test_a_denied_skill_is_ranked_and_named_as_blocked(shop):
    shop.write("project/.claude/settings.json", {"permissions": {"deny": ["Skill(notes)"]}})
    ranking = Matcher().ranking(shop.catalog(), "changelog")
    assert names(ranking.matches) == names(ranking.blocked) == ["notes"]


def test_close_calls_are_flagged(shop):
    assert not Matcher().ranking(shop.catalog(), "database migrations").is_close_call
    shop.skill("tables", "description: Writes database migrations.")
    assert (
        Matcher().ranking(shop.catalog(), "database migrations").verdict
        == "Close call between schema and tables."
    )
    catalog = shop.catalog()
    assert Index(catalog).rank("database migrations", catalog.find("schema")).place == 2


@pytest.mark.parametrize(
    "prompt", ["", "the of", "\ud800\x1b", "/" * 10**6, "/a:" * 10**5, "q" * 10**6], ids=len
)
def test_odd_prompts_match_nothing(shop, prompt):
    assert (
        Matcher()
        .ranking(shop.catalog(), prompt)
        .verdict.startswith("No listed skill shares a word")
    )


def test_the_command(shop):
    result = shop.run("match", "draft", "a", "changelog")
    assert result.out.startswith("notes fits best.")
    assert "estimate" in result.out
    assert shop.run("match", " ").code == 2


@pytest.mark.parametrize(
    ("prompt", "is_judged", "said"),
    [
        ("做个数据库迁移", False, "cannot judge this request"),
        ("今天中午吃什么", False, "cannot judge this request"),
        ("帮我弄一下工作周报", True, "cannot judge most other skills"),
        ("draft the changelog", True, "notes fits best."),
    ],
)
def test_nothing_fits_best_across_languages(shop, prompt, is_judged, said):
    record = shop.run("match", prompt, "--json").json
    assert record["judged"] is is_judged and said in record["verdict"]
    assert ("fits best" in shop.run("match", prompt).out) is ("fits best" in said)


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("draft a changelog from the merged pull requests", "notes"),
        ("帮我弄一下工作周报", "周报"),
        ("changelog", None),
        ("yes, go on", None),
        ("做个数据库迁移", None),
        ("deploy the storefront and write the database migrations", None),
    ],
)
def test_a_strong_match_needs_several_words_a_clear_lead_and_one_language(shop, prompt, name):
    skill = Index(shop.catalog()).strong_match(prompt)
    assert (skill and skill.name) == name
