import json
import os

import pytest

from skill_studio.core.errors import StudioError
from skill_studio.services.drafts import Draft, DraftKeeper, discard_draft, left_drafts
from skill_studio.services.editing import editable_text, edited_bytes, resumed_text


def kept(machine, data):
    path = machine.cwd / "SKILL.md"
    keeper = DraftKeeper(machine.world)
    keeper.want(Draft(path, path, b"old\xe9", data))
    keeper.flush()
    return keeper


def test_a_draft_is_private_readable_and_exact(machine):
    data = "\ufeff草稿\r\n".encode() + b"\xff"
    kept(machine, data).close()
    [left], faults = left_drafts(machine.world)
    assert (left.draft.opened, left.draft.data, faults) == (b"old\xe9", data, [])
    assert "草稿" in left.file.read_text("utf-8")
    assert json.loads(left.file.read_bytes())["version"] == 1
    if os.name != "nt":
        assert left.file.stat().st_mode & 0o777 == 0o600
        assert left.file.parent.stat().st_mode & 0o777 == 0o700


def test_two_editors_of_one_file_leave_each_other_alone(machine):
    running = kept(machine, b"running")
    kept(machine, b"left").close()
    [left], _ = left_drafts(machine.world)
    taken = DraftKeeper.take_over(machine.world, left)
    with pytest.raises(StudioError, match="has taken this draft"):
        discard_draft(machine.world, left)
    taken.want(None)
    taken.close()
    running.close()
    [left], _ = left_drafts(machine.world)
    assert left.draft.data == b"running"
    discard_draft(machine.world, left)
    assert not list(left.file.parent.iterdir())


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1}', "damaged"),
        ('{"version": 2}', "version"),
    ],
)
def test_an_unreadable_draft_is_kept_and_reported(machine, content, word):
    file = machine.write("home/.local/state/skill-studio/drafts/a.json", content)
    drafts, [fault] = left_drafts(machine.world)
    assert not drafts
    assert word in fault
    assert "a.json" in fault
    assert file.read_text() == content


def test_resumed_text_keeps_the_stand_ins_of_the_opened_file():
    opened = b"\xef\xbb\xbf\x80one\r\n\xfftwo\n\x1b"
    text = editable_text(opened)[1:] + "\x0cmore"
    assert resumed_text(opened, edited_bytes(opened, text)) == text
