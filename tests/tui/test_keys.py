from collections import defaultdict

import pytest

from skill_studio.tui.actions import ACTIONS, MOVEMENT
from skill_studio.tui.keymap import MERGED_IDS, keymap_of
from tests.tui.driving import press, screen_text

# The editor has actions of its own for these meanings.
SAME_IN_THE_EDITOR = {
    "other_file": "files",
    "ask_model_here": "ask_model",
    "close": "back",
    "arguments": "type_arguments",
    "editor_help": "help",
    "add_file": "new",
    "rename_file": "rename",
    "remove_file": "remove",
    "undo_file": "undo",
    "redo_file": "redo",
}


def key_bar(pilot):
    return screen_text(pilot.app).splitlines()[-1]


def test_a_key_has_one_meaning_everywhere():
    meanings = defaultdict(set)
    for action in (*ACTIONS.values(), *MOVEMENT):
        for key in action.keys.split(","):
            meanings[key].add(SAME_IN_THE_EDITOR.get(action.id, action.id))
    assert {key: ids for key, ids in meanings.items() if len(ids) > 1} == {}


@pytest.mark.parametrize(("old", "home"), MERGED_IDS.items())
def test_a_merged_id_adds_its_key_to_its_new_home(old, home):
    assert keymap_of({old: "f7"}) == ({home: f"f7,{ACTIONS[home].keys}"}, [])


def test_a_key_that_is_given_away_leaves_its_action():
    keymap, _ = keymap_of({"help": "H,f1", "edit": "/"})
    assert keymap == {"help": "H,f1", "dismiss": "", "edit": "slash", "filter": ""}


def test_keys_from_an_earlier_release_lead_to_the_merged_views(machine, drive):
    machine.skill("notes")
    machine.write(
        "home/.config/skill-studio/settings.toml",
        'version = 1\n[keys]\nview_why = "y"\nview_merge = "f7"\nview_history = "5"\n',
    )

    @drive(view=None)
    async def _(pilot, state):
        assert "not an action" not in screen_text(pilot.app)
        for key, view in ("y", "skill"), ("f7", "duplicates"), ("2", "skill"), ("5", "requests"):
            await press(pilot, key)
            assert pilot.app.main.view_name == view


def test_the_key_bar_has_only_what_works_here_and_now(machine, drive):
    machine.skill("notes")

    @drive()
    async def _(pilot, state):
        assert not any(word in key_bar(pilot) for word in ("fix", "undo", "problem", "dismiss"))
        await press(pilot, "space", "enter")
        assert all(word in key_bar(pilot) for word in ("f fix", "u undo"))
        await press(pilot, "home")
        assert not any(word in key_bar(pilot) for word in ("fix", "edit", "on/off"))
        await press(pilot, "slash")
        assert "undo" not in key_bar(pilot)
