import pytest

from skill_studio.core.field_help import field_help


@pytest.mark.parametrize(
    ("line", "key", "completion"),
    [
        ("d", "disable-model-invocation", "isable-model-invocation: "),
        ("effort: m", "effort", "edium"),
        ("allowed-tools: [Grep, G", "allowed-tools", "lob"),
        ("description: G", "description", ""),
        ("  nested", "", ""),
    ],
)
def test_completion(line, key, completion):
    found = field_help(line, len(line), present={"description"})
    assert (found.key, found.completion) == (key, completion)


def test_only_the_end_of_a_line_completes():
    found = field_help("effort: m", 2, present=())
    assert (found.help, found.completion) == ("How hard the model thinks", "")
