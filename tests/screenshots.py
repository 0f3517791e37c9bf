"""Remake screenshots/ from the demo. Needs the fonts Fira Code and Noto Sans CJK."""

import asyncio
import html
import os
import re
from pathlib import Path

import resvg_py
from rich.cells import cell_len

from skill_studio import World
from skill_studio.demo.example import scratch_demo
from skill_studio.tui.app import StudioApp
from tests.tui.driving import press
from tests.tui.scenes import SCENES

FOLDER = Path(__file__).parents[1] / "screenshots"
SIZE = (140, 38)
PICTURES = {
    **dict.fromkeys(
        ("overview", "why", "fix", "preview", "editor", "duplicates", "pools", "budget"),
        "studio-dark",
    ),
    "requests": "studio-dark",
    "agents": "studio-dark",
    "trace": "studio-dark",
    "preview-chinese": "studio-light",
}
CELL_PIXELS = 12.2
RUN = re.compile(r'<text class="([^"]+-r\d+)" x="([\d.]+)" y="([\d.]+)"[^>]*>([^<]*)</text>')


def on_grid(run):
    """The exported SVG ignores the width of characters, so each glyph is placed anew."""
    glyphs, x = [], float(run[2])
    for char in html.unescape(run[4]).replace("\n", ""):
        width = cell_len(char) * CELL_PIXELS
        if not char.isspace():
            place = f'x="{x + width / 2:.1f}" y="{run[3]}" text-anchor="middle"'
            glyphs.append(f'<text class="{run[1]}" {place}>{html.escape(char)}</text>')
        x += width
    return "".join(glyphs)


async def take(scene, theme, size=SIZE):
    with scratch_demo(World.current()) as demo:
        app = StudioApp(demo)
        app.theme = theme
        async with app.run_test(size=size) as pilot:
            await press(pilot, *SCENES[scene])
            svg = app.export_screenshot()
    return bytes(resvg_py.svg_to_bytes(svg_string=RUN.sub(on_grid, svg)))


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    FOLDER.mkdir(exist_ok=True)
    for scene, theme in PICTURES.items():
        (FOLDER / f"{scene}.png").write_bytes(asyncio.run(take(scene, theme)))
        print(f"screenshots/{scene}.png")
