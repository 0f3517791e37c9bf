"""What the model is sent now, against what it was sent at a commit. No secret is in the result."""

import os
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Document
from skill_studio.core.hooks import hook_actions
from skill_studio.core.secrets import redact_quote, redact_text
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.diagnosis.review.redactor import quoted_words
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.listing_diff import entry_change
from skill_studio.engine.own_skills import PROJECT, Audience, RepositorySkills
from skill_studio.engine.past import Past
from skill_studio.sources.evals import EVALS_FOLDER


class Effect(StrEnum):
    """What a change does to a skill, the gravest first."""

    LOST = "lost"
    HIDDEN = "hidden"
    CUT_TO_NAME = "cut to a name"
    CUT_SHORT = "cut short"
    REPLACED = "replaced"
    GAINED = "gained"
    RESTORED = "restored"
    CHANGED = "changed"

    @property
    def words(self) -> str:
        """For people. The value is the name in JSON."""
        return "name only" if self is Effect.CUT_TO_NAME else self.value


class Grant(NamedTuple):
    kind: str
    """`tool`, `hook`, `snippet` or `server`."""
    text: str


class SkillChange(NamedTuple):
    """What became of one name. Each state is that of the copy that gets furthest."""

    name: str
    effect: Effect
    before: State | None
    after: State | None
    is_touched: bool
    is_regression: bool
    """A copy that the change did not touch no longer reaches the model whole."""
    reason: Reason | None
    descriptions: tuple[str, str] | None
    """The old and the new, if they differ."""
    grants: tuple[Grant, ...]
    file: str
    """The real path of its file; empty if it has none."""


class Flip(NamedTuple):
    """A trigger test whose result the change turns round."""

    name: str
    prompt: str
    should_trigger: bool
    passes: bool
    """Whether it passes now. At the commit it was the opposite."""
    rival: str


class ListingSize(NamedTuple):
    audience: Audience
    sent: tuple[int, int]
    """Then and now, as are the rest."""
    wanted: tuple[int, int]
    """What it would take with every description."""
    budgets: tuple[int | None, int | None]
    unit: str


@dataclass(frozen=True, slots=True)
class ListingComparison:
    changes: tuple[SkillChange, ...]
    plugin_grants: tuple[tuple[str, Grant], ...]
    sizes: tuple[ListingSize, ...]
    """The project's comes first."""

    @property
    def regressions(self) -> list[SkillChange]:
        return [change for change in self.changes if change.is_regression]


def compare(past: Past, now: RepositorySkills) -> ListingComparison:
    """Every listing against the same one at the commit. What several share is told once."""
    changes: list[SkillChange] = []
    grants: dict[tuple[str, Grant], tuple[str, Grant]] = {}
    sizes = []
    for audience, before, after in _pairs(past, now):
        sent = before.listing.used, after.listing.used
        wanted = before.listing.wanted, after.listing.wanted
        budgets = before.listing.budget, after.listing.budget
        # Both figures stand before one word, which must be true of each.
        unit = (before if before.listing.has_uneven_widths else after).listing.unit_word
        sizes.append(ListingSize(audience, sent, wanted, budgets, unit))
        if before is after:
            continue
        # A collection may become a plugin, and a skill may go from one plugin to another.
        given = frozenset() if audience == PROJECT else now.given_files
        found = _changes(past, before, after, given)
        told = set(map(_identity, changes))
        changes += [change for change in found if _identity(change) not in told]
        for plugin_id, grant in _new_plugin_grants(past, before, after):
            name = plugin_id.rpartition("@")[0]
            grants.setdefault((name, grant), (plugin_id if audience == PROJECT else name, grant))
    ordered = sorted(changes, key=_gravest_first)
    return ListingComparison(tuple(ordered), tuple(grants.values()), tuple(sizes))


def _identity(change: SkillChange) -> tuple[str, Effect, bool]:
    return change.file or change.name, change.effect, change.is_regression


def _pairs(past: Past, now: RepositorySkills) -> Iterator[tuple[Audience, Catalog, Catalog]]:
    """Each listing then and now. On the side that lacks it, it has only the bundled skills."""
    olds, news = past.skills.catalogs, now.catalogs
    for audience, known in {**olds, **news}.items():
        before, after = (side.get(audience) or _emptied(known) for side in (olds, news))
        yield audience, before, after


