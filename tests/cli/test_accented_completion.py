import pytest

from skill_studio.cli.suggestions import candidates

NFC = "caf\u00e9s"
NFD = "cafe\u0301s"


@pytest.mark.parametrize(("stored", "typed"), [(NFD, NFC), (NFC, NFD)])
def test_completion_keeps_the_typed_form(machine, stored, typed):
    machine.skill(stored)
    assert candidates(f"skill-studio show {typed[:-1]}", machine.world) == [typed]
