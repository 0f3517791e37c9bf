"""The built-in editor loses nothing, and shows long lines rightly."""

import re
import shutil
import signal

import pytest
from textual import _xterm_parser, events

from skill_studio.core import limits
from skill_studio.services.drafts import left_drafts
from skill_studio.tui.textual_patches import WholePasteParser, mend_terminal_input
from tests.machine import skill_text
from tests.tui.driving import press, screen_text, settle, until

BODY = ("pagedown", "up", "home")
UNUSUAL = "甲\u3000\xa0\u200d\u200c\u2003\u2028\xad\ue000\U0001fae9乙"
CHINESE = "".join(map(chr, range(0x4E00, 0x4E00 + 90)))


async def send(pilot, data):
    """As from a terminal."""
    for event in WholePasteParser().feed(data):
        pilot.app.post_message(event)
    await settle(pilot)


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


@pytest.fixture
def left(machine, drive):
    """A skill whose editor ended with unsaved text."""
    path = machine.skill("notes")

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", *BODY, "'Mine ")
        # On disk already, which is all that a killed process leaves.
        [file] = machine.world.state_dir.glob("drafts/*.json")
        assert "Mine Body" in file.read_text()

    assert path.read_text() == skill_text()
    return path


async def offered(pilot):
    await until(pilot, lambda: "Unsaved draft" in screen_text(pilot.app))


def test_a_draft_is_offered_at_the_start_and_at_the_next_edit(machine, drive, left):
    @drive()
    async def _(pilot, state):
        await offered(pilot)
        await press(pilot, "escape", "e", "enter", "ctrl+s")
        assert left.read_text() == skill_text(body="Mine Body.\n")
        assert not list(machine.world.state_dir.glob("drafts/*"))


def test_a_draft_does_not_overwrite_a_changed_file_unasked(machine, drive, left):
    left.write_text(theirs := skill_text(body="Theirs\n"))

    @drive()
    async def _(pilot, state):
        await offered(pilot)
        await press(pilot, "enter", "ctrl+s")
        assert "Changed on disk" in screen_text(pilot.app)

    assert left.read_text() == theirs
    assert len(left_drafts(machine.world)[0]) == 1


def test_a_draft_brings_back_a_file_that_is_gone(drive, left):
    shutil.rmtree(left.parent)

    @drive()
    async def _(pilot, state):
        await offered(pilot)
        await press(pilot, "enter", "ctrl+s", "down", "enter", "enter")
        assert "Mine Body" in left.read_text()


def test_a_draft_follows_a_renamed_skill(drive, left):
    renamed = left.parent.rename(left.parent.with_name("memos"))

    @drive()
    async def _(pilot, state):
        await offered(pilot)
        await press(pilot, "down", "enter", "ctrl+s")
        assert "Mine Body" in (renamed / "SKILL.md").read_text()


def test_discarded_text_leaves_no_draft(machine, drive):
    machine.skill("notes")

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", "'x", "escape", "down", "down", "enter")

    assert left_drafts(machine.world) == ([], [])


def test_a_crash_leaves_the_very_last_key(machine, drive):
    machine.skill("notes")

    async def crash(pilot, state):
        await press(pilot, "e")
        pilot.app.screen.text.insert("Last")
        pilot.app.call_next(lambda: 1 / 0)
        await pilot.pause()

    with pytest.raises(ZeroDivisionError):
        drive()(crash)
    [left], _ = left_drafts(machine.world)
    assert left.draft.data.startswith(b"Last")


def test_the_editor_says_when_it_can_keep_no_draft(machine, drive):
    machine.skill("notes")
    machine.write("home/.local/state/skill-studio/drafts", "in the way")

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", "'x")
        assert "unsaved, and no draft" in screen_text(pilot.app)


def test_every_character_arrives_typed_or_pasted(machine, drive):
    path = machine.skill("notes", body="\n")
    controls = "\x0c\x85\x1b[31mred"

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", *BODY)
        await send(pilot, UNUSUAL + pasted(f"{UNUSUAL}{controls}\r\na\rb"))
        await until(pilot, lambda: pilot.app.screen.text.text.endswith("b\n"))
        await press(pilot, "ctrl+s", "ctrl+r")
        assert path.read_bytes() == skill_text(body=f"{UNUSUAL * 2}{controls}\na\nb\n").encode()
        await send(pilot, UNUSUAL + pasted(f"{UNUSUAL}\r\ntwo\n"))
        await until(pilot, lambda: pilot.app.focused.value == f"{UNUSUAL * 2} two")


