"""Shrink a case on which we differ from the client, for as long as it still differs.

usage: python -m tests.conformance.reduce CLIENT CASE.json
"""

import argparse
import json
from pathlib import Path
from subprocess import CalledProcessError

from tests.conformance.case import save
from tests.conformance.drift import differences_on
from tests.conformance.record import UnrecordableError, recorded


def reduced(case, client):
    # What the client installed is among the files by now.
    case = {key: value for key, value in case.items() if key != "install"}
    for key in ("steps", "files", "env"):
        size = len(case.get(key, ()))
        while size:
            case = _without_stretches(case, key, size, client)
            size //= 2
    return case


def _without_stretches(case, key, size, client):
    """Tries to do without each stretch of `size` items in turn."""
    at = 0
    while at < len(case[key]):
        kept = list(case[key])
        del kept[at : at + size]
        if isinstance(case[key], dict):
            kept = {name: case[key][name] for name in kept}
        if smaller := _if_it_differs(case | {key: kept}, client):
            case = smaller
        else:
            at += size
    return case


def _if_it_differs(case, client):
    try:
        case = recorded(case, client)
        return case if differences_on(case) else None
    except (CalledProcessError, UnrecordableError, json.JSONDecodeError):
        # One of the two refuses to start, as when a flag names a file that is now gone.
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", type=Path, help="the client's native binary")
    parser.add_argument("case", type=Path, help="is replaced by the smaller one")
    options = parser.parse_args()
    case = reduced(json.loads(options.case.read_text("utf-8")), options.client)
    save(case, options.case)
    print(*differences_on(case), sep="\n")


if __name__ == "__main__":
    main()
