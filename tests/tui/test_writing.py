"""The editor's aids: find, indent, the files, and trigger tests."""

import json

import pytest

from skill_studio.tui.editor.new_line import NewLine, new_line
from skill_studio.tui.paint.highlight import FRONTMATTER, PROSE
from tests.tui.driving import press, screen_text

SKILL = "project/.claude/skills/notes"
HEAD = "---\ndescription: Writes notes.\n---\n"


@pytest.fixture
def write(machine):
    return lambda body: machine.write(f"{SKILL}/SKILL.md", HEAD + body)


def line_of(number):
    return ("ctrl+g", f"'{number}", "enter")


@pytest.mark.parametrize(
    ("line", "language", "wanted"),
    [
        ("  - 甲", PROSE, NewLine("  - ")),
        ("9. a", PROSE, NewLine("10. ")),
        ("* [x] a", PROSE, NewLine("* [ ] ")),
        ("- ", PROSE, NewLine(ends_list=True)),
        ("Note:", PROSE, NewLine()),
        ("  - a", "sh", NewLine("  ")),
        ("paths:", FRONTMATTER, NewLine("  ")),
        ("description: >-", FRONTMATTER, NewLine("  ")),
        ("description: Use when:", FRONTMATTER, NewLine()),
        ("  - src/**", FRONTMATTER, NewLine("  - ")),
        ("  - matcher: Bash", "yaml", NewLine("    ")),
        ("  ", FRONTMATTER, NewLine(ends_list=True)),
    ],
)
def test_what_enter_starts(line, language, wanted):
    assert new_line(line, len(line), language) == wanted


def test_replacing_one_and_all_are_one_undo_each(write, drive):
    write("周报 and 周报\n周报\n")

    @drive(size=(80, 24))
    async def _(pilot, state):
        await press(pilot, "e", "ctrl+f", "'周报", "down")
        text = pilot.app.screen.text
        assert "2 of 3" in screen_text(pilot.app)
        await press(pilot, "tab", "'\\1周报", "enter")
        assert text.text == HEAD + "周报 and \\1周报\n周报\n"
        await press(pilot, "ctrl+t")
        assert text.text == HEAD + "\\1周报 and \\1\\1周报\n\\1周报\n"
        await press(pilot, "ctrl+z")
        assert text.text == HEAD + "周报 and \\1周报\n周报\n"


def test_the_preview_follows_the_cursor_and_lists_go_on(write, drive):
    write("".join(f"- step {number}.\n" for number in range(200)))

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", *line_of(154), "end", "enter", "'new")
        assert screen_text(pilot.app).count("- step 150.") == 2
        assert screen_text(pilot.app).count("- new") == 2
        await press(pilot, "f1")
        assert "Go to a line" in screen_text(pilot.app)


@pytest.mark.parametrize(
    "body", ["See [it](references/a.md#top).\n", "Run `${CLAUDE_SKILL_DIR}/references/a.md`.\n"]
)
@pytest.mark.parametrize("keys", [("e", "ctrl+l", "enter"), ("2", "f", "enter")])
def test_a_missing_file_is_created(write, drive, body, keys):
    path = write(body)
    path.write_text(path.read_text().replace("notes.", "notes. Use when asked for meeting notes."))

    @drive()
    async def _(pilot, state):
        await press(pilot, *keys)
        assert (path.parent / "references/a.md").read_text() == "# a\n"
        assert "which is not there" not in screen_text(pilot.app)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_files_change_around_unsaved_text(write, drive, size):
    path = write("")

    @drive(size=size)
    async def _(pilot, state):
        await press(pilot, "e", *line_of(4), "'[a](")
        editor = pilot.app.screen
        await press(pilot, "ctrl+o", "n", "enter", "'a.md", "enter", "enter")
        await press(pilot, "escape", "tab", "')")
        assert editor.text.text == HEAD + "[a](references/a.md)"
        await press(pilot, "ctrl+o", "end", "R", "ctrl+u", "'b.md", "enter")
        assert "has unsaved changes" in screen_text(pilot.app)
        await press(pilot, "enter", "enter", "enter")
        assert editor.text.text == path.read_text() == HEAD + "[a](b.md)"
        await press(pilot, "enter", "'Mine", "ctrl+o", "d", "enter", "enter")
        assert editor.path == path
        await press(pilot, "u", "enter")
        assert (path.parent / "b.md").read_text() == "Mine# a\n"


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_a_prompt_becomes_a_test_that_follows_the_description(machine, write, drive, size):
    path = write("Body.\n")
    machine.write("project/.claude/skills/rival/SKILL.md", "---\ndescription: 整理周报\n---\nB\n")

    @drive(size=size)
    async def _(pilot, state):
        await press(pilot, "2", "enter", "up", "'写周报", "enter", "plus")
        tests = json.loads((path.parent / "evals/triggers.json").read_bytes())
        assert tests == [{"query": "写周报", "should_trigger": True}]
        pilot.app.clear_notifications()
        await press(pilot, "escape", "e", "down", "end")
        assert "? 写周报" in screen_text(pilot.app)
        await press(pilot, "' 记录会议的要点和结论")
        assert "✗ miss 写周报" in screen_text(pilot.app)
        assert "→ rival" in screen_text(pilot.app)
        await press(pilot, "' 写周报，写周报")
        assert "✓ pass 写周报" in screen_text(pilot.app)


def test_an_echoed_key_shows_what_rendering_it_all_would(write, drive):
    write("".join(f"- step {number} 甲\n$ARGUMENTS\n\n" for number in range(200)))

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", *line_of(304), "end")
        editor = pilot.app.screen
        for typed in ("乙", "\nnew"):
            editor.text.insert(typed)
            editor._edited()
            echoed = editor.live.latest
            await press(pilot)
            rendered = editor.live.latest
            assert rendered.effect is not echoed.effect
            assert [each.text for each in echoed.content] == [
                each.text for each in rendered.content
            ]
            assert echoed.tokens == rendered.tokens
        assert screen_text(pilot.app).count("step 100 甲乙") == 2
