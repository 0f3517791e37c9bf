"""The steps of a simulated conversation."""

import re
from enum import StrEnum
from typing import NamedTuple

from skill_studio.core.errors import UsageError

TOUCH_VERBS = ("read", "write", "edit")
STEP_FORMS = "read PATH, write PATH, edit PATH, /name args or call name args"


class Caller(StrEnum):
    USER = "user"
    MODEL = "model"


class Touch(NamedTuple):
    path: str


class Invoke(NamedTuple):
    caller: Caller
    name: str
    typed: str


def parse_step(step: str) -> Touch | Invoke:
    if typed := re.fullmatch(r"/(\S+)(.*)", step.strip(), re.DOTALL):
        return Invoke(Caller.USER, typed[1], typed[2].strip())
    if called := re.fullmatch(r"call +/?(\S+) ?(.*)", step.lstrip(), re.DOTALL):
        return Invoke(Caller.MODEL, called[1], called[2])
    verb, _, path = step.strip().partition(" ")
    if verb in TOUCH_VERBS and path.strip() and "\0" not in path:
        return Touch(path.strip())
    raise UsageError(f'"{step}" is not a step. A step is {STEP_FORMS}.')
