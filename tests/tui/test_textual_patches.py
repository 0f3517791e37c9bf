"""Only `tui/textual_patches.py` touches Textual's private parts, as its source names them."""

import ast
import subprocess
import sys
import tomllib
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
import textual

import skill_studio

PACKAGE = Path(skill_studio.__file__).parent
PATCHES = PACKAGE / "tui/textual_patches.py"
NAMED_TUPLE = {"_replace", "_asdict", "_fields", "_make"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name != "_"


def module_name(path, package):
    return ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def is_on_self(node):
    return ast.unparse(node.value) in ("self", "cls", "super()")


def defined_in(body):
    for node in body:
        if hasattr(node, "name"):
            yield node.name
        for target in getattr(node, "targets", None) or [getattr(node, "target", None)]:
            if isinstance(target, ast.Name):
                yield target.id


def private_members(definition):
    """The private names that a class defines, or uses on itself."""
    attributes = [node for node in ast.walk(definition) if isinstance(node, ast.Attribute)]
    used = [node.attr for node in attributes if is_on_self(node)]
    return set(filter(is_private, [*defined_in(definition.body), *used]))


@cache
def textuals_names():
    """The private names of each of Textual's classes and modules, by its dotted name."""
    package = Path(textual.__file__).parent
    names = defaultdict(set)
    for path in package.rglob("*.py"):
        module = module_name(path, package)
        tree = ast.parse(path.read_text("utf-8"))
        names[module] = set(filter(is_private, defined_in(tree.body)))
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                names[f"{module}.{node.name}"] = private_members(node)
    return names


@cache
def app_modules():
    paths = (PACKAGE / "tui").rglob("*.py")
    return {path: import_module(module_name(path, PACKAGE)) for path in paths}


def inherited_names(kind):
    """Textual's private names on the class, or on a class that it is mixed into."""
    names = set()
    for base in kind.__mro__:
        names |= textuals_names().get(f"{base.__module__}.{base.__name__}", set())
    return names.union(*map(inherited_names, kind.__subclasses__()))


def private_uses(source, namespace):
    """The private names and paths of Textual's that a module's source holds."""
    every_name = set().union(*textuals_names().values()) - NAMED_TUPLE
    found = set()
    for node in ast.walk(ast.parse(source)):
        paths = []
        if isinstance(node, ast.Import):
            paths = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            paths = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            paths = [node.value]
            found |= {node.value} & every_name
        elif isinstance(node, ast.Attribute) and not is_on_self(node):
            found |= {node.attr} & every_name
        elif isinstance(node, ast.ClassDef) and node.name in namespace:
            found |= private_members(node) & inherited_names(namespace[node.name])
        for path in paths:
            if path.startswith("textual.") and any(map(is_private, path.split("."))):
                found.add(path)
    return found - NAMED_TUPLE


def uses_in(path):
    return private_uses(path.read_text("utf-8"), vars(app_modules()[path]))


def test_no_other_module_touches_a_private_part():
    uses = {path.relative_to(PACKAGE): uses_in(path) for path in app_modules() if path != PATCHES}
    assert {path: names for path, names in uses.items() if names} == {}


def test_every_private_part_that_is_patched_is_still_there():
    """One that Textual had renamed would be overridden or set to no effect."""
    assert uses_in(PATCHES) == {
        "textual._xterm_parser",
        "_MAX_SEQUENCE_SEARCH_THRESHOLD",
        "_fatal_error",
        "_set_document",
        "_rewrap_and_refresh_virtual_size",
        "_theme",
        "_draw_cursor",
        "_offset_to_line_info",
    }


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("from textual.document._edit import Edit", {"textual.document._edit.Edit"}),
        ("def rows(app): return app.screen._compositor", {"_compositor"}),
        ("def rows(screen): return getattr(screen, '_compositor')", {"_compositor"}),
        ("class Mine(Widget):\n    def _render(self): ...", {"_render"}),
        ("class Mine(Widget):\n    def stop(self): self._running = False", {"_running"}),
        ("class Mixin:\n    _size = 1\nclass Mine(Mixin, Widget): ...", {"_size"}),
        ("class Mine(Widget):\n    def _paint_my_rows(self): ...", set()),
        ("class Plain:\n    def _render(self): self._running = False", set()),
    ],
)
def test_each_kind_of_use_is_found(source, found):
    namespace = {"__name__": __name__}
    exec(f"from textual.widget import Widget\n{source}", namespace)
    assert private_uses(source, namespace) == found


def test_users_get_the_minor_release_that_is_tested():
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    major, minor, _ = textual.__version__.split(".")
    assert f"textual>={textual.__version__},<{major}.{int(minor) + 1}" in project["dependencies"]


def test_the_app_starts_without_the_text_area_the_flows_a_change_or_the_overviews_contents():
    script = (
        "import sys, skill_studio.tui.app, skill_studio.tui.views.overview; print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    imported = set(done.stdout.split())
    assert "skill_studio.tui.textual_patches" in imported
    later = {"skill_studio.changes", "skill_studio.tui.flows", "skill_studio.tui.editor"}
    later |= {"skill_studio.services.overview", "skill_studio.tui.paint.overview"}
    assert not imported & {*later, "textual.widgets._text_area", "textual.document"}
