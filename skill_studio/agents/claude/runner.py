"""What Claude Code does when a skill is invoked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from skill_studio.agents.claude import content, on_demand
from skill_studio.agents.claude.built_in import BUILT_IN_NAMES, WITH_A_PROVIDER
from skill_studio.agents.claude.models import provider_of
from skill_studio.agents.claude.permissions import Mode, SkillPermissions, permission_mode
from skill_studio.agents.shared.verdicts import MODEL_ONLY
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Document, Header
from skill_studio.core.marked import Mark, MarkedText
from skill_studio.core.skill import Kind, Skill, State
from skill_studio.core.snippets import Snippet, find_snippets
from skill_studio.core.steps import Caller
from skill_studio.core.substitution import Syntax
from skill_studio.engine.ruleset import Admission, Outcome, Runner
from skill_studio.engine.survey import Survey
from skill_studio.engine.trace_tools import Load, Parameter, by_name

_MENTION = re.compile(r'@(?<![^\s。、？！]@)(?:"(?P<quoted>[^"\n]+)"|(?P<bare>[^\s。、？！，]*\w))')
_LINE_RANGE = re.compile(r"#L[0-9]+(?:-[0-9]+)?\Z")


class ClaudeRunner(Runner):
    syntax: Syntax = Syntax()
    tool = by_name(
        "Skill", "skill", Parameter("args", "Its arguments, as one text.", is_required=False)
    )
    lists_in_system = False

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        syntax = self.syntax
        if skill.kind is Kind.PROMPT:
            syntax = replace(syntax, appends="never")
        return content.render(survey, skill, document, typed, syntax)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        call = {"skill": skill.name}
        if self.forks(skill):
            result = f'Skill "{skill.name}" completed (forked execution).\n\nResult:\n'
            action = "Fills in the body and starts a sub-agent with it"
            return Load(call, action, result, fork=content)
        return Load(call, "Fills in the body", f"Launching skill: {skill.name}", content)

    def variables(self, survey: Survey, skill: Skill) -> Mapping[str, str | None]:
        return content.variables_of(survey, skill)

    def snippets(self, text: str) -> list[Snippet]:
        return find_snippets(text)

    def runs_snippets(self, survey: Survey, skill: Skill) -> bool:
        return content.runs_snippets(survey, skill)

    def mentions(self, text: str) -> list[str]:
        paths = (found["quoted"] or found["bare"] for found in _MENTION.finditer(text))
        return [_LINE_RANGE.sub("", path) for path in paths if "\0" not in path]

    def forks(self, skill: Skill) -> bool:
        return skill.header.forks

    def is_own_command(self, survey: Survey, name: str, caller: Caller) -> bool:
        if name in WITH_A_PROVIDER and caller is Caller.USER:
            return bool(provider_of(survey.world, survey.settings))
        return name in BUILT_IN_NAMES

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        permissions = SkillPermissions(survey.settings)
        if refusal := _refusal(skill, caller, permissions):
            return Admission(Outcome.REFUSED, refusal)
        needs_approval = caller is Caller.MODEL and not permissions.allows(skill)
        if needs_approval and (approval := self._approval(survey, skill)):
            return approval
        return _after_snippets(survey, skill, rendered)

    def _approval(self, survey: Survey, skill: Skill) -> Admission | None:
        field = self.field_needing_approval(skill.header)
        mode, source = permission_mode(survey)
        if mode is Mode.BYPASS or not (field or skill.kind is Kind.WORKFLOW):
            return None
        ground = f"It has {field}" if field else "It is a workflow"
        text = f"{ground}, so the model's call needs approval."
        outcome = Outcome.ASKS
        if mode is Mode.DONT_ASK:
            text += f" In {mode} mode ({source}) nobody is asked, and it fails."
            outcome = Outcome.REFUSED
        elif mode in (Mode.AUTO, Mode.PLAN):
            text += f" In {mode} mode ({source}) a model decides that, which is not modelled."
        return Admission(outcome, Reason(Cause.ASKS, text, key=field or ""))

    def field_needing_approval(self, header: Header) -> str | None:
        if self.tools_need_approval(header.allowed_tools):
            return "allowed-tools"
        if header.disallowed_tools:
            return "disallowed-tools"
        return "hooks" if header.hook_events else None

    def tools_need_approval(self, tools: Sequence[str]) -> bool:
        return bool(tools)


def _refusal(skill: Skill, caller: Caller, permissions: SkillPermissions) -> Reason | None:
    if skill.state is State.OFF:
        return skill.reason
    if caller is Caller.USER:
        return None if skill.header.user_invocable else MODEL_ONLY
    if caller is Caller.PRELOAD:
        return None
    is_hidden = skill.state is State.USER_ONLY and skill.cause is not Cause.NO_DESCRIPTION
    return skill.reason if is_hidden else permissions.denial(skill)


def _after_snippets(survey: Survey, skill: Skill, rendered: MarkedText) -> Admission:
    """What the permission check of its snippets makes of a call.

    Where manual and auto mode differ, the reason gives both outcomes.
    """
    written = (span.source for span in rendered.spans if span.mark is Mark.SHELL)
    commands = [snippet.command for text in written for snippet in find_snippets(text)]
    found = [each for each in content.objections(survey, skill, commands) if each]
    if not found:
        return Admission(Outcome.RAN)
    denied = [each for each in found if each.hindrance is on_demand.approval.Hindrance.DENIED]
    if denied:
        text = f"Its shell snippet {denied[0].clause}, so the skill aborts."
        return Admission(Outcome.REFUSED, Reason(Cause.SHELL_NOT_ALLOWED, text))
    mode, source = permission_mode(survey)
    opening = f"Its shell snippet {found[0].clause}. In {mode} mode ({source})"
    if mode is Mode.AUTO:
        text = f"{opening} the model is asked to run it; in manual mode the skill aborts."
        return Admission(Outcome.RAN, Reason(Cause.SHELL_HANDED_OVER, text))
    text = f"{opening} the skill aborts; in auto mode the model is asked to run it."
    return Admission(Outcome.REFUSED, Reason(Cause.SHELL_NOT_ALLOWED, text))
