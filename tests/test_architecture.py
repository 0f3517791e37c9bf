import ast
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import skill_studio
from skill_studio.agents.registry import AGENTS, DEFAULT_AGENT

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
    "services": 9,
    "present": 10,
    "cli": 11,
    "tui": 11,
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


def imported_by_list(machine):
    script = (
        "import sys; from skill_studio.cli.main import main; main(['list', '--json']);"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=machine.cwd, capture_output=True, text=True, check=True
    )
    assert '"notes"' in done.stdout
    return set(done.stderr.split())


def test_list_imports_no_library_for_plain_skills(machine):
    machine.skill("notes")
    libraries = {"textual", "rich", "mcp", "pygments", "watchfiles", "wcmatch", "yaml", "psutil"}
    libraries |= {"tree_sitter", "semantic_version", "asyncio", "subprocess"}
    assert not libraries & imported_by_list(machine)


def test_list_imports_only_its_own_part_of_the_product(machine):
    machine.skill("notes")
    parts = [
        "tui",
        "changes",
        "triggers",
        "demo",
        "diagnosis.lint.checker",
        "agents.claude.shell.approval",
    ]
    parts += ["evidence.verify", "evidence.client", "engine.conversation", "sources.mcp.connect"]
    parts += ["agents.claude.client", "sources.logs"]
    parts += [f"agents.{name}" for name in AGENTS if name != DEFAULT_AGENT]
    modules = {f"skill_studio.{part}" for part in parts}
    assert all(map(find_spec, modules))
    assert not modules & imported_by_list(machine)
