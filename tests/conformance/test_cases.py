"""Each case is a small tree with what a real agent did on it."""

import json
from pathlib import Path

import pytest

from tests.conformance.compare import asker, differences

CASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("cases").iterdir())
}


def cases_with(part):
    return pytest.mark.parametrize(
        "case", [pytest.param(case, id=name) for name, case in CASES.items() if part in case]
    )


@pytest.fixture
def ask(case, machine):
    return asker(case, machine)


@cases_with("expect")
def test_conversation(case, ask):
    assert list(differences(case, ask("simulate", *case.get("steps", [])))) == []