@pytest.mark.parametrize("size", [1, 4, 7, 100])
def test_a_paste_is_whole_however_it_is_cut_into_reads(size):
    data = "a" + pasted("x\x1b[0m\x1by") + pasted("z") + "b"
    parser = WholePasteParser()
    seen = []
    for at in range(0, len(data), size):
        for event in parser.feed(data[at : at + size]):
            seen.append(event.text if isinstance(event, events.Paste) else event.key)
    assert seen == ["a", "x\x1b[0m\x1by", "z", "b"]


def test_a_phrase_sent_as_one_kitty_key_arrives(monkeypatch):
    monkeypatch.setattr(_xterm_parser, "_MAX_SEQUENCE_SEARCH_THRESHOLD", 32)
    mend_terminal_input()
    codes = ":".join(str(ord(char)) for char in CHINESE[:20])
    keys = WholePasteParser().feed(f"\x1b[0;;{codes}u")
    assert "".join(key.character for key in keys) == CHINESE[:20]


def test_a_paste_past_the_limit_is_refused(machine, drive):
    machine.skill("notes")

    @drive()
    async def _(pilot, state):
        await press(pilot, "e")
        await send(pilot, pasted("x" * limits.SKILL_BYTES))
        await until(pilot, lambda: "Nothing was pasted" in screen_text(pilot.app))
        assert not pilot.app.screen.is_unsaved


def test_cursor_keys_and_clicks_on_a_wrapped_chinese_line(machine, drive):
    machine.skill("notes", body=CHINESE)

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", "ctrl+a", "pagedown", "home")
        text = pilot.app.screen.text
        width = text.wrapped_document.get_offsets(3)[0]
        for key, column in [("right", 1), ("down", width + 1), ("up", 1), ("end", 90), ("home", 0)]:
            await press(pilot, key)
            assert text.cursor_location == (3, column)
        y = text.gutter.top + text.wrapped_document.location_to_offset((3, 0)).y
        for cell, column in [(4, 2), (width * 2, width)]:
            await pilot.click(text, (text.gutter.left + text.gutter_width + cell, y))
            assert text.cursor_location == (3, column)


def test_each_word_of_a_wrapped_line_shows_once_at_any_width(machine, drive):
    words = [f"w{number:03}x" for number in range(40)]
    machine.skill("notes", body=" \u200b\u200b ".join(words))

    @drive()
    async def _(pilot, state):
        await press(pilot, "e")
        text = pilot.app.screen.text
        for width in (140, 120, 163):
            await pilot.resize_terminal(width, 40)
            await settle(pilot)
            rows = [text.render_line(y) for y in range(text.size.height)]
            assert max(row.cell_length for row in rows) <= text.size.width
            assert re.findall(r"w\d+x?", " ".join(row.text for row in rows)) == words


def test_ctrl_c_says_how_to_quit_and_a_file_that_is_not_utf8_is_named(machine, drive):
    machine.write("project/.claude/skills/notes/SKILL.md", skill_text(body="周报").encode("gbk"))

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", "'x", "ctrl+c")
        assert "SKILL.md is not UTF-8" in screen_text(pilot.app)
        assert "Press ctrl+q to quit." in screen_text(pilot.app)
        assert "---\nx" in pilot.app.screen.text.text


def test_a_signal_writes_the_draft_before_it_takes_effect(machine, drive):
    machine.skill("notes")
    seen = []

    def look(_number, _frame):
        seen.extend(file.read_text() for file in machine.world.state_dir.glob("drafts/*.json"))

    async def terminate(pilot, state):
        await press(pilot, "e")
        pilot.app.screen.text.insert("Last")
        signal.raise_signal(signal.SIGTERM)

    previous = signal.signal(signal.SIGTERM, look)
    try:
        drive()(terminate)
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert "Last---" in seen[0]


def test_ctrl_end_and_ctrl_home_reach_the_ends_and_select_with_shift(machine, drive):
    text = skill_text(body="Step.\n" * 200 + "The last line")
    machine.skill("notes").write_text(text)

    @drive()
    async def _(pilot, state):
        await press(pilot, "e")
        area = pilot.app.screen.text
        await send(pilot, "\x1b[1;5F")
        assert area.cursor_location == area.document.end
        assert f"{area.document.line_count}  The last line" in screen_text(pilot.app)
        await send(pilot, "\x1b[1;6H")
        assert area.selected_text == text
        await send(pilot, "\x1b[1;5H")
        assert area.selection == ((0, 0), (0, 0))
        await send(pilot, "\x1b[1;6F")
        assert area.selected_text == text


def test_the_preview_says_that_a_full_width_space_joins_arguments(machine, drive):
    machine.skill("notes", "description: d\narguments: who what", "[$who] [$what]")

    @drive(size=(200, 40))
    async def _(pilot, state):
        await press(pilot, "e", "ctrl+r")
        await send(pilot, "a\u3000b")
        assert "is one argument, because a full-width space" in screen_text(pilot.app)
