import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from skill_studio.services.servers import ConnectProposal, cancel_all
from skill_studio.sources.mcp.connect import connect
from skill_studio.sources.mcp.report import Limits
from skill_studio.sources.servers import read_servers
from tests.mcp_servers import SECRET, configure, entry, scripted, skill_file

SKILLS = {name: skill_file(name) for name in ("one", "two", "three")}


def report_of(machine, config, cancel=None, **limits):
    [server] = read_servers({"s": config}, "project", machine.cwd / ".mcp.json")
    return connect(server, machine.world, cancel, Limits(**limits))


def test_every_page_is_read(machine):
    report = report_of(machine, scripted(skills=SKILLS))
    assert not report.failure
    assert {
        skill.name: skill.content.decode() for skill in report.skills if not skill.fault
    } == SKILLS


def test_older_servers_list_resources(machine):
    others = [
        "skill://one/refs/%E8%AF%B4%E6%98%8E.md",
        "file:///x/SKILL.md",
        "skill://gone/SKILL.md",
    ]
    text = "\ufeff" + skill_file("one", "退款\n").replace("\n", "\r\n")
    one, gone = report_of(
        machine, scripted(is_old=True, skills={"one": text}, resources=others)
    ).skills
    assert (one.content.decode(), one.files) == (text, ("SKILL.md", "refs/说明.md"))
    assert (gone.name, gone.fault) == ("gone", "Not found")


def test_an_invalid_skill_costs_only_itself(machine):
    nameless = entry("bad", "x") | {"frontmatter": {"name": "bad"}}
    report = report_of(
        machine, scripted(skills={"one": SKILLS["one"]}, entries=[nameless, 7, entry("gone", "x")])
    )
    faults = {skill.name: skill.fault for skill in report.skills}
    assert (
        not report.failure
        and faults["one"] == ""
        and faults["gone"] == "Not found"
        and faults["entry-3"]
    )
    assert "description must contain" in faults["bad"]


@pytest.mark.parametrize(
    ("script", "fault"),
    [({"tamper": "x"}, "but its entry says"), ({"repeat": 30_000}, "the limit is 1,000,000")],
)
def test_a_skill_file_is_checked(machine, script, fault):
    assert (
        fault
        in report_of(machine, scripted(skills={"one": SKILLS["one"]}, **script)).skills[0].fault
    )


@pytest.mark.parametrize(
    ("config", "limits", "failure"),
    [
        (
            scripted(at="initialize", act="hang"),
            {"seconds": 0.3},
            "did not answer in full within 0.3 s",
        ),
        (
            scripted(at="initialize", act="stderr"),
            {"seconds": 0.3},
            "did not answer in full within 0.3 s",
        ),
        (
            scripted(at="initialize", act="junk"),
            {"seconds": 0.3},
            "did not answer in full within 0.3 s",
        ),
        (scripted(at="skills/list", act="die"), {}, "exited with code 1: Error: no database"),
        (scripted(at="skills/list", act="line"), {"size": 200_000}, "sent more than 200,000 bytes"),
        (scripted(at="skills/list", act="refuse"), {}, "answered with an error (refused"),
        (scripted(at="skills/list", act="nonsense"), {}, "sent an answer that is not valid MCP"),
        (scripted(pages="endless"), {"pages": 20}, "has more than 20 pages of skills"),
        (scripted(pages="same"), {}, "sends the same page of skills again and again"),
        (scripted(skills=SKILLS), {"entries": 2}, "lists more than 2 skills"),
        (
            {"command": "./no-such-${THING}"},
            {},
            "could not be started (no such file or directory): ./no-such",
        ),
        ({"command": "a\0b"}, {}, "could not be read"),
        ({"args": []}, {}, "has no command in its configuration"),
        ({"type": "ws", "url": "x"}, {}, 'has the type "ws"'),
    ],
)
def test_a_bad_server_gives_its_reason_and_prints_nothing(machine, capfd, config, limits, failure):
    assert report_of(machine, config, **limits).failure.startswith(failure)
    assert capfd.readouterr() == ("", "")


def test_what_arrived_before_a_failure_is_kept(machine):
    report = report_of(machine, scripted(skills=SKILLS, at="prompts/list", act="die"))
    assert report.failure.startswith("exited") and [skill.fault for skill in report.skills] == [
        "",
        "",
        "",
    ]


