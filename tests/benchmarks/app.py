"""The app as a user meets it: starting, keys, saves, memory and rest."""

import statistics
import sys
import time
from contextlib import contextmanager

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
WORDS = "fix the login page and test it "
_LOADED = " listed "
_SAVES = 40
_IDLE_SECONDS = 15
_PAUSE_SECONDS = 0.15
_SAVED = "saved-z"


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def start_times(trees, rounds):
    """Median seconds to an empty app's frame, and for each tree to our frame and to the skills."""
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


@contextmanager
def opened(tree):
    with Terminal([OURS], tree) as terminal:
        terminal.until(_LOADED)
        terminal.rest()
        yield terminal


def go_to(terminal, name):
    terminal.type(["/", name, ENTER, ESCAPE])
    terminal.rest()


def browsing_times(terminal):
    times = {"overview": terminal.type([DOWN] * 15)}
    terminal.press(ESCAPE)
    terminal.rest()
    times["tree"] = terminal.type([DOWN] * 30)
    terminal.press("/")
    words = ("deploy", "test", "api")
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


def _skill(description="Is saved.", body="Body."):
    return f"---\ndescription: {description}\n---\n{body}\n".encode()


def new_body(mark):
    return _SAVED, _skill(body=mark)


def new_description(mark):
    return _SAVED, _skill(description=mark)


def new_skill(mark):
    """Its row comes just above that of the selected skill, and so is on screen."""
    return f"saved-{mark}", _skill()


def save_times(tree, *changes):
    """For each kind of change, the seconds from each write until its mark is painted."""
    tree.write(_SAVED, _skill())
    times = []
    with opened(tree) as terminal:
        go_to(terminal, _SAVED)
        for kind, change in enumerate(changes):
            marks = [f"mark{kind}{serial:02}x" for serial in range(_SAVES)]
            times.append([_save_time(terminal, tree, change, mark) for mark in marks])
    return times


def _save_time(terminal, tree, change, mark):
    began = time.perf_counter()
    tree.write(*change(mark))
    took = terminal.until(mark) - began
    terminal.rest(_PAUSE_SECONDS)
    return took


def at_rest(terminal):
    """Resident bytes, and the share of one core."""
    return terminal.process.memory_info().rss, terminal.cpu_share(_IDLE_SECONDS)
