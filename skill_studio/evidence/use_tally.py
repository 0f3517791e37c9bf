"""How often each skill ran, over many conversations."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from skill_studio.core.skill import Skill, Tier
from skill_studio.core.steps import Caller
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import UseCount
from skill_studio.evidence.past_conversation import PastConversation, runnable_by_name
from skill_studio.sources.logs.log import (
    LoggedRun,
)


class Use(NamedTuple):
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
    def last_anywhere(self) -> float | None:
        return max(filter(None, (self.last, self.counted.last)), default=None)

    @property
    def runs(self) -> int:
        return self.by_model + self.by_user

    @property
    def summary(self) -> str:
        counts = {"by the model": self.by_model, "by you": self.by_user, "in vain": self.failed}
        parts = [f"{count:,} {how}" for how, count in counts.items() if count]
        if self.counted.times > self.runs:
            parts.append(f"{self.counted.times:,} in all by the agent's count")
        said = ", ".join(parts) or "never used"
        return said if self.skill else f"{said} (not installed here)"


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
