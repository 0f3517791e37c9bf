"""The three steps of a rewrite: today's listing, a plain request, and a listing in memory."""

import json

import pytest

from skill_studio.core.errors import StudioError
from skill_studio.present.live import bill
from skill_studio.services.live import LiveOptions, prepare

PROMPTS = ["a [call notes]", "b [call weekly]"]


def proposed(asker, **options):
    url = asker.flags[1] if asker.flags else None
    return prepare(asker.machine.catalog(), PROMPTS, LiveOptions(url, **options), 100)


def rewritten(machine):
    machine.skill("notes", "description: Writes changelogs.")
    after = machine.catalog()
    machine.skill("notes", "description: Drafts release notes.")
    return after


def all_steps(asker):
    after = rewritten(asker.machine)
    proposal = proposed(asker)
    proposal.send()
    assert proposal.write("Say something.") == "Well."
    return proposal, proposal.send_again(after)


def test_one_bill_and_one_control_cover_all_steps(either):
    proposal, result = all_steps(either)
    assert bill(proposal).startswith("6 requests")
    assert either.count() == result.run.requests == 6
    assert result.tally(PROMPTS[0]).chosen == "notes"


def test_the_limit_is_held_against_the_sum(either):
    with pytest.raises(StudioError, match="6 requests"):
        proposed(either, most_requests=5)


@pytest.mark.parametrize("prompt", ["[stop max_tokens]", "[stop refusal]", "[cut]", "[status 401]"])
def test_only_a_whole_reply_is_text(either, prompt):
    with pytest.raises(StudioError, match="nothing that can be used"):
        proposed(either).write(prompt)


def test_what_an_endpoint_is_sent(endpoint, api):
    all_steps(endpoint)
    before, plain, after = (json.dumps(request.body) for request in api.requests[2:5])
    assert "Drafts release notes." in before
    assert "tools" not in plain
    assert "notes" not in plain
    assert "Writes changelogs." in after


def test_the_client_is_given_our_listing_in_place_of_its_own(agent, starts):
    all_steps(agent)
    before, plain, after = starts()[2:5]
    assert "Drafts release notes." in before["listing"]
    assert "Writes changelogs." in after["listing"]
    assert ("--tools=" in plain["words"], plain["listing"]) == (True, "")
    for start in starts():
        assert start["settings"]["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
