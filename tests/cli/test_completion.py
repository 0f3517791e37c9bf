import os
import select
import shlex
import shutil
import subprocess
import sys
from functools import partial

import pytest

from skill_studio.agents.registry import AGENTS
from skill_studio.cli.parser import COMMANDS
from skill_studio.cli.suggestions import bash_replies, candidates
from tests.mcp_servers import configure

NASTY = 'z $(touch pwned) `touch pwned` it\'s "*" !x; y'


@pytest.fixture
def shop(machine):
    for name in ("退款 政策", NASTY):
        machine.skill(name)
    machine.write("project/.claude/commands/team/review.md", "Review.")
    configure(machine, orders={"command": "touch", "args": ["pwned"]})
    yield machine
    assert not (machine.cwd / "pwned").exists()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", sorted(COMMANDS)),
        ("--agent classic sh", ["show"]),
        ("list --ne", ["--nested"]),
        ("show --ne", []),
        ("completion --l", []),
        ("completion ", ["bash", "fish", "zsh"]),
        ("list --agent ", sorted(AGENTS)),
        ("list --agent=clas", ["--agent=classic"]),
        ("list --connect ", ["orders"]),
        ("show --connect orders --json 退", ["退款 政策"]),
        ("show '退款 ", ["退款 政策"]),
        ("show -h 退款\\ ", ["退款 政策"]),
        ("render team:review ", []),
        ("show --project ", []),
        ("show --project nowhere ", []),
        ("nonsense ", []),
    ],
)
def test_candidates(shop, line, expected):
    assert candidates(f"skill-studio {line}", shop.world) == expected


def test_names_come_from_the_project_on_the_line(shop):
    shop.write("other/.claude/skills/quux/SKILL.md", "Text.")
    assert candidates("skill-studio show --project ../other qu", shop.world) == ["quux"]


def test_bash_replaces_only_what_follows_a_colon():
    assert bash_replies(["team:re view"], "skill-studio show team:r", "r") == ["re\\ view"]


def test_two_dashes_complete_to_flags(shop):
    assert (
        "--nested\n"
        in shop.run("completion", "bash", "--line=skill-studio list --", "--word=--").out
    )


SETUP = {
    "bash": ("--norc -i", 'eval "$(skill-studio completion bash)"'),
    "zsh": ("-f -i", 'autoload compinit; compinit -u -D; eval "$(skill-studio completion zsh)"'),
    "fish": ("--no-config -i", "skill-studio completion fish | source"),
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("shell", SETUP)
def test_tab_in_a_real_shell_gives_the_name_as_one_argument(shop, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    real = f'[ "$1" = completion ] && exec {shlex.quote(sys.executable)} -m skill_studio "$@"'
    shop.write("bin/skill-studio", f"#!/bin/sh\n{real}\nprintf '%s\\n' \"$@\" >> ../got\n").chmod(
        0o755
    )
    shop.write("project/docs.txt")
    typed = {"退": "退款 政策", "z": NASTY, "'z": NASTY, '"z': NASTY, "team:r": "team:review"}
    typed |= {"--agent=clas": "--agent=classic"}
    flags, setup = SETUP[shell]
    lines = [
        setup,
        *(f"skill-studio sho\t{word}\t" for word in typed),
        "skill-studio list --project docs\t",
        "exit",
    ]
    env = os.environ | {
        "PATH": f"{shop.root / 'bin'}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "TERM": "dumb",
    }
    ours, theirs = os.openpty()
    command, attach = [shell, *flags.split()], partial(os.login_tty, theirs)
    with subprocess.Popen(command, cwd=shop.cwd, env=env, preexec_fn=attach) as child:
        os.write(ours, "".join(f"{line}\n" for line in lines).encode())
        for _ in range(6_000):
            if child.poll() is None and select.select([ours], [], [], 0.01)[0]:
                os.read(ours, 65_536)
        child.kill()
    os.close(ours)
    os.close(theirs)
    expected = [word for name in typed.values() for word in ("show", name)] + [
        "list",
        "--project",
        "docs.txt",
    ]
    assert (shop.root / "got").read_text("utf-8").splitlines() == expected


def test_set_names_complete(machine):
    machine.skill("greet")
    machine.run("set", "save", "精简", "--yes")
    machine.run("set", "save", "full", "--to", "project", "--yes")
    assert candidates("skill-studio set use ", machine.world) == ["full", "精简"]
    assert candidates("skill-studio set remove f", machine.world) == ["full"]
