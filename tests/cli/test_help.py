import pytest

from skill_studio.cli.parser import COMMANDS, JOBS, app_parser


@pytest.fixture
def help_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return app_parser().format_help()


def test_each_command_stands_once_under_its_job(help_text):
    assert sum(map(len, JOBS.values())) == len(COMMANDS)
    for job, commands in JOBS.items():
        section = help_text.partition(f"{job}:\n")[2].partition("\n\n")[0]
        assert [line.split()[0] for line in section.splitlines()] == list(commands)


def test_the_commands_fit_a_narrow_terminal(help_text):
    commands = help_text.partition("\noptions:")[0]
    assert max(map(len, commands.splitlines())) <= 80
