"""The steps of a simulated conversation."""

import re
from enum import Enum, StrEnum
from typing import NamedTuple

from skill_studio.core.errors import UsageError

TOUCH_VERBS = ("read", "write", "edit")
PATH_VERBS = (*TOUCH_VERBS, "mention")
STEP_FORMS = (
    "read PATH, write PATH, edit PATH, mention PATH, /name args, call name args, agent NAME,"
    " /clear or resume"
)


class Caller(StrEnum):
    USER = "user"
    MODEL = "model"
    PRELOAD = "preload"
    """A sub-agent that starts with the skill."""


class Touch(NamedTuple):
    path: str


class Mention(NamedTuple):
    path: str


class Invoke(NamedTuple):
    caller: Caller
    name: str
    typed: str


class Delegate(NamedTuple):
    agent: str


class Restart(Enum):
    CLEAR = "/clear"
    RESUME = "resume"


Step = Touch | Mention | Invoke | Delegate | Restart


def parse_step(step: str) -> Step:
    bare = step.strip()
    if bare in (Restart.CLEAR.value, Restart.RESUME.value):
        return Restart(bare)
    if typed := re.fullmatch(r"/(\S+)(.*)", bare, re.DOTALL):
        return Invoke(Caller.USER, typed[1], typed[2].strip())
    if called := re.fullmatch(r"call +/?(\S+) ?(.*)", step.lstrip(), re.DOTALL):
        return Invoke(Caller.MODEL, called[1], called[2])
    verb, _, rest = bare.partition(" ")
    rest = rest.strip()
    if rest and "\0" not in rest:
        if verb in TOUCH_VERBS:
            return Touch(rest)
        if verb == "mention":
            return Mention(rest)
        if verb == "agent":
            return Delegate(rest)
    raise UsageError(f'"{step}" is not a step. A step is {STEP_FORMS}.')