def _emptied(catalog: Catalog) -> Catalog:
    bundled = tuple(skill for skill in catalog.survey.skills if skill.tier is Tier.BUNDLED)
    survey = replace(catalog.survey, skills=bundled, placed=None, plugins=())
    return Catalog.of(catalog.rules, survey, catalog.reader)


def _gravest_first(change: SkillChange) -> tuple[bool, int, str]:
    return not change.is_regression, list(Effect).index(change.effect), change.name


def _changes(
    past: Past, before: Catalog, now: Catalog, given_elsewhere: Set[str]
) -> Iterator[SkillChange]:
    olds = before.furthest_copies
    news = now.furthest_copies
    harmed = _harmed(past, before, now, given_elsewhere)
    for name in olds | news:
        old = olds.get(name)
        new = news.get(name)
        is_touched = any(past.touches(skill) for skill in (old, new) if skill)
        effect = _effect(before, old, now, new)
        if effect is None and name in harmed:
            effect = Effect.CHANGED
        if not is_touched and not _is_usable(old) and not _is_usable(new):
            continue
        if effect is None and not is_touched:
            continue
        descriptions = _descriptions(now, old, new)
        grants = _new_grants(past, old, now, new)
        if effect is None and not descriptions and not grants:
            continue
        explained = harmed.get(name) or new
        reason = explained.reason if explained else None
        yield SkillChange(
            name,
            effect or Effect.CHANGED,
            old.state if old else None,
            new.state if new else None,
            is_touched and name not in harmed,
            name in harmed,
            reason and reason._replace(text=redact_text(reason.text)),
            descriptions,
            grants,
            next(skill.real_path for skill in (new, old) if skill),
        )


def _is_usable(skill: Skill | None) -> bool:
    return skill is not None and skill.state.distance <= State.USER_ONLY.distance


def _is_whole(catalog: Catalog, skill: Skill) -> bool:
    """Whether the model is sent all that is meant for it.

    A bare name is whole where the settings, and not the budget, ask for no more.
    """
    entry = catalog.entries.get(skill.id)
    if entry is None or not skill.state.is_listed:
        return False
    if skill.state is State.NAME_ONLY:
        return skill.cause is not Cause.OVER_BUDGET
    return not entry.is_cut


def _is_shortened(before: Catalog, old: Skill, now: Catalog, new: Skill) -> bool:
    """Whether a whole entry has been cut, by the budget or by a lower limit on each."""
    if not _is_whole(before, old):
        return False
    if not _is_whole(now, new):
        return True
    whole_text = now.rules.lister.whole_text
    change = entry_change(before.entries[old.id], now.entries[new.id])
    return change is not None and change.is_loss and whole_text(old) == whole_text(new)


def _harmed(
    past: Past, before: Catalog, now: Catalog, given_elsewhere: Set[str]
) -> dict[str, Skill | None]:
    """What has become of each untouched copy that lost its way to the model, by name."""
    by_file: dict[tuple[str, str], Skill] = {}
    for skill in sorted(now.skills, key=lambda each: each.state.distance):
        by_file.setdefault((skill.name, skill.real_path or skill.id), skill)
    harmed = {}
    for old in before.skills:
        new = by_file.get((old.name, old.real_path or old.id)) or now.by_id.get(old.id)
        if new is None and old.real_path in given_elsewhere:
            continue
        if old.state.can_wake:
            is_harmed = new is None or not (new.state.can_wake or _is_whole(now, new))
        elif new is None:
            is_harmed = _is_whole(before, old)
        else:
            is_harmed = _is_shortened(before, old, now, new)
        if is_harmed and not past.touches(old):
            harmed[old.name] = new
    return harmed


def _effect(before: Catalog, old: Skill | None, now: Catalog, new: Skill | None) -> Effect | None:
    if new is None:
        return Effect.LOST
    if old is None:
        return Effect.GAINED if _is_usable(new) else Effect.CHANGED
    if old.state is not new.state:
        return _effect_of_states(old.state, new.state)
    if _is_shortened(before, old, now, new):
        return Effect.CUT_SHORT
    if _is_whole(now, new) and not _is_whole(before, old):
        return Effect.RESTORED
    if old.id != new.id and old.real_path != new.real_path:
        return Effect.REPLACED
    return None


def _effect_of_states(old: State, new: State) -> Effect:
    if State.UNKNOWN in (old, new):
        return Effect.CHANGED
    if new.distance < old.distance:
        if old.is_listed:
            return Effect.RESTORED
        return Effect.GAINED if new.is_listed or new.can_wake else Effect.CHANGED
    if new is State.NAME_ONLY:
        return Effect.CUT_TO_NAME
    if new is State.NOT_LOADED:
        return Effect.LOST
    return Effect.HIDDEN if old.is_listed or old.can_wake else Effect.CHANGED


