"""The requests that load skills, as Messages API bodies made from the real files.

Nothing is sent.
"""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.marked import Mark
from skill_studio.core.skill import Skill
from skill_studio.core.steps import Caller
from skill_studio.core.text import estimate_tokens, one_line, plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.conversation import reached_by
from skill_studio.engine.runner import CallOutcome

NOTICE = (
    "Nothing is sent: the model's turns are scripted, the instructions are in our words, "
    "and tokens are estimates."
)
_STAND_INS = "Bundled skills are listed with our summaries, and their bodies are not counted."
_ROLE = "You are a coding agent."
_MAX_TOKENS = 8_192

Body = dict[str, object]
Who = Literal["client", "model", "local"]


class Exchange(NamedTuple):
    request: Body
    response: Body


class TraceStep(NamedTuple):
    trip: int
    """The round trip that it belongs to or follows, counted from 1."""
    who: Who
    summary: str
    tokens: int
    body: Body
    """The request, the response, or for a local step the message that it makes."""


class Trace(NamedTuple):
    exchanges: tuple[Exchange, ...]
    steps: tuple[TraceStep, ...]
    up_front: int
    """The tokens of a single request that holds the body of every listed skill."""
    notes: tuple[str, ...]

    @property
    def sent(self) -> int:
        """The tokens of all requests, each of which repeats the history."""
        return sum(step.tokens for step in self.steps if step.who == "client")

    @property
    def last(self) -> int:
        """The tokens in the context at the end, which every later request repeats."""
        return self.steps[-2].tokens

    @property
    def saved(self) -> int:
        """The tokens that loading on demand saves.

        It is negative when the bodies that stay unread are smaller than the calls.
        """
        return self.up_front - self.last

    @property
    def verdict(self) -> str:
        if self.saved >= 0:
            effect = f"saves ~{self.saved:,} ({self.saved / self.up_front:.0%})"
        else:
            effect = f"costs ~{-self.saved:,} more here"
        return (
            f"{plural(len(self.exchanges), 'round trip')} send ~{self.sent:,} tokens in all. "
            f"The context ends at ~{self.last:,}, against ~{self.up_front:,} "
            f"with every body up front: loading on demand {effect}."
        )


def called_by(catalog: Catalog, name: str) -> Skill:
    """The skill that the model gets when it asks for this name."""
    return reached_by(catalog, name.removeprefix("/"), Caller.MODEL) or catalog.find(name)


def trace(catalog: Catalog, skills: Sequence[Skill]) -> Trace:
    """The requests that load these skills. Raises `StudioError` if the model could not load one."""
    wanted = list({skill.id: skill for skill in skills}.values())
    if not wanted:
        raise StudioError("Choose a skill to trace.")
    script = _Script(catalog)
    names = ", ".join(skill.name for skill in wanted)
    thread = script.thread(f"Do a task that needs {names}.")
    listed = plural(len(catalog.listing.entries), "skill")
    sending = f"Sends your request, the listing of {listed} and the tool"
    for skill in wanted:
        script.load(thread, skill, sending)
        sending = "Sends the history again, with the result"
    answer = _text(f"(The answer, made by following {names}.)")
    script.exchange(thread, sending, answer, "Answers, and ends its turn")
    bodies = sum(
        _body_tokens(catalog, catalog.by_id[entry.skill_id]) for entry in catalog.listing.entries
    )
    up_front = script.steps[0].tokens + bodies
    notes = dict.fromkeys(filter(None, script.notes))
    return Trace(tuple(script.exchanges), tuple(script.steps), up_front, tuple(notes))


class _Thread:
    """The messages of one agent, with a running count of their tokens."""

    def __init__(self, tokens: int) -> None:
        self.messages: list[Body] = []
        self.tokens = tokens

    def add(self, role: str, *blocks: Body) -> Body:
        self.messages.append({"role": role, "content": list(blocks)})
        self.tokens += _tokens(self.messages[-1])
        return self.messages[-1]


