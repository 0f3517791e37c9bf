"""A wheel built from this checkout works away from it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
DATA_FILES = ("tui/studio.tcss", "diagnosis/causes.toml", "demo/example.toml", "py.typed")
OPEN_THE_APP = """
import asyncio, json, sys
from pathlib import Path

from skill_studio import World
from skill_studio.demo.example import lay_demo
from skill_studio.tui.app import StudioApp

async def opened():
    app = StudioApp(lay_demo(Path.cwd() / "demo", World(home=Path.home(), cwd=Path.cwd())))
    async with app.run_test() as pilot, asyncio.timeout(60):
        while not app.main.state.is_loaded:
            await pilot.pause(0.01)
        skills = [each.name for each in app.main.state.catalog.skills]
        return {"themes": list(app.available_themes), "skills": skills}

seen = asyncio.run(opened())
files = [module.__file__ for name, module in sys.modules.items() if name.startswith("skill_studio")]
print(json.dumps(seen | {"files": files}))
"""


def output(*command, cwd, **env):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    site, package = tmp_path / "site", tmp_path / "site/skill_studio"
    output(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
        cwd=CHECKOUT,
    )
    pip_install = (
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-compile",
    )
    output(*pip_install, "--target", site, *tmp_path.glob("*.whl"), cwd=tmp_path)

    themes = {path.stem for path in CHECKOUT.glob("themes/*.toml")}
    assert {path.stem for path in package.glob("themes/*.toml")} == themes
    assert [name for name in DATA_FILES if not (package / name).is_file()] == []

    script = shutil.which("skill-studio", path=site / "bin")
    listed = json.loads(
        output(script, "--demo", "list", "--json", cwd=tmp_path, PYTHONPATH=str(site))
    )["skills"]
    assert ("gen-api", "active") in {(skill["name"], skill["state"]) for skill in listed}

    app = json.loads(output(sys.executable, "-c", OPEN_THE_APP, cwd=tmp_path, PYTHONPATH=str(site)))
    assert "gen-api" in app["skills"] and themes <= set(app["themes"])
    assert {Path(file).is_relative_to(package) for file in app["files"]} == {True}
