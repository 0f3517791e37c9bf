import pytest

from tests.machine import Machine

_MACHINE_VARIABLES = (
    "NO_COLOR",
    "TEXTUAL_THEME",
    "CLAUDE_CONFIG_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "EDITOR",
    "VISUAL",
)


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path_factory, monkeypatch):
    """No test, and no program that one starts, sees this machine's own folders."""
    scratch = tmp_path_factory.mktemp("environment")
    monkeypatch.setenv("HOME", str(scratch))
    monkeypatch.setenv("USERPROFILE", str(scratch))
    monkeypatch.setenv("SKILL_STUDIO_MANAGED_DIR", str(scratch / "managed"))
    for name in _MACHINE_VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())
