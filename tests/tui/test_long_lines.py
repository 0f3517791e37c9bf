"""A very long line is painted by a shorter way, to the same effect."""

from textual.widgets.text_area import Selection

from tests.tui.driving import press

LINE = "Some **bold**\twords, 中文 and `code`. " * 8


def cells(strip):
    return [(char, segment.style) for segment in strip for char in segment.text]


def test_a_long_line_looks_as_textual_paints_it(machine, drive, monkeypatch):
    machine.skill("long", body=f"{LINE}\n{LINE}\n")

    @drive()
    async def _(pilot, _state):
        await press(pilot, "e")
        text = pilot.app.screen.text
        end = (3, len(LINE))
        for selection in (((3, 0), (3, 0)), (end, end), ((3, 70), (4, 90)), ((4, 99), (0, 0))):
            text.selection = Selection(*selection)
            await press(pilot)
            painted = []
            for long_line in (10_000, 100):
                monkeypatch.setattr("skill_studio.tui.editor.text._LONG_LINE", long_line)
                painted.append([cells(text.render_line(y)) for y in range(20)])
            assert painted[0] == painted[1]
