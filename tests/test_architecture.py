import ast
import dataclasses
import inspect
import pkgutil
import subprocess
import sys
from collections import Counter
from enum import Enum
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
# The front ends ask `services/` for all that these do.
BEHIND_SERVICES = tuple(
    f"skill_studio.{name}."
    for name in (
        *("changes", "diagnosis", "evidence", "triggers"),
        *("sources.origins", "sources.locks", "sources.logs", "sources.mcp"),
    )
)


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


def is_value(thing):
    """A constant, or a type that only holds what a service found."""
    if not isinstance(thing, type):
        return not (inspect.isroutine(thing) or inspect.ismodule(thing))
    if dataclasses.is_dataclass(thing):
        return thing.__dataclass_params__.frozen
    return issubclass(thing, tuple | Enum | Exception)


@pytest.mark.parametrize("layer", ["cli", "tui"])
def test_a_front_end_takes_only_values_from_behind_the_services(layer):
    wrong = set()
    for path in (PACKAGE / layer).rglob("*.py"):
        for name in imports(path):
            if name.startswith(BEHIND_SERVICES) and not is_value(pkgutil.resolve_name(name)):
                wrong.add((path.relative_to(PACKAGE).as_posix(), name))
    assert not wrong


@pytest.mark.parametrize("layer", ["services", "present"])
def test_services_and_presenters_know_no_front_end(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        assert not {name.split(".")[0] for name in imports(path)} & {"rich", "argparse"}, path


def test_a_command_builds_no_json():
    built = set()
    for path in (PACKAGE / "cli").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_printed = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "json"
            if is_printed and any(getattr(node.args[0], "keys", ())):
                built.add(path.name)
    assert built <= {"completion.py"}


def test_no_class_name_stands_for_two_things():
    names = Counter()
    for path in PACKAGE.rglob("*.py"):
        classes = ast.parse(path.read_text("utf-8")).body
        names.update(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1 and name[0] != "_"]


def imported_by(machine, *words):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        f"from skill_studio.cli.main import main; main({words})"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=machine.cwd, capture_output=True, text=True, check=True
    )
    return set(done.stderr.split()), done.stdout


def imported_by_list(machine):
    modules, printed = imported_by(machine, "list", "--json")
    assert '"notes"' in printed
    return modules


def ours(modules):
    return {name for name in modules if name.startswith("skill_studio")}


def test_version_loads_no_engine_and_list_few_modules(machine):
    machine.skill("notes")
    modules, printed = imported_by(machine, "--version")
    assert skill_studio.__version__ in printed
    assert len(ours(modules)) <= 16
    assert len(ours(imported_by_list(machine))) < 100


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
