"""The skills and sub-agents that a body has the model call, and that it cannot."""

from collections.abc import Iterator
from typing import NamedTuple

from skill_studio.core.calls import Call, CallForm, Intent
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.fix import Edit, Fix
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.steps import Caller
from skill_studio.diagnosis.causes import Stage, finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import (
    Example,
    FilePart,
    LintRule,
    check,
)
from skill_studio.diagnosis.rules.subject import (
    MOST_OF_A_KIND,
    Deferred,
    Subject,
    TextChange,
    TextPlace,
)
from skill_studio.engine.callees import CallScope, CallScopes, NameIndex, callees
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.per_catalog import per_catalog
from skill_studio.engine.runner import CallOutcome

_HIDDEN_SKILL = {"../ship/SKILL.md": "---\ndisable-model-invocation: true\n---\nShip it.\n"}
CALLS_HIDDEN = LintRule(
    Cause.CALLS_HIDDEN,
    Severity.WARNING,
    Stage.RUNS,
    when="The body calls a skill that is missing, switched off or closed to the model, or a "
    "sub-agent that its plugin lacks.",
    effect="The call fails, so that step is not done.",
    advice="Correct the name, or let the model call that skill.",
    fires=[
        Example("Invoke the ship skill.", beside=_HIDDEN_SKILL),
        Example("Invoke the `ship` skill."),
    ],
    passes=[
        Example("Do not invoke the ship skill.", beside=_HIDDEN_SKILL),
        Example("Tell the user to run `/ship`.", beside=_HIDDEN_SKILL),
        Example("Use the `ship` skill if it is installed."),
    ],
)

_MOST_NAMES = 4 * MOST_OF_A_KIND
_scopes = per_catalog(lambda _: CallScopes())


class _Fault(NamedTuple):
    clause: str
    """What follows "It tells the model to call"."""
    advice: str = "Correct the name, or take it out."
    meant: str = ""
    """The name to write instead."""
    is_for_the_user: bool = False
    """Only the user can run it, and the text may well be asking them to."""


class _Calls(NamedTuple):
    places: tuple[tuple[Call, TextPlace, tuple[int, ...]], ...]
    """A call of each name, its place, and the byte at which every call of that name starts."""

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        scope = _scopes(catalog).of(catalog, skill)
        reported = set()
        for call, place, starts in self.places:
            is_order = call.intent is Intent.ORDER
            prefix = call.name.partition(":")[0]
            # A page that has a prefix wrong has it wrong in every pointer.
            if not is_order and prefix in reported:
                continue
            if (fault := _fault(scope, skill, call)) is None:
                continue
            is_own_title = fault.meant == skill.name
            if not is_own_title and prefix not in scope.plugins:
                reported.add(prefix)
            # A dead pointer stops no run. It is a fault to ship, and no problem for a user.
            matters = is_order or catalog.survey.authored or call.form is CallForm.SUB_AGENT
            found = place.given_to(_finding(call, fault), skill)
            if is_own_title or fault.is_for_the_user or not matters:
                found = found._replace(severity=Severity.HINT)
            if fault.meant and skill.path and starts:
                old, new = call.name.encode(), fault.meant.encode()
                edits = tuple(Edit(skill.path, start, old, new) for start in starts)
                found = found._replace(fix=Fix(edits))
            yield found


@check(FilePart.TEXT, order=190)
def calls(subject: Subject) -> Iterator[Deferred]:
    """Each name that may be at fault, once: at its first order, or else where it first stands."""
    # Its patterns take long to compile, and a run that is answered from the cache needs none.
    from skill_studio.core.call_finder import find_calls

    by_name: dict[tuple[str, bool], list[Call]] = {}
    for call in (*_fork_agent(subject), *find_calls(subject.markdown)):
        if call.intent is not Intent.ASIDE:
            by_name.setdefault((call.name, call.form is CallForm.SUB_AGENT), []).append(call)
    places: list[tuple[Call, TextPlace, tuple[int, ...]]] = []
    for same in by_name.values():
        call = min(same, key=_doubt)
        is_prefixed = ":" in call.name and call.form is not CallForm.BARE
        if (call.intent is Intent.ORDER or is_prefixed) and len(places) < _MOST_NAMES:
            fix = subject.fix(sorted(TextChange(*each.span, each.name) for each in same))
            steps = fix.steps if fix else ()
            starts = tuple(step.start for step in steps if isinstance(step, Edit))
            places.append((call, subject.place(call.span), starts))
    if places:
        yield _Calls(tuple(places))


def _doubt(call: Call) -> tuple[bool, ...]:
    return call.intent is not Intent.ORDER, call.may_be_advice, call.form is CallForm.BARE


def _fork_agent(subject: Subject) -> Iterator[Call]:
    """The plugin's sub-agent that a forked skill asks to run in."""
    name = subject.header.text("agent").strip() if subject.header.forks else ""
    if ":" in name and (at := subject.text.find(name, *subject.value_range("agent"))) >= 0:
        yield Call(name, at, CallForm.SUB_AGENT, Intent.POINTER, is_marked=True)


def _finding(call: Call, fault: _Fault) -> Finding:
    is_order = call.intent is Intent.ORDER and not fault.is_for_the_user
    message = f"It {'tells the model to call' if is_order else 'points to'} {fault.clause}"
    advice = f"Write {fault.meant}, if that is meant." if fault.meant else fault.advice
    callee = "" if call.form is CallForm.SUB_AGENT else call.name
    return finding_of(Cause.CALLS_HIDDEN, message)._replace(advice=advice, key=callee)


