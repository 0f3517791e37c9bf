"""What the agent's own logs show: its conversations, and how often each skill ran."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.steps import Caller
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import UseCount
from skill_studio.evidence.log_differences import LogDifference
from skill_studio.evidence.past_conversation import PastConversation, runnable_by_name
from skill_studio.sources.logs.log import LoggedRun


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
    """Its count over every project."""

    @property
    def is_used(self) -> bool:
        return bool(self.runs or self.counted.times)

    @property
    def runs(self) -> int:
        return self.by_model + self.by_user


@dataclass(frozen=True)
class History:
    conversations: tuple[PastConversation, ...] = ()
    """The conversations, newest first."""
    uses: tuple[Use, ...] = ()
    """Every skill that ran or could run, most used first."""
    differences: tuple[LogDifference, ...] = ()
    """Where the newest logged listing differs from our prediction."""
    compared: PastConversation | None = None
    """The conversation that has that listing."""
    is_complete: bool = True
    note: str = ""
    """Why there is nothing to show, or less than all."""
    is_everywhere: bool = False
    """It covers every project."""
    has_counts: bool = True
    """The uses in all projects are known, so a skill with none was never used."""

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
        if not (self.conversations and self.has_counts):
            return []
        return [use for use in self.uses if use.skill and not use.is_used]

    def find(self, start: str) -> PastConversation:
        """The conversation whose id starts so, or the newest for `last`."""
        exact = [each for each in self.conversations if each.id == start]
        found = exact or [each for each in self.conversations if each.id.startswith(start)]
        if start == "last":
            found = list(self.conversations[:1])
        if not found:
            raise StudioError(f'No conversation has the id "{start}".')
        if len(found) > 1:
            raise StudioError(f'Several conversations have the id "{start}".')
        return found[0]


def tally_uses(
    catalog: Catalog, conversations: Iterable[PastConversation], everywhere: bool
) -> tuple[Use, ...]:
    """The use of every skill that ran or could run, most used first."""
    names = runnable_by_name(catalog)
    counts = catalog.survey.use_counts or {}
    runs: dict[str, dict[object, LoggedRun]] = defaultdict(dict)
    listed: Counter[str] = Counter()
    for conversation in conversations:
        for run in conversation.runs:
            runs[run.name][run.key or object()] = run
        listed.update(conversation.listed)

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
