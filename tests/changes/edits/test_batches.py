import json
import random

import pytest

from skill_studio.changes.edits import json_text, toml_text


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", [list, lambda names: dict.fromkeys(names, "off")])
def test_many_changes_keep_the_layout(indent, shape):
    chance = random.Random(1)
    old = [f"old-{number}" for number in range(60)]
    for _ in range(20):
        new = [name for name in old if chance.random() < 0.4]
        new += [f"new-{number}" for number in range(chance.choice([0, 30]))]
        text = json.dumps({"a": shape(old), "b": 1}, indent=indent)
        _, versions = json_text.edited(text, ("a",), shape(new))
        assert versions == [json.dumps({"a": shape(new), "b": 1}, indent=indent)]


def test_many_changes_keep_comments():
    lines = "".join(f'  "s{number}": "on", // note {number}\n' for number in range(40))
    wanted = {f"s{number}": "off" for number in range(0, 40, 2)}
    _, (text,) = json_text.edited(f'{{"a": {{\n{lines}}}}}', ("a",), wanted, has_comments=True)
    assert text.count("// note") == 40 and '"s2": "off", // note 2' in text


def test_many_tables_change_in_one_step():
    text = "".join(f'[[skills.config]]\nname = "s{number}"\n' for number in range(40))
    _, versions = toml_text.edited(text, ("skills", "config"), [{"name": "s7"}])
    assert versions == ['[[skills.config]]\nname = "s7"\n']
