from rich.cells import cell_len

from skill_studio.core.text import cells


def test_a_character_is_as_wide_as_rich_says():
    characters = [chr(code) for code in (*range(0x80, 0x900), *range(0x1E00, 0x3100))]
    assert [char for char in characters if cells(f"a{char}") != cell_len(f"a{char}")] == []
