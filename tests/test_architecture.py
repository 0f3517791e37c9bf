import ast
import subprocess
import sys
from pathlib import Path

import pytest

import skill_studio

PACKAGE = Path(skill_studio.__file__).parent
LAYERS = {
    "core": 0,
    "sources": 1,
    "engine": 2,
    "agents": 3,
    "evidence": 4,
    "triggers": 5,
    "diagnosis": 6,
    "changes": 7,
    "demo": 8,
    "cli": 9,
    "tui": 9,
}
# The command line opens the app; nothing else crosses between the two front ends.
CROSSINGS = {("cli/launch.py", "tui")}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_folder_has_a_place_in_the_order():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_before_it(layer):
    wrong = set()
    for path in (PACKAGE / layer).rglob("*.py"):
        for package, folder, *_ in (f"{name}.".split(".") for name in imports(path)):
            is_later = (
                package == "skill_studio"
                and folder != layer
                and LAYERS.get(folder, -1) >= LAYERS[layer]
            )
            if is_later or (package == "textual" and layer != "tui"):
                wrong.add((path.relative_to(PACKAGE).as_posix(), folder))
    assert wrong <= CROSSINGS


def test_list_imports_nothing_heavy(machine):
    machine.skill("notes")
    script = (
        "import sys; from skill_studio.cli.main import main; main(['list', '--json']);"
        "print(*{name.split('.')[0] for name in sys.modules}, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=machine.cwd, capture_output=True, text=True, check=True
    )
    assert '"notes"' in done.stdout
    assert not {"textual", "mcp", "pygments", "watchfiles", "wcmatch"} & set(done.stderr.split())