def _descriptions(now: Catalog, old: Skill | None, new: Skill | None) -> tuple[str, str] | None:
    if old is None or new is None:
        return None
    old_text, new_text = map(now.rules.lister.whole_text, (old, new))
    if old_text == new_text:
        return None
    return _without_secrets(old_text, old), _without_secrets(new_text, new)


def _without_secrets(listed: str, skill: Skill) -> str:
    header = skill.header
    return redact_quote(listed, f"{header.opening or skill.description}\n{header.when_to_use}")


def _new_grants(
    past: Past, old: Skill | None, now: Catalog, new: Skill | None
) -> tuple[Grant, ...]:
    """What a skill is newly allowed. One that could not run before brings all its grants."""
    if new is None:
        return ()
    earlier = None
    if old and (_is_usable(old) or not _is_usable(new)):
        earlier = past.document(old)
    known = set(_grants(now, earlier)) if earlier else set()
    added = dict.fromkeys(each for each in _grants(now, now.document(new)) if each not in known)
    # As a review quotes them: the result may be posted, and a command may hold a secret.
    return tuple(Grant(grant.kind, quoted_words(grant.text)) for grant in added)


def _grants(catalog: Catalog, document: Document) -> Iterator[Grant]:
    header = document.header
    for tool in header.allowed_tools:
        yield Grant("tool", tool)
    for event, action in hook_actions(header.frontmatter.values.get("hooks")):
        yield Grant("hook", f"{event}: {action}")
    for snippet in catalog.rules.runner.snippets(document.body):
        yield Grant("snippet", snippet.command)


def _new_plugin_grants(past: Past, before: Catalog, now: Catalog) -> Iterator[tuple[str, Grant]]:
    """Each new hook and server, with its plugin's id.

    Hooks in a changed folder count as new. Only their names are given, since a command may hold a
    secret.
    """
    market = now.rules.market
    if market is None:
        return
    olds = {plugin.id: plugin for plugin in before.survey.plugins if not plugin.reason}
    for plugin in now.survey.plugins:
        old = olds.get(plugin.id)
        if plugin.reason or (old and not past.difference.differs_at(plugin.folder)):
            continue
        known = market.parts(old) if old else {}
        parts = market.parts(plugin)
        has_new_hooks = past.difference.differs_at(plugin.folder / "hooks")
        for event in parts["hooks"]:
            if has_new_hooks or event not in known.get("hooks", ()):
                yield plugin.id, Grant("hook", event)
        for server in parts["servers"]:
            if server not in known.get("servers", ()):
                yield plugin.id, Grant("server", server)


def _has_tests(skill: Skill) -> bool:
    """Whether a skill has a folder of tests. It uses strings, as it is asked of thousands."""
    folder = str(skill.path or "").rpartition(os.sep)[0]
    return bool(folder) and os.path.isdir(f"{folder}{os.sep}{EVALS_FOLDER}")


def flipped_tests(past: Past, now: RepositorySkills) -> list[Flip]:
    """Those of today's tests that pass with one listing and fail with the other."""
    flips: list[Flip] = []
    for audience, before, after in _pairs(past, now):
        if before is not after:
            told_elsewhere = now.given_files if audience == PROJECT else frozenset()
            flips += _flips(before, after, told_elsewhere)
    return flips


def _flips(before: Catalog, now: Catalog, left_out: Set[str]) -> Iterator[Flip]:
    pairs = []
    for name, new in now.furthest_copies.items():
        old = before.furthest_copies.get(name)
        if old and new.real_path not in left_out and _has_tests(new):
            pairs.append((old._replace(path=new.path), new))
    if not pairs:
        return
    from skill_studio.triggers.suite import run_triggers

    earlier = run_triggers(before, [old for old, _ in pairs]).suites
    later = run_triggers(now, [new for _, new in pairs]).suites
    for old_suite, suite in zip(earlier, later, strict=True):
        for was, result in zip(old_suite.results, suite.results, strict=True):
            if was.is_judged and result.is_judged and was.passed != result.passed:
                rival = result.rank.rival
                yield Flip(
                    suite.skill.name,
                    redact_text(result.trigger.prompt),
                    result.trigger.should_trigger,
                    result.passed,
                    rival.skill.name if rival else "",
                )