def _fault(scope: CallScope, caller: Skill, call: Call) -> _Fault | None:
    if call.form is CallForm.SUB_AGENT:
        return _missing_agent(scope, caller, call)
    copies = callees(scope.catalog, caller, call)
    vocabulary = scope.catalog.rules.about.vocabulary
    if vocabulary and call.name in vocabulary.commands:
        # The agent's own answers, unless a skill has taken the name from it.
        copies = [each for each in copies if each.name == call.name and each.state.is_loaded]
    elif not copies:
        return None if call.may_be_any else _missing_skill(scope, caller, call)
    if not copies or call.intent is not Intent.ORDER:
        return None
    reasons = [_refusal(scope.catalog, caller, copy) for copy in copies]
    return _refused(call, copies[0], reasons[0]) if reasons[0] and all(reasons) else None


def _refusal(catalog: Catalog, caller: Skill, callee: Skill) -> Reason | None:
    """Why the model's call of a skill fails, unless that is the caller's own cause already."""
    is_agents_own = callee.tier is Tier.BUNDLED and callee.state is State.USER_ONLY
    may_run = callee.state.can_wake or callee.state is State.UNKNOWN
    # In a repository, a skill that does not load has a finding of its own.
    is_reported = callee.state is State.NOT_LOADED and catalog.survey.authored
    if callee.id == caller.id or is_agents_own or may_run or is_reported:
        return None
    reason = callee.reason
    if callee.handles and callee.state is not State.SHADOWED:
        admit = catalog.rules.runner.admit
        outcome, reason = admit(catalog.survey, callee, Caller.MODEL, MarkedText(""))
        if outcome is not CallOutcome.REFUSED:
            return None
    if reason is None or (reason in caller.reasons and reason.cause is not Cause.USER_ONLY):
        return None
    return reason


def _refused(call: Call, callee: Skill, reason: Reason) -> _Fault:
    state = "closed to the model"
    advice = f"Let the model call {callee.name}, or have it ask the user to type that."
    if callee.state is State.OFF:
        state = "switched off"
        flag = " --plugin" if reason.cause is Cause.PLUGIN_DISABLED else ""
        advice = f"Switch it on: skill-studio enable {callee.name}{flag}"
    elif callee.state is State.NOT_LOADED:
        state = "not loaded"
        advice = f"See what that skill needs: skill-studio why {callee.name}"
    clause = f"{call.name}, which is {state}. {reason.text}"
    if call.may_be_advice and callee.state is State.USER_ONLY:
        advice = "If the user is to type it, say so. The model cannot run it."
        return _Fault(clause, advice, is_for_the_user=True)
    return _Fault(clause, advice)


def _missing_skill(scope: CallScope, caller: Skill, call: Call) -> _Fault | None:
    """The fault in a name that no skill has, if it is surely meant as a skill's."""
    prefix, _, short = call.name.partition(":")
    if short and (plugin := scope.plugin(prefix, caller)):
        parts = scope.parts(plugin)
        # A tool of a server is written in the same way, with underscores.
        if short in parts["agents"] or prefix in parts["servers"] or "_" in short:
            return None
        meant = scope.meant(call.name, plugin.folder, caller)
        return _Fault(f"{call.name}, which the plugin {prefix} does not have.", meant=meant)
    if call.form is CallForm.BARE:
        is_name = "-" in short
    else:
        is_name = call.is_marked or bool(short) or "-" in call.name
    own = caller.root.group
    is_like_own = bool(own) and (prefix in own or own in prefix)
    if not is_name or not (call.intent is Intent.ORDER or is_like_own):
        return None
    if meant := scope.meant(call.name, caller.root.plugin_dir, caller):
        return _Fault(f"{call.name}, and no skill has that name.", meant=meant)
    # The client has more commands of its own than we know, and none has a prefix.
    is_skill = call.form in (CallForm.ARGUMENT, CallForm.LABELLED) or (
        call.form is CallForm.TYPED and short
    )
    if is_skill and call.intent is Intent.ORDER and scope.would_know(call.name):
        advice = "Install that skill, or take the step out."
        return _Fault(f"{call.name}, which is not installed.", advice)
    return None


def _missing_agent(scope: CallScope, caller: Skill, call: Call) -> _Fault | None:
    prefix, _, short = call.name.partition(":")
    plugin = scope.plugin(prefix if short else caller.root.group, caller)
    cast = scope.catalog.survey.cast
    vocabulary = scope.catalog.rules.about.vocabulary
    if not (plugin and vocabulary) or call.name in vocabulary.sub_agents:
        return None
    if call.may_be_any or (cast and cast.find(call.name)):
        return None
    agents = scope.parts(plugin)["agents"]
    if not short and call.name in agents:
        clause = f"the sub-agent {call.name}, which starts only with its plugin's prefix."
        return _Fault(clause, meant=f"{plugin.name}:{call.name}")
    if short and short not in agents:
        meant = NameIndex(f"{prefix}:{name}" for name in agents).nearest(call.name)
        clause = f"the sub-agent {call.name}, which the plugin {prefix} does not have."
        if meant.startswith(f"{prefix}:{prefix}:"):
            advice = f"Take {prefix}: out of the name in the sub-agent's file. The plugin adds it."
            return _Fault(clause, advice)
        return _Fault(clause, meant=meant)
    return None
