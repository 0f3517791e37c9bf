"""The things to try after an answer, the best first."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.registry import DEFAULT_AGENT
from skill_studio.core.cause import Cause
from skill_studio.core.fix import Edit
from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.misses import offered_copy
from skill_studio.diagnosis.why.answer import Explanation
from skill_studio.diagnosis.why.concerns import shows_when_run
from skill_studio.diagnosis.why.sequel import unattended
from skill_studio.diagnosis.why.typed import command_for
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.instructions import instruction_files
from skill_studio.engine.levels import has_own_switch


class NextStep(NamedTuple):
    text: str
    command: str = ""
    """For a POSIX shell. A word in capitals is for the user to fill in."""
    action: str = ""
    """The id of the app's action that does the same."""
    is_remark: bool = False
    """It is something to know, and not to do."""


class Advisor:
    """Gives the next steps for one answer."""

    def __init__(self, catalog: Catalog, why: Explanation, flags: Sequence[str] = ()) -> None:
        """`flags` go into each command, so that it is about the same set-up as the answer."""
        self.catalog = catalog
        self.rules = catalog.rules
        self.why = why
        self.flags = list(flags)
        if self.rules.name != DEFAULT_AGENT:
            self.flags += ["--agent", self.rules.name]

    def steps(self, prompt: str, *, was_model_asked: bool, is_past: bool) -> Iterator[NextStep]:
        """At least one step. Mending what the answer leads with comes first."""
        why = self.why
        skill = why.skill
        if lead := why.lead:
            yield NextStep(lead.advice, lead.command or self._mending_command(lead))
        if why.state is State.UNKNOWN or (why.is_blocked and not lead):
            yield self._asking_the_agent()
        if skill is None or skill.is_connected_server:
            yield NextStep("See every skill, and what nearly is one.", self._command("list"))
        elif lead and lead.is_problem and shows_when_run(lead):
            yield self._reading(skill)
            if not (why.is_blocked or was_model_asked):
                yield self._asking_a_model(skill, prompt)
        elif why.is_blocked:
            yield from self._typing(skill)
            if why.is_typed and not (why.is_opened or is_past):
                yield self._reading(skill)
                yield from self._other_apps(skill)
        else:
            if why.choice.is_against and not lead:
                text = "Say in its description when to use it, in the words of your request."
                yield NextStep(text, action="edit")
            if lead and lead.cause is Cause.PASSED_OVER:
                yield from self._quietening(lead.key)
            if why.is_opened and skill.folder:
                place = self._path(skill.root.plugin_dir or skill.folder)
                yield NextStep("Install it.", self._command("install", place), "install")
            yield from self._typing(skill)
            if not was_model_asked:
                yield self._asking_a_model(skill, prompt)
            if not why.is_opened:
                yield from self._beyond_the_files(skill, is_past)

    def switching_off(self, plugin_id: str) -> NextStep:
        """The step that makes room by switching off one unused plugin."""
        name = plugin_id.rpartition("@")[0] or plugin_id
        text = f"Switch off {name}, whose skills you have never used, and it fits."
        return NextStep(text, self._command("disable", plugin_id, "--plugin"))

    def using_once(self, skill: Skill) -> NextStep | None:
        """The step that wins room by a use, if typing reaches this copy."""
        if typed := command_for(self.catalog, skill):
            text = f"Type {typed} once, as a used skill gets its room first. Or make room with fit."
            return NextStep(text)
        return None

    def being_chosen(self, skill: Skill, *, is_editable: bool) -> NextStep:
        """The first thing to try for a skill that the model passed over."""
        if is_editable and skill.state is State.ACTIVE:
            text = "Have a model improve its description, and test that among its rivals."
            return NextStep(text, self._command("improve", _as_argument(skill), "--requests"))
        return self._instructing(skill)

    def _instructing(self, skill: Skill) -> NextStep:
        path = instruction_files(self.catalog).get(Tier.PROJECT)
        name = self.catalog.world.pretty(path) if path else self.rules.about.instructions_file
        return NextStep(f'Add a line to {name}: "Use the {skill.name} skill when …"')

    def _quietening(self, rival: str) -> Iterator[NextStep]:
        """The step that takes from the model the skill that it called instead."""
        skill = offered_copy(self.catalog, rival)
        if skill and has_own_switch(self.catalog, skill):
            text = f"Switch off {skill.name}, which the model called in its place."
            yield NextStep(text, self._command("disable", _as_argument(skill)))

    def _mending_command(self, found: Finding) -> str:
        """The command that does what a finding advises; empty if there is none."""
        world = self.catalog.world
        if found.cause is Cause.NOT_FOUND and found.path:
            is_projects = found.path.is_relative_to(world.cwd) and world.cwd != world.home
            tier = [] if is_projects else ["--to", "user"]
            return self._command("install", self._path(found.path.parent), *tier)
        skill = self.catalog.by_id.get(found.skill_id)
        if skill and found.cause is Cause.OVER_BUDGET and self.rules.switches:
            return self._command("fit", _as_argument(skill))
        if skill is None or found.fix is None:
            return ""
        if found.cause is Cause.PLUGIN_DISABLED:
            return self._command("enable", skill.root.plugin_id, "--plugin")
        if found.cause is Cause.OVERRIDDEN:
            return self._command("enable", _as_argument(skill))
        is_edit = all(isinstance(step, Edit) for step in found.fix.steps)
        if is_edit and skill.path and not CAUSES[found.cause].choice:
            unsafe = [] if found.fix.is_safe else ["--unsafe"]
            return self._command("lint", self._path(skill.path), "--fix", *unsafe)
        return ""

    def _asking_the_agent(self) -> NextStep:
        if self.rules.client is None:
            return NextStep(f"See whether {self.rules.title} itself shows it.")
        text = f"Ask your installed {self.rules.title} what it offers."
        return NextStep(text, self._command("verify"), "verify")

    def _reading(self, skill: Skill) -> NextStep:
        render = self._command("render", _as_argument(skill))
        return NextStep("Read the text that the model gets.", render, "type_arguments")

    def _typing(self, skill: Skill) -> Iterator[NextStep]:
        """The step of running it by hand, if that reaches this copy."""
        if typed := command_for(self.catalog, skill):
            yield NextStep(f"Type {typed}, which does not wait for the model to choose it.")
        elif not self.why.is_blocked:
            yield NextStep(f'Ask for it by name: "Use the {skill.name} skill."')

    def _asking_a_model(self, skill: Skill, prompt: str) -> NextStep:
        request = redact_text(prompt.strip()) or "REQUEST"
        # After a space, a request that starts with a dash would be taken for a flag.
        asking = [f"--prompt={request}"] if request.startswith("-") else ["--prompt", request]
        route = [] if self.rules.client and self.rules.client.has_chooser else ["--endpoint", "URL"]
        command = self._command("why", _as_argument(skill), *asking, "--live", *route)
        return NextStep(
            "Put your request to a real model. This costs tokens.", command, "ask_model"
        )

    def _beyond_the_files(self, skill: Skill, is_past: bool) -> Iterator[NextStep]:
        about = self.rules.about
        name = _as_argument(skill)
        if self.rules.log_index and not is_past:
            command = self._command("why", name, "--conversation", "last")
            yield NextStep(
                "See what happened in a past conversation.", command, "pick_conversation"
            )
        instructing = self._instructing(skill)
        if not (self.why.lead and self.why.lead.advice == instructing.text):
            yield instructing
        yield NextStep("Restart the agent, if the skill is new or the conversation is long.")
        if about.is_current:
            yield NextStep(f"Update {about.title}.")
        # Logs of another release have their own note, which already says to ask.
        if self.rules.client and not self.catalog.survey.other_release:
            yield self._asking_the_agent()
        stall = unattended(self.catalog, skill)
        if stall and stall not in self.why.verdict + self.why.today:
            yield NextStep(stall, is_remark=True)
        yield from self._other_apps(skill)

    def _other_apps(self, skill: Skill) -> Iterator[NextStep]:
        if self.rules.about.other_apps and skill.folder:
            yield NextStep(self.rules.about.other_apps, is_remark=True)

    def _command(self, *words: str) -> str:
        world = self.catalog.world
        flags = list(self.flags)
        if words[0] not in ("install", "lint"):
            folders = {
                "--skills-dir": world.skills_dirs,
                "--add-dir": world.added_dirs,
                "--plugin-dir": world.plugin_dirs,
            }
            for flag, paths in folders.items():
                flags += (word for path in paths for word in (flag, self._path(path)))
        return shlex.join(["skill-studio", *words, *flags])

    def _path(self, path: Path) -> str:
        inside = self.catalog.world.relative(path)
        return f"./{inside}" if inside else str(path)


def _as_argument(skill: Skill) -> str:
    """Its name, in a form that no command takes for a flag."""
    return f"/{skill.name}" if skill.name.startswith("-") else skill.name
