"""Which slips in a settings file make Claude Code ignore all of it.

usage: python -m tests.conformance.slips PATH_TO_BINARY

`settings/valid.json` sets the keys that the client's SDK declares. Each value in it is replaced
in turn by each of `WRONG`, and the client is asked whether it still reads the file. That goes to
`settings/voiding.json`. The files in `settings/corners.json` are asked about as they are.
"""

import argparse
import json
import tempfile
from copy import deepcopy
from pathlib import Path

from tests.conformance.case import save
from tests.conformance.record import in_jail

FOLDER = Path(__file__).with_name("settings")
LEFT_OUT = "(left out)"
ONE_MORE_KEY = "(one more key)"
WRONG = [
    *(None, True, False, 0, -1, 1.5, 7, 10**9, "", "word", "two words", "7"),
    *([], ["word"], [7], [{}], {}, {"one": "word"}, {"one": 7}, LEFT_OUT, ONE_MORE_KEY),
]
VOIDS = "x"
IS_READ = "."


def stored(name):
    return json.loads((FOLDER / name).read_text("utf-8"))


def places(value, keys=()):
    """The way to each value below this one."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*keys, key)
            yield from places(value[key], (*keys, key))


def label(keys):
    return " ".join(map(str, keys))


def with_slip(valid, keys, wrong):
    """Settings of one top-level key, with `wrong` at the end of `keys`."""
    settings = {keys[0]: deepcopy(valid[keys[0]])}
    holder = settings
    for key in keys[:-1]:
        holder = holder[key]
    if wrong == LEFT_OUT:
        del holder[keys[-1]]
    elif wrong != ONE_MORE_KEY:
        holder[keys[-1]] = wrong
    elif isinstance(holder[keys[-1]], dict):
        holder[keys[-1]]["unheardOf"] = "word"
    return settings


def verdicts(files, client):
    """For each, whether the client ignores it."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("home/.claude", "project", "managed"):
            Path(folder, name).mkdir(parents=True)
        return in_jail("settings_reader.py", files, client, Path(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", type=Path, help="the client's native binary")
    client = parser.parse_args().client
    valid = stored("valid.json")
    files = [with_slip(valid, keys, wrong) for keys in places(valid) for wrong in WRONG]
    marks = iter(VOIDS if is_void else IS_READ for is_void in verdicts(files, client))
    rows = {label(keys): "".join(next(marks) for _ in WRONG) for keys in places(valid)}
    save(rows, FOLDER / "voiding.json")

    corners = [settings for _, settings in stored("corners.json")]
    marked = zip(verdicts(corners, client), corners, strict=True)
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in marked)
    (FOLDER / "corners.json").write_text(f"[\n{lines}\n]\n", "utf-8")
    print(f"Recorded {len(files) + len(corners):,} files.")


if __name__ == "__main__":
    main()