def test_a_death_in_mid_read_is_the_servers_failure(machine):
    report = report_of(machine, scripted(skills=SKILLS, at="resources/read", act="die"))
    assert report.failure.startswith("exited") and all(
        "connection ended" in skill.fault for skill in report.skills
    )


def test_variables_are_filled_as_the_agent_fills_them(machine):
    machine.env |= {"SET": "set", "EMPTY": ""}
    config = scripted(prompts=[{"name": "p"}], says="{argv} {env[K]} {env[SET]} {cwd}")
    config["args"] += ["${SET}", "${EMPTY:-d}", "${NO:-d}", "$SET", "${NO}"]
    config["env"]["K"] = "${SET}x"
    assert (
        report_of(machine, config).prompts[0].text
        == f"['set', '', 'd', '$SET', '${{NO}}'] setx set {machine.cwd}"
    )


def test_a_failure_names_the_variables_that_are_not_set(machine):
    assert report_of(machine, {"command": "./${TOOL}"}).failure.endswith("(not set: TOOL)")


@pytest.mark.parametrize("act", ["die", "refuse"])
def test_secrets_that_a_server_echoes_are_hidden(machine, act):
    machine.env["MINE"] = "from-my-shell"
    config = scripted(at="skills/list", act=act)
    config["args"] += ["--token", SECRET, "${MINE}", "postgres://me:pw1234@db/shop"]
    config["env"]["PLAIN"] = "plain-value"
    report = report_of(machine, config)
    assert "--token ••• ••• postgres://•••@db/shop •••" in report.failure
    assert SECRET not in repr(report)


def test_served_text_loses_secrets_and_nothing_else(machine):
    config = scripted(skills={"one": skill_file("one", f"In production use {SECRET}.")})
    config["env"] |= {"MODE": "production", "API_TOKEN": SECRET}
    assert report_of(machine, config).skills[0].content.decode().endswith("In production use •••.")


class Family:
    """Watches a server and its descendants through a named pipe that they all hold open."""

    def __init__(self, path):
        os.mkfifo(path)
        self.path, self.pipe = str(path), os.open(path, os.O_RDONLY | os.O_NONBLOCK)

    def _next(self, patience):
        return os.read(self.pipe, 1) if select.select([self.pipe], [], [], patience)[0] else None

    def has_started(self):
        return self._next(60) == b"!"

    def is_gone(self, patience=0):
        return self._next(patience) == b""


@pytest.fixture
def family(tmp_path):
    if sys.platform == "win32":
        pytest.skip("needs named pipes")
    family = Family(tmp_path / "family")
    yield family
    os.close(family.pipe)


def test_no_process_is_left_after_a_good_connection(machine, family):
    assert not report_of(machine, scripted(family=family.path)).failure
    assert family.has_started() and family.is_gone()


def test_cancel_all_returns_once_every_process_is_gone(machine, family):
    config = scripted(family=family.path, at="initialize", act="hang")
    [server] = read_servers({"s": config}, "project", machine.cwd / ".mcp.json")
    with ThreadPoolExecutor() as pool:
        work = pool.submit(ConnectProposal(server, machine.world).connect)
        assert family.has_started()
        cancel_all(60)
        assert family.is_gone() and work.result().is_cancelled


def test_a_cancelled_connection_starts_nothing(machine):
    cancel = Event()
    cancel.set()
    config = {"command": sys.executable, "args": ["-c", "open('started', 'w')"]}
    assert (
        report_of(machine, config, cancel).is_cancelled and not (machine.cwd / "started").exists()
    )


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_process_outlives_us(machine, family, name, code):
    configure(machine, s=scripted(family=family.path, at="initialize", act="hang"))
    command = [sys.executable, "-m", "skill_studio", "list", "--connect", "s"]

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, cwd=machine.cwd, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
    ) as studio:
        assert family.has_started()
        studio.send_signal(getattr(signal, name))
        assert b"Traceback" not in studio.communicate()[1]
    assert studio.returncode == code and family.is_gone(patience=30)


def test_a_list_goes_on_past_an_empty_cursor(machine):
    report = report_of(machine, scripted(skills=SKILLS, pages="blank"))
    assert not report.failure
    assert [skill.name for skill in report.skills] == list(SKILLS)
