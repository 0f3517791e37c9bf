"""What the agent's own logs show for this project."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from skill_studio.agents.registry import DEFAULT_AGENT, rule_set
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.steps import Caller
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import UseCount
from skill_studio.evidence.log_differences import LogDifference, differences
from skill_studio.evidence.past_conversation import (
    PastConversation,
    conversation_in,
    runnable_by_name,
)
from skill_studio.sources.folders import unreadable_reason
from skill_studio.sources.logs.log import (
    LoggedRun,
    Stop,
)


class Use(NamedTuple):
    """How often one skill ran, over many conversations."""

    name: str
    skill: Skill | None
    """`None` for one that is no longer installed."""
    by_model: int = 0
    by_user: int = 0
    failed: int = 0
    last: float | None = None
    listed_in: int = 0
    """How many conversations it was listed in."""
    counted: UseCount = UseCount()
    """The agent's own count, which covers every project and outlives the logs."""

    @property
    def is_used(self) -> bool:
        return bool(self.runs or self.counted.times)

    @property
    def runs(self) -> int:
        return self.by_model + self.by_user


@dataclass(frozen=True)
class History:
    conversations: tuple[PastConversation, ...] = ()
    """Newest first."""
    uses: tuple[Use, ...] = ()
    """Every skill that ran or could run, most used first."""
    differences: tuple[LogDifference, ...] = ()
    """Between the newest logged listing and our prediction."""
    compared: PastConversation | None = None
    """The conversation that has that listing."""
    is_complete: bool = True
    note: str = ""
    """Why there is nothing to show, or less than all."""
    is_everywhere: bool = False
    """It covers every project."""

    @property
    def used(self) -> list[Use]:
        if self.is_everywhere:
            return [use for use in self.uses if use.is_used or use.failed]
        return [use for use in self.uses if use.runs or use.failed]

    @property
    def used_elsewhere(self) -> list[Use]:
        """The skills whose counted uses are in no log of this project."""
        if self.is_everywhere:
            return []
        return [use for use in self.uses if use.is_used and not use.runs]

    @property
    def never_used(self) -> list[Use]:
        if not self.conversations:
            return []
        return [use for use in self.uses if use.skill and not use.is_used]

    def find(self, start: str) -> PastConversation:
        """The conversation whose id starts so, or the newest for `last`."""
        found = [each for each in self.conversations if each.id.startswith(start)]
        if start == "last":
            found = list(self.conversations[:1])
        exact = [each for each in found if each.id == start]
        if not found:
            raise StudioError(f'No conversation has the id "{start}".')
        if len(exact or found) > 1:
            raise StudioError(f'Several conversations have the id "{start}".')
        return (exact or found)[0]


def read_history(
    catalog: Catalog,
    *,
    limit: int | None = None,
    should_stop: Stop = bool,
    everywhere: bool = False,
) -> History:
    """Read the newest `limit` logs, or all. `should_stop` is asked before each line."""
    if catalog.rules.log_index is None:
        title = catalog.rules.title
        modelled = rule_set(DEFAULT_AGENT).title
        return History(note=f"The logs of {title} are not modelled; only {modelled}'s are.")
    index = catalog.rules.log_index(catalog.world)
    paths = index.find(None if everywhere else catalog.world.cwd, should_stop)
    names = runnable_by_name(catalog)
    known_texts: dict[str, str] = {}
    found = []
    for path in paths[:limit]:
        log = index.read(path, should_stop)
        if past := conversation_in(catalog, log, names, known_texts):
            found.append(past)
    history = history_of(catalog, found, everywhere=everywhere)
    if len(paths[:limit]) == len(paths) and not should_stop():
        return history
    note = f"Reading stopped after {plural(len(found), 'conversation')}."
    return replace(history, is_complete=False, note=note)


def history_of(
    catalog: Catalog, conversations: Iterable[PastConversation], *, everywhere: bool
) -> History:
    found = sorted(conversations, key=lambda each: -each.started)
    compared = next((each for each in found if each.folder == "." and each.opening), None)
    drift = []
    if compared and compared.opening:
        drift = differences(catalog, compared.opening, compared.model)
    note = "" if found else _why_none(catalog, everywhere)
    uses = tally_uses(catalog, found, everywhere)
    return History(tuple(found), uses, tuple(drift), compared, note=note, is_everywhere=everywhere)


def read_conversation(
    catalog: Catalog, start: str, *, everywhere: bool = False
) -> PastConversation:
    """As `History.find`, but of the other logs only the first lines are read."""
    if catalog.rules.log_index is None:
        return History().find(start)
    index = catalog.rules.log_index(catalog.world)
    paths = index.find(None if everywhere else catalog.world.cwd)
    if start == "last":
        # A resumed conversation has the newest file, yet did not start last.
        paths.sort(key=index.start_time, reverse=True)
    else:
        exact = [path for path in paths if path.stem == start]
        paths = exact or [path for path in paths if path.stem.startswith(start)]
    names = runnable_by_name(catalog)
    read = (conversation_in(catalog, index.read(path), names, {}) for path in paths)
    # A second one shows that the start of an id is not enough.
    wanted = islice(filter(None, read), 1 if start == "last" else 2)
    return History(tuple(wanted)).find(start)


def _why_none(catalog: Catalog, everywhere: bool) -> str:
    assert catalog.rules.log_index
    world = catalog.world
    index = catalog.rules.log_index(world)
    folder = index.folder
    if miss := unreadable_reason(folder) or unreadable_reason(index.folder_for(world.cwd)):
        return miss.text
    where = "" if everywhere else " in this project"
    return f"No conversation{where} is logged in {world.pretty(folder)}."


def tally_uses(
    catalog: Catalog, conversations: Iterable[PastConversation], everywhere: bool
) -> tuple[Use, ...]:
    names = runnable_by_name(catalog)
    counts = catalog.survey.use_counts or {}
    runs: dict[str, dict[object, LoggedRun]] = defaultdict(dict)
    listed: dict[str, int] = defaultdict(int)
    for conversation in conversations:
        for run in conversation.runs:
            runs[run.name][run.key or object()] = run
        for name in conversation.listed:
            listed[name] += 1

    uses = []
    wanted = {*runs, *(skill.name for skill in names.values())}
    if everywhere:
        wanted.update(counts)
    for name in wanted:
        ran = [run for run in runs[name].values() if not run.failed]
        by_model = sum(run.caller is Caller.MODEL for run in ran)
        use = Use(
            name,
            names.get(name),
            by_model=by_model,
            by_user=len(ran) - by_model,
            failed=len(runs[name]) - len(ran),
            last=max((run.when for run in ran), default=None),
            listed_in=listed[name],
            counted=counts.get(name, UseCount()),
        )
        uses.append(use)
    uses.sort(key=_most_used_first)
    if everywhere:
        uses.sort(key=lambda use: -max(use.runs, use.counted.times))
    return tuple(uses)


def _most_used_first(use: Use) -> tuple[int, bool, str]:
    is_bundled = use.skill is not None and use.skill.tier is Tier.BUNDLED
    return -use.runs, is_bundled, use.name
