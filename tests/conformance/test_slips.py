"""Of each recorded settings file, we say what the client did: read it, or ignore all of it."""

import json
from pathlib import Path

from skill_studio.agents.claude.settings_slips import whole_or_nothing
from skill_studio.sources.json_files import JsonFile
from tests.conformance.slips import VOIDS, WRONG, label, places, stored, with_slip


def is_void(settings):
    file = whole_or_nothing(JsonFile(Path("settings.json"), settings), lambda: json.dumps(settings))
    if file.error:
        assert not is_void(file.mended), settings
    return bool(file.error)


def test_a_wrong_value_at_each_place():
    valid = stored("valid.json")
    recorded = stored("voiding.json")
    misjudged = [
        (label(keys), wrong)
        for keys in places(valid)
        for wrong, mark in zip(WRONG, recorded[label(keys)], strict=True)
        if is_void(with_slip(valid, keys, wrong)) != (mark == VOIDS)
    ]
    assert misjudged == []


def test_corners():
    corners = stored("corners.json")
    assert [settings for recorded, settings in corners if is_void(settings) != recorded] == []
