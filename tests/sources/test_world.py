import sys

import pytest

from skill_studio.sources.world import World


@pytest.mark.parametrize(
    ("platform", "variable"), [("win32", "USERPROFILE"), ("linux", "HOME"), ("darwin", "HOME")]
)
def test_the_home_folder_is_the_one_of_the_platform(tmp_path, monkeypatch, platform, variable):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / name))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        world = World.current()
    assert world.home == tmp_path / variable
    assert world.path("~/notes") == tmp_path / variable / "notes"
