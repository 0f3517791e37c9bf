from skill_studio.core.cause import Cause
from skill_studio.diagnosis.causes import CAUSES
from tests.diagnosis.causes_page import GROUPS, PAGE, page
from tests.diagnosis.place_cases import CASES
from tests.diagnosis.text_cases import FIRES, NEIGHBOURS

# This is held by test_files_beside.py.
OF_FILES = {"not-executable"}
# These are held by test_reaching_out.py.
OF_REACH = {"relative-script", "calls-hidden"}
# These are held by tests/agents/test_vscode.py.
OF_VSCODE = {"fields-missed", "tags-dropped"}
OF_LOGS = {"unplaced"}
OF_SERVERS = {"not-connected", "server-disabled", "server-failed", "served-invalid"}
# These are held by tests/engine/test_conversation.py.
OF_CONVERSATIONS = {"no-skill-tool", "preload-dropped", "preloaded", "shell-handed-over"}
# These are held by the `why` parts of the recorded cases, and by tests/agents/claude.
OF_SET_UPS = {
    "account-synced",
    "marketplace-manifest",
    "not-modelled",
    "plugin-dependency",
    "plugin-not-installed",
    "start-flag",
    "untrusted-folder",
    "workflow-invalid",
}


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == page(), "Regenerate it: python -m tests.diagnosis.causes_page"
    assert {cause.group for cause in CAUSES.values()} == set(GROUPS)


def test_every_cause_is_described():
    assert set(Cause) - {Cause.ASKS} == set(CAUSES)


def test_every_code_has_a_case_and_a_neighbour():
    assert set(FIRES) == set(NEIGHBOURS)
    assert {
        *FIRES,
        *(code for code, _, _ in CASES.values()),
        *OF_SERVERS,
        *OF_LOGS,
        *OF_VSCODE,
        *OF_FILES,
        *OF_REACH,
        *OF_SET_UPS,
        *OF_CONVERSATIONS,
    } == set(CAUSES)
