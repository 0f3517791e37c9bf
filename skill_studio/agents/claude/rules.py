"""Claude Code's rule set. The methods that `classic` overrides are the places where the two differ."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skill_studio.agents.claude import bundled, content, listing, scanner, switching
from skill_studio.agents.claude import names as naming
from skill_studio.agents.claude.permissions import Permissions
from skill_studio.agents.claude.places import SKILLS_FOLDER, config_dir
from skill_studio.agents.claude.settings import OVERRIDES
from skill_studio.agents.claude.switches import Switches
from skill_studio.agents.shared.common import MODEL_ONLY
from skill_studio.core.budget import Listing, Offer, first_fit
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.fields import FIELDS
from skill_studio.core.header import Document, Header
from skill_studio.core.marked import Mark, MarkedText
from skill_studio.core.patterns import Condition
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.snippets import find_snippets, unapproved_commands
from skill_studio.core.steps import Caller
from skill_studio.core.substitution import Syntax
from skill_studio.core.text import JS_SPACE, one_line, utf16_head, utf16_length
from skill_studio.engine.ruleset import Admission, Model, Outcome, RuleSet, SettingEdit
from skill_studio.engine.scan import depth_miss, read_header
from skill_studio.engine.survey import Extras, Progress, Survey
from skill_studio.engine.trace_tools import Load, Parameter, by_name
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

HEADING_MARKS = re.compile(r"^#+\s+(?=\S)")
_LONGEST_STAND_IN = 100


class Claude(RuleSet):
    name = "claude"
    title = "Claude Code"
    evidence = "recorded from 2.1.358"
    ranks: tuple[Tier, ...] = (
        Tier.MANAGED,
        Tier.USER,
        Tier.PROJECT,
        Tier.PLUGIN,
        Tier.BUNDLED,
        Tier.MCP,
    )
    syntax: Syntax = Syntax()
    nested_folder = SKILLS_FOLDER
    models: tuple[str, ...] = (listing.DEFAULT_MODEL, "claude-sonnet-4-6", "claude-sonnet-4-6[1m]")
    twin = "classic"
    fields = frozenset(FIELDS)
    levels = OVERRIDES
    markers: tuple[str, ...] = ("$CLAUDE_CONFIG_DIR", "~/.claude", ".claude")
    tool = by_name(
        "Skill", "skill", Parameter("args", "Its arguments, as one text.", is_required=False)
    )
    lists_in_system = False

    def survey(self, world: World, reader: Reader, extras: Extras) -> Survey:
        return scanner.survey(self, world, reader, extras)

    def read_nested(self, survey: Survey, holder: str, reader: Reader) -> list[Skill]:
        return list(
            scanner.Finder(self, survey.world, reader, survey.extras, survey.settings).nested(
                holder
            )
        )

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        header, miss = read_header(found, reader, self.read_header)
        if root.kind is Kind.SKILL:
            miss = miss or depth_miss(found) or _unusable_folder(found, root)
        name = (
            self.name_of(found, root, header)
            if miss is None
            else _near_miss_name(found, root, header)
        )
        fallback = "Skill" if root.kind is Kind.SKILL else "Custom command"
        description = header.description or self.stand_in(header) or ("" if miss else fallback)
        state = State.NOT_LOADED if miss else State.ACTIVE
        return Skill(
            str(found.path),
            name,
            root,
            found.path,
            found.real_path,
            root.kind,
            header,
            description,
            state,
            miss,
        )

    def name_of(self, found: Found, root: Root, header: Header) -> str:
        name = found.name.replace("/", ":")
        if root.tier is not Tier.PLUGIN:
            return name
        if root.kind is Kind.SKILL:
            name = header.name if found.is_whole_root and header.name else name
            name = re.sub(r"[^A-Za-z0-9_-]", lambda char: "-" * utf16_length(char[0]), name)
        return f"{root.group}:{name}"

    def stand_in(self, header: Header) -> str:
        line = HEADING_MARKS.sub("", header.opening.partition("\n")[0].strip(JS_SPACE))
        return (
            line
            if utf16_length(line) <= _LONGEST_STAND_IN
            else utf16_head(line, _LONGEST_STAND_IN - 3) + "..."
        )

    def condition_of(self, skill: Skill) -> Condition | None:
        is_ignored = (
            skill.tier is Tier.PLUGIN or skill.kind is not Kind.SKILL or skill.root.is_nested
        )
        return None if is_ignored else skill.header.condition

    def settle(self, survey: Survey, progress: Progress) -> list[Skill]:
        at_start: list[Skill] = []
        later, rest = [], []
        for skill in survey.skills:
            is_found = skill.state is State.UNDISCOVERED and skill.root.scope in progress.discovered
            if is_found:
                skill = skill._replace(state=State.ACTIVE, reason=None)
            if skill.state is not State.ACTIVE:
                rest.append(skill)
            elif condition := self.condition_of(skill):
                later.append(skill if skill.id in progress.woken else _on_standby(skill, condition))
            else:
                (later if is_found else at_start).append(skill)
        later.sort(key=lambda skill: (sort_key(skill.name), skill.root.scope))
        switches = Switches(survey.settings)
        return [
            switches.applied(skill)
            for skill in (*self.contest(at_start, later, survey.world), *rest)
        ]

    def contest(self, at_start: list[Skill], later: list[Skill], world: World) -> Iterable[Skill]:
        """Settle the names, in listing order. `later` holds the conditional and the discovered skills."""
        holders: dict[str, Skill] = {}
        for skill in at_start:
            holders.setdefault(skill.name, skill)
        added = [
            skill for skill in at_start if _is_added(skill) and holders[skill.name] is not skill
        ]
        clashing = {skill.id for skill in added}
        settled = list(
            naming.first_of_each_name([each for each in at_start if each.id not in clashing], world)
        )
        own = [skill for skill in settled if skill.tier not in (Tier.PLUGIN, Tier.BUNDLED)]
        commands = sorted(
            (skill for skill in own if skill.kind is Kind.COMMAND),
            key=lambda each: sort_key(each.name),
        )
        ordered = [skill for skill in own if skill.kind is not Kind.COMMAND] + commands
        built_in = [skill for skill in settled if skill.tier in (Tier.PLUGIN, Tier.BUNDLED)]
        ordered += (skill for skill in built_in if not bundled.is_command(skill))
        ordered += naming.qualified(added, holders)
        ordered += filter(bundled.is_command, built_in)
        return naming.with_handles(ordered + _late_names(later, holders, world))

    def model(self, survey: Survey) -> Model:
        return listing.model_of(survey)

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        longest = listing.longest_text(survey)
        offers = [
            listing.offer_of(skill, longest, survey.usage.get(skill.name, 0)) for skill in skills
        ]
        return self.fit(offers, listing.budget_of(survey, self.model(survey)))

    def fit(self, offers: Sequence[Offer], budget: int) -> Listing:
        return first_fit(offers, budget)

    def listing_text(self, announced: Listing) -> str:
        return "\n".join([listing.HEADING, "", *announced.lines]) if announced.entries else ""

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

    def runs_snippets(self, survey: Survey, skill: Skill) -> bool:
        return content.runs_snippets(survey, skill)

    def whole_text(self, skill: Skill) -> str:
        return listing.whole_text(skill)

    def longest_text(self, survey: Survey) -> int:
        return listing.longest_text(survey)

    def logs_folder(self, world: World) -> Path:
        return config_dir(world) / "projects"

    def switch_all(
        self, survey: Survey, skills: Sequence[Skill], level: str, scope: Tier
    ) -> list[SettingEdit]:
        edits = (edit for skill in skills for edit in switching.switch(survey, skill, level, scope))
        # A table that loses its only entry must go before it gains others.
        return sorted(edits, key=lambda edit: len(edit.keys))

    def plugin_switch(
        self, survey: Survey, skill: Skill, is_on: bool, scope: Tier
    ) -> list[SettingEdit]:
        return switching.plugin_switch(survey, skill, is_on, scope)

    def budget_setting(self, survey: Survey, budget: int, scope: Tier) -> list[SettingEdit]:
        return switching.budget_setting(survey, self.model(survey), budget, scope)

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


def _unusable_folder(found: Found, root: Root) -> Reason | None:
    name = found.name
    if root.tier is Tier.PLUGIN:
        return None
    if name.lower() == "synced":
        return Reason(
            Cause.NAME_UNUSABLE,
            f'The folder name "{name}" is reserved for skills synced from an account.',
        )
    if name != listing.printable(name).strip() or "<" in name or ">" in name:
        return Reason(
            Cause.NAME_UNUSABLE,
            "The folder's name has <, >, an invisible character or a space at one end.",
        )
    return None


def _near_miss_name(found: Found, root: Root, header: Header) -> str:
    name = (
        (header.name if found.is_whole_root else "") or found.name or header.name or found.path.name
    )
    return f"{root.group}:{name}" if root.group else name


def _on_standby(skill: Skill, condition: Condition) -> Skill:
    text = f"It waits until a file matching {', '.join(condition.patterns[:6]) or 'its paths'} is touched."
    return skill.because(State.STANDBY, Reason(Cause.STANDBY, text, key="paths"))


def _is_added(skill: Skill) -> bool:
    return bool(skill.root.scope) and skill.kind is Kind.SKILL


def _late_names(later: list[Skill], holders: dict[str, Skill], world: World) -> list[Skill]:
    """A conditional skill never takes a name that is in use. Among conditional copies, the last to load stays."""
    last = {skill.name: skill for skill in later if not skill.root.scope}
    awake = {name: skill for name, skill in last.items() if skill.state is State.ACTIVE}
    scoped = [skill for skill in later if skill.root.scope and skill.state is State.ACTIVE]
    renamed = {skill.id: skill for skill in naming.qualified(scoped, awake | holders)}

    def named(skill: Skill) -> Skill:
        if skill.root.scope:
            return renamed.get(skill.id, skill)
        if skill.name in holders:
            rule, winner = (
                "a skill with paths never takes a name that is in use",
                holders[skill.name],
            )
        else:
            rule, winner = "of two skills with paths, the last to load stays", last[skill.name]
        return (
            skill
            if winner is skill
            else skill.because(State.SHADOWED, naming.lost_to(winner, skill, world, rule))
        )

    return [named(skill) for skill in later]


def _refusal(skill: Skill, caller: Caller, permissions: Permissions) -> Reason | None:
    if skill.state is State.OFF:
        return skill.reason
    if caller is Caller.USER:
        return None if skill.header.user_invocable else MODEL_ONLY
    is_hidden = skill.state is State.USER_ONLY and skill.cause is not Cause.NO_DESCRIPTION
    return skill.reason if is_hidden else permissions.denial(skill)
