"""What Claude Code does when a skill is invoked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from skill_studio.agents.claude import content
from skill_studio.agents.claude.permissions import Permissions
from skill_studio.agents.shared.common import MODEL_ONLY
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Document, Header
from skill_studio.core.marked import Mark, MarkedText
from skill_studio.core.skill import Kind, Skill, State
from skill_studio.core.snippets import Snippet, find_snippets, unapproved_commands
from skill_studio.core.steps import Caller
from skill_studio.core.substitution import Syntax
from skill_studio.core.text import one_line
from skill_studio.engine.ruleset import Admission, Outcome, Runner
from skill_studio.engine.survey import Survey
from skill_studio.engine.trace_tools import Load, Parameter, by_name


class ClaudeRunner(Runner):
    syntax: Syntax = Syntax()
    tool = by_name(
        "Skill", "skill", Parameter("args", "Its arguments, as one text.", is_required=False)
    )
    lists_in_system = False

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        syntax = replace(self.syntax, appends="never") if skill.kind is Kind.PROMPT else self.syntax
        return content.render(survey, skill, document, typed, syntax)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        call = {"skill": skill.name}
        if self.forks(skill):
            result = f'Skill "{skill.name}" completed (forked execution).\n\nResult:\n'
            return Load(
                call, "Fills in the body and starts a sub-agent with it", result, fork=content
            )
        return Load(call, "Fills in the body", f"Launching skill: {skill.name}", content)

    def variables(self, survey: Survey, skill: Skill) -> Mapping[str, str | None]:
        return content.variables_of(survey, skill)

    def snippets(self, text: str) -> list[Snippet]:
        return find_snippets(text)

    def runs_snippets(self, survey: Survey, skill: Skill) -> bool:
        return content.runs_snippets(survey, skill)

    def forks(self, skill: Skill) -> bool:
        return skill.header.forks

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        permissions = Permissions(survey.settings)
        if refusal := _refusal(skill, caller, permissions):
            return Admission(Outcome.REFUSED, refusal)
        if (
            caller is Caller.MODEL
            and (field := self.field_needing_approval(skill.header))
            and not permissions.allows(skill)
        ):
            return Admission(
                Outcome.ASKS,
                Reason(
                    Cause.ASKS, f"It has {field}, so the model's call needs approval.", key=field
                ),
            )
        rules = [*skill.header.allowed_tools, *(rule.value for rule in permissions.allowed)]
        snippets = (
            find_snippets(rendered.text)
            if any(span.mark is Mark.SHELL for span in rendered.spans)
            else []
        )
        for command in (
            command
            for snippet in snippets
            for command in unapproved_commands(snippet.command, rules)
        ):
            text = f"Its shell snippet runs {one_line(command)[:60]}, which is not pre-approved, so the skill aborts."
            return Admission(Outcome.REFUSED, Reason(Cause.SHELL_NOT_ALLOWED, text))
        return Admission(Outcome.RAN)

    def field_needing_approval(self, header: Header) -> str | None:
        fields = {"allowed-tools": self.tools_need_approval(header.allowed_tools)}
        fields |= {
            "disallowed-tools": bool(header.disallowed_tools),
            "hooks": bool(header.hook_events),
        }
        return next((field for field, is_set in fields.items() if is_set), None)

    def tools_need_approval(self, tools: Sequence[str]) -> bool:
        return bool(tools)


def _refusal(skill: Skill, caller: Caller, permissions: Permissions) -> Reason | None:
    if skill.state is State.OFF:
        return skill.reason
    if caller is Caller.USER:
        return None if skill.header.user_invocable else MODEL_ONLY
    is_hidden = skill.state is State.USER_ONLY and skill.cause is not Cause.NO_DESCRIPTION
    return skill.reason if is_hidden else permissions.denial(skill)
