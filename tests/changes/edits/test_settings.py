import json
import random
import tomllib

import pytest

from skill_studio.changes.edits.settings import reverting_write, settings_plan
from skill_studio.changes.plan import inverted, spliced
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit


def write_for(machine, name, text, keys, value):
    path = machine.write(f"home/{name}", text)
    (write,) = settings_plan("", [SettingEdit(path, tuple(keys.split(".")), value)]).operations
    assert spliced(write.new, inverted(write.splices)) == write.old
    return write


@pytest.mark.parametrize(
    ("old", "keys", "value", "new"),
    [
        ("", "a.b", 1, '{\n  "a": {\n    "b": 1\n  }\n}\n'),
        ("{}\n", "a", 1, '{\n  "a": 1\n}\n'),
        ('{"x":1.50}', "a.技", "off", '{"x":1.50,"a":{"技":"off"}}'),
        ('{ "x": "\\u00e9" }', "a", True, '{ "x": "\\u00e9", "a": true }'),
        (
            '\ufeff{\r\n\t"x": 1\r\n}',
            "a.b",
            2,
            '\ufeff{\r\n\t"x": 1,\r\n\t"a": {\r\n\t\t"b": 2\r\n\t}\r\n}',
        ),
        ('{\n    "a": {}\n}\n', "a.b", 2, '{\n    "a": {\n        "b": 2\n    }\n}\n'),
        ('{"a": 1, "a" : 2}', "a", 3, '{"a": 1, "a" : 3}'),
        ('{"a": null}', "a.b", 3, '{"a": {"b": 3}}'),
        ('{\n  "a": 1,\n  "b": 2\n}', "a", None, '{\n  "b": 2\n}'),
        ('{\n  "a": 1,\n  "b": 2\n}', "b", None, '{\n  "a": 1\n}'),
        ('{"a": ["x",  "y"]}', "a", ["x", "y", "z"], '{"a": ["x",  "y", "z"]}'),
        ('{"a": ["\\u0078", "y", "z"]}', "a", ["x", "z"], '{"a": ["\\u0078", "z"]}'),
        ('{"a": {"x":  1, "y": 2}}', "a", {"x": 1, "y": 3}, '{"a": {"x":  1, "y": 3}}'),
    ],
)
def test_json_keeps_every_other_byte(machine, old, keys, value, new):
    assert write_for(machine, "s.json", old, keys, value).new.decode() == new


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ('{\n  "u": "//x" // why\n}', 1, '{\n  "u": "//x", // why\n  "a": 1\n}'),
        ('{\n  "u": 0, /* , */\n}', 1, '{\n  "u": 0, /* , */\n  "a": 1,\n}'),
        ('{\n  "u": 0, // why\n  "a": 1\n}', None, '{\n  "u": 0 // why\n}'),
        ("{ // none\n}", 1, '{ // none\n  "a": 1\n}'),
    ],
)
def test_comments_stay(machine, old, value, new):
    assert write_for(machine, "s.jsonc", old, "a", value).new.decode() == new


def test_any_edit_gives_the_value_that_was_asked_for(machine):
    chance = random.Random(4)

    def value(depth=0):
        kind, keys = (
            chance.randrange(4 if depth < 3 else 2),
            chance.sample("abcd", chance.randrange(4)),
        )
        if kind < 2:
            return chance.choice([1, 0.5, True, 'x"},', "技", "/*"])
        return (
            [value(depth + 1) for _ in keys]
            if kind == 2
            else {key: value(depth + 1) for key in keys}
        )

    for _ in range(600):
        data, key = {key: value() for key in chance.sample("abcd", 3)}, chance.choice("abcd")
        wanted = chance.choice([None, value(), value()])
        text = json.dumps(data, indent=chance.choice([None, 0, 2, "\t"]))
        name, note = chance.choice([("s.json", ""), ("s.jsonc", " // note")])
        path = machine.write(f"home/{name}", text.replace("\n", f"{note}\n"))
        plan = settings_plan("", [SettingEdit(path, (key,), wanted)])
        new = plan.drafts.get(path, path.read_bytes()).decode()
        expected = {name: each for name, each in {**data, key: wanted}.items() if each is not None}
        assert json.dumps(json.loads(new.replace("// note", ""))) == json.dumps(expected)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_toml_gains_and_loses_one_table_of_an_array(machine, ending):
    first, second = {"path": "/a", "enabled": False}, {"path": "/b", "enabled": False}
    lines = [
        "# mine",
        "model  = 'x'",
        "",
        "[[skills.config]]",
        "path = '/a' # old",
        "enabled = false",
        "",
    ]
    text = ending.join([*lines, "[env]", "TOKEN = 'hush'", ""])
    added = write_for(machine, "c.toml", text, "skills.config", [first, second])
    assert tomllib.loads(added.new.decode())["skills"]["config"] == [first, second]
    assert [splice.old for splice in added.splices] == [b""]
    assert added.new.count(b"\n") == added.new.count(ending.encode())
    removed = write_for(machine, "c.toml", added.new, "skills.config", [second]).new.decode()
    assert tomllib.loads(removed) == {
        "model": "x",
        "skills": {"config": [second]},
        "env": {"TOKEN": "hush"},
    }


@pytest.mark.parametrize(
    "text", ["", "model = 'x'", "[env]\nTOKEN = 'hush'\n", "[skills]\nother = 1\n[env]\nA = 1\n"]
)
def test_toml_gains_its_first_table_and_loses_its_last(machine, text):
    added = write_for(machine, "c.toml", text, "skills.config", [{"path": "/a", "enabled": False}])
    assert b'[[skills.config]]\npath = "/a"\nenabled = false' in added.new
    assert [splice.old for splice in added.splices] == [b""]
    removed = write_for(machine, "c.toml", added.new, "skills.config", None)
    assert removed.new.decode().split() == text.split()


def test_reverting_a_list_keeps_items_added_since(machine):
    write = write_for(machine, "s.json", '{"off": ["a"]}', "off", ["a", "b"])
    assert (
        reverting_write(write.path, b'{"off": ["a", "b", "c"]}', write.values).new
        == b'{"off": ["a", "c"]}'
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.json", '{"a": {},}'),
        ("s.json", "{} // no"),
        ("s.json", "[]"),
        ("s.json", '{"a": 1}'),
        ("c.toml", "a = "),
    ],
)
def test_a_file_that_does_not_parse_or_fit_is_refused(machine, name, text):
    with pytest.raises(StudioError, match="left as it is"):
        write_for(machine, name, text, "a.b", 1)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_toml_without_a_last_line_break_gains_a_table(machine, ending):
    text, rules = f"[[skills.config]]{ending}name = 'a'", [{"name": "a"}, {"name": "b"}]
    added = write_for(machine, "c.toml", text, "skills.config", rules).new.decode()
    assert added.startswith(text + ending) and added.endswith('name = "b"')
    assert tomllib.loads(added) == {"skills": {"config": rules}}
