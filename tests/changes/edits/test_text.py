import random

import pytest

from skill_studio.changes.diff import file_diff
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.line_matching import differences
from skill_studio.changes.plan import ConflictError
from skill_studio.core.errors import StudioError
from skill_studio.services.editing import (
    editable_text,
    edited_bytes,
    open_file,
    save_plan,
)
from tests.changes.trees import change, refusal

PIECES = [b"a", b"\n", b"\r\n", b"\r", b"\xff", b"\xe4\xb8", b"\x1b", b"\x0c", b"\t"]
PIECES += [text.encode() for text in ("\ufeff", "\u2028", "\x85", "技", "␛", "\U000f0000")]


def test_any_bytes_survive_an_editor_that_splits_lines_as_python_does():
    chance = random.Random(1)
    for _ in range(1_000):
        data = b"".join(chance.choices(PIECES, k=chance.randrange(12)))
        text = editable_text(data)
        assert (text + "x").splitlines() == (text + "x").split("\n")
        assert b"\x1b" not in text.encode()
        assert edited_bytes(data, text) == data


@pytest.mark.parametrize(
    ("opened", "old", "new", "saved"),
    [
        (b"\xef\xbb\xbfa\r\nb", "a", "a\nx", b"\xef\xbb\xbfa\r\nx\r\nb"),
        (b"a\r\nb\nc\r\n", "b", "B", b"a\r\nB\nc\r\n"),
        (b"a\r\nb\nc\r\n", "a\n", "", b"b\nc\r\n"),
        (b"a\r\nb\nc\r\nd", "d", "d\ne", b"a\r\nb\nc\r\nd\r\ne"),
        (b"caf\xe9 a\xe2\x80\xa8b\n", "b", "技", b"caf\xe9 a\xe2\x80\xa8" + "技\n".encode()),
    ],
)
def test_an_edit_changes_only_itself(opened, old, new, saved):
    assert edited_bytes(opened, editable_text(opened).replace(old, new)) == saved


def test_a_save_goes_through_links_keeps_the_mode_and_can_be_undone(machine):
    target = machine.write("home/dotfiles/a.md", "old")
    target.chmod(0o640)
    link = machine.link("project/a.md", target)
    apply(save_plan(machine.world, link, open_file(link), b"new"), machine.world)
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )
    change(machine, "undo")
    assert target.read_text() == "old"


def test_a_file_changed_on_disk_is_a_conflict_and_overwriting_loses_nothing(machine):
    file = machine.write("project/a.md", "theirs")
    with pytest.raises(ConflictError):
        save_plan(machine.world, file, b"old", b"mine")
    apply(save_plan(machine.world, file, b"old", b"mine", overwrite=True), machine.world)
    file.write_text("later")
    assert "changed since" in refusal(machine, "undo")
    change(machine, "undo", "--force")
    assert file.read_text() == "theirs"


@pytest.mark.parametrize("data", [b"\x89PNG\0", b"x" * 1_000_001], ids=["binary", "huge"])
def test_what_is_not_editable_text_is_refused(machine, data):
    with pytest.raises(StudioError):
        open_file(machine.write("project/file", data))


def test_the_diff_is_unified():
    lines = [line.text for line in file_diff("f", b"1\n2\n3\n4\n5\n6", b"1\n2\n3\n4\n5\nsix\n")]
    assert lines[2:] == [
        "@@ -3,4 +3,4 @@",
        " 3",
        " 4",
        " 5",
        "-6",
        "\\ No newline at end of file",
        "+six",
    ]


def test_differences_rebuild_a_text_longer_than_one_window():
    chance, old = random.Random(2), [str(number) for number in range(10_000)]
    new = [
        line for each in old for line in chance.choices([[each], [], [each, "x"]], [98, 1, 1])[0]
    ]
    rebuilt, found = list(old), differences(old, new)
    for a, b, c, d in reversed(found):
        rebuilt[a:b] = new[c:d]
    assert rebuilt == new
    assert sum(b - a for a, b, _, _ in found) == len(set(old) - set(new))