class _Script:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        rules = catalog.rules
        self.exchanges: list[Exchange] = []
        self.steps: list[TraceStep] = []
        self.notes = [NOTICE, rules.runner.trace_assumption]
        if catalog.has_stand_ins:
            self.notes.append(_STAND_INS)
        self.listing = rules.lister.listing_text(catalog.listing)
        model = rules.lister.model(catalog.survey)
        self.model = rules.about.trace_model
        if model and model.name.startswith(rules.about.trace_model_prefix):
            self.model = model.name.partition("[")[0]
        self.system = f"{_ROLE}\n\n{self.listing}" if rules.runner.lists_in_system else _ROLE
        self.tools = [rules.runner.tool.definition]

    def thread(self, prompt: str) -> _Thread:
        thread = _Thread(estimate_tokens(self.system) + _tokens(self.tools))
        blocks = [_text(prompt)]
        if not self.catalog.rules.runner.lists_in_system:
            blocks.insert(0, _text(f"<system-reminder>\n{self.listing}\n</system-reminder>"))
        thread.add("user", *blocks)
        return thread

    def step(self, who: Who, summary: str, tokens: int, body: Body) -> None:
        self.steps.append(TraceStep(len(self.exchanges), who, one_line(summary), tokens, body))

    def exchange(self, thread: _Thread, sending: str, block: Body, answering: str) -> None:
        request: Body = {
            "model": self.model,
            "max_tokens": _MAX_TOKENS,
            "system": self.system,
            "tools": self.tools,
            "messages": list(thread.messages),
        }
        response: Body = {
            "id": f"msg_scripted_{len(self.exchanges) + 1:02}",
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": [block],
            "stop_reason": "tool_use" if block["type"] == "tool_use" else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": thread.tokens, "output_tokens": _tokens(block)},
        }
        self.exchanges.append(Exchange(request, response))
        self.step("client", sending, thread.tokens, request)
        self.step("model", answering, _tokens(block), response)
        thread.add("assistant", block)

    def load(self, thread: _Thread, skill: Skill, sending: str) -> None:
        rules = self.catalog.rules
        content, asks = self.content(skill)
        load = rules.runner.load(self.catalog.survey, skill, content)
        call_id = f"toolu_scripted_{len(self.exchanges) + 1:02}"
        call: Body = {
            "type": "tool_use",
            "id": call_id,
            "name": rules.runner.tool.name,
            "input": dict(load.arguments),
        }
        self.exchange(thread, sending, call, f"Calls {rules.runner.tool.name} for {skill.name}")
        action = load.action
        if asks:
            action += ", once the user approves"
        answer = ""
        if load.fork:
            fork = self.thread(load.fork)
            answer = f"(The sub-agent's report on {skill.name}.)"
            self.step("local", action, estimate_tokens(load.fork), fork.messages[0])
            sending = "Sends the body to the sub-agent, with no history"
            self.exchange(fork, sending, _text(answer), "Reports back")
            action = "Keeps only the sub-agent's report"
        result: Body = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": load.result + answer,
        }
        message = thread.add("user", result, *([_text(load.message)] if load.message else []))
        self.step("local", action, _tokens(message), message)

    def content(self, skill: Skill) -> tuple[str, bool]:
        """What the model's call brings, and whether the user is asked first."""
        rules = self.catalog.rules
        survey = self.catalog.survey
        document = self.catalog.document(skill)
        content = rules.runner.render_call(survey, skill, document, "")
        outcome, reason = rules.runner.admit(survey, skill, Caller.MODEL, content)
        if not skill.state.is_listed or outcome not in (CallOutcome.RAN, CallOutcome.ASKS):
            refusal = f"The model cannot load {skill.name} under {rules.title}."
            if why := reason or skill.reason:
                refusal += f" {why.text}"
            raise StudioError(refusal)
        if not document.text:
            raise StudioError(
                f"{skill.name} has no text to trace: it is empty, or built into the agent."
            )
        if any(span.mark is Mark.SHELL for span in content.spans):
            self.notes.append(
                f"The agent would put the output of {skill.name}'s shell snippets in their place."
            )
        return content.text, outcome is CallOutcome.ASKS


def _text(text: str) -> Body:
    return {"type": "text", "text": text}


def _tokens(value: object) -> int:
    return estimate_tokens(json.dumps(value, ensure_ascii=False))


def _body_tokens(catalog: Catalog, skill: Skill) -> int:
    data = skill.content or (catalog.reader.read(skill.path) if skill.path else None)
    text = data.decode("utf-8", "replace") if isinstance(data, bytes) else ""
    return _tokens(text[skill.header.frontmatter.body_start :]) if text else 0
