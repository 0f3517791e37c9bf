"""The app as a user meets it: starting, keys, saves, memory and rest."""

import statistics
import sys
import time

from tests.benchmarks.commands import OURS
from tests.benchmarks.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready")
Empty().run()
"""
ENTER, ESCAPE, BACKSPACE, DOWN = "\r", "\x1b", "\x7f", "\x1b[B"
WORDS = "fix the login page and add tests for it "
_LOADED = " active "
_SAVES = 40
_IDLE_SECONDS = 30


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def start_times(trees, rounds):
    """The median seconds to an empty app's frame, and for each tree to our first frame and to the skills."""
    empty, ours = [], [[] for _ in trees]
    for _ in range(rounds):
        with Terminal([sys.executable, "-c", EMPTY_APP], trees[0]) as terminal:
            empty.append(terminal.until("ready") - terminal.began)
        for tree, times in zip(trees, ours, strict=True):
            with Terminal([OURS], tree) as terminal:
                times.append(
                    [terminal.until(text) - terminal.began for text in ("Skill Studio", _LOADED)]
                )
    return statistics.median(empty), [
        [statistics.median(each) for each in zip(*times, strict=True)] for times in ours
    ]


def opened(tree):
    terminal = Terminal([OURS], tree)
    terminal.until(_LOADED)
    terminal.rest()
    return terminal


def go_to(terminal, name):
    terminal.type(["/", name, ENTER, ESCAPE])
    terminal.rest()


def browsing_times(terminal):
    times = {"tree": terminal.type([DOWN] * 60)}
    terminal.press("/")
    words = ("deploy", "review", "test", "api")
    times["filter"] = terminal.type(
        key for word in words for key in (*word, *BACKSPACE * len(word))
    )
    terminal.press(ESCAPE)
    return times


def writing_times(terminal, name):
    go_to(terminal, name)
    terminal.press(ENTER)
    times = {"arguments": terminal.type(WORDS)}
    terminal.type([ESCAPE, "e", *[DOWN] * 12])
    terminal.rest()
    return times | {"editor": terminal.type(WORDS)}


def save_times(terminal, tree):
    times = []
    for serial in range(_SAVES + 1):
        began = time.perf_counter()
        tree.write(
            "saved", f"---\ndescription: Saved {serial} times.\n---\nversion{serial}.\n".encode()
        )
        if serial:
            times.append(terminal.until(f"version{serial}.") - began)
        terminal.rest()
        if not serial:
            go_to(terminal, "saved")
    return times


def at_rest(terminal):
    """Resident bytes, and the share of one core."""
    return terminal.process.memory_info().rss, terminal.cpu_share(_IDLE_SECONDS)
