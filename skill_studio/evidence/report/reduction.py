"""Taking files away from a disguised tree for as long as the client still differs on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os.path import relpath, sep
from typing import Any

from skill_studio import __version__
from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.evidence.client import INHERITED
from skill_studio.evidence.observation import ClientDifference, Mismatch, Observation
from skill_studio.evidence.report.tree import DisguisedTree, Disguiser
from skill_studio.evidence.verify import Verifier
from skill_studio.sources.mirror import only
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.world import MANAGED_DIR_VARIABLE

MOST_TRIALS = 60
# A log can add the names of an account's own skills to the bundled ones.
_WITHOUT_LOGS = SurveyInputs(reads_logs=False)


def smallest_case(
    verifier: Verifier, catalog: Catalog, observation: Observation, tracker: ProgressTracker
) -> dict[str, Any] | None:
    """The smallest disguised tree that still differs, as a conformance case.

    `None` if the disguised tree shows no difference of a kind that was observed.
    """
    catalog = load(catalog.world, catalog.rules, _WITHOUT_LOGS)
    bundled = {skill.name for skill in catalog.skills if skill.tier is Tier.BUNDLED}
    disguiser = Disguiser(catalog, verifier.driver, bundled)
    tree = disguiser.tree()
    trials = _Trials(verifier, catalog, tree, tracker)
    first = trials.run(list(tree.files))
    if first is None:
        return None
    observed = {(each.name, each.kind) for each in observation.differences}
    observed |= {(disguiser.disguise.name(name), kind) for name, kind in observed}
    kinds = {kind for _, kind in observed}
    alike = [each for each in first.differences if each.kind in kinds]
    candidates = [each for each in alike if trials.is_shareable(each.name)]
    if not candidates:
        return None
    target = min(candidates, key=lambda each: _rank(each, observed, trials.own_names))
    trials.aim_at(target, first)
    # Most differences need no other skill, and then this one trial saves dozens.
    likely = [name for name in tree.files if trials.skill_in.get(name) in (None, target.name)]
    _reduce(likely if trials.shows(likely) else list(tree.files), trials.shows)
    return trials.case()


def _rank(
    difference: ClientDifference, observed: set[tuple[str, Mismatch]], own_names: set[str]
) -> tuple[bool, ...]:
    """A sort key: the user's own skills first, and a budget's effects after their causes."""
    return (
        difference.name not in own_names,
        (difference.name, difference.kind) not in observed,
        difference.kind in (Mismatch.LENGTH, Mismatch.ORDER),
    )


def _reduce(names: list[str], shows: Callable[[Sequence[str]], bool]) -> None:
    """Drop ever smaller runs of files, and keep each drop that leaves the difference."""
    size = len(names)
    while size:
        start = 0
        while start < len(names):
            rest = names[:start] + names[start + size :]
            if shows(rest):
                names = rest
            else:
                start += size
        size = min((size + 1) // 2, len(names)) if size > 1 else 0


class _Trials:
    """Runs the client on parts of a tree, and keeps the last that showed the difference."""

    def __init__(
        self, verifier: Verifier, catalog: Catalog, tree: DisguisedTree, tracker: ProgressTracker
    ) -> None:
        self._verifier = verifier
        self._catalog = catalog
        self._tree = tree
        self._tracker = tracker
        self._count = 0
        self.own_names: set[str] = set()
        """The names of the skills in the disguised tree."""
        self.skill_in: dict[str, str] = {}
        """The name of the skill that each of its files holds."""
        # The client goes on reading the real managed folder, and what its settings load.
        self._private = {skill.name for skill in catalog.skills if skill.tier is not Tier.BUNDLED}
        self._private -= {skill.name for skill in catalog.skills if skill.tier is Tier.BUNDLED}

    def aim_at(self, target: ClientDifference, first: Observation) -> None:
        self._target = (target.name, target.kind)
        self._observation = first

    def is_shareable(self, name: str) -> bool:
        return name in self.own_names or name not in self._private

    def run(self, names: Sequence[str]) -> Observation | None:
        self._count += 1
        self._tracker.report(f"Trying a tree of {len(names):,} files…", self._count / MOST_TRIALS)
        outer = self._catalog.world
        # Any other variable could lead back to the user's own files.
        needed = only(dict(outer.env), (*INHERITED, "PATH", MANAGED_DIR_VARIABLE))
        with scratch_folder() as scratch:
            folder = scratch.resolve()
            world = self._tree.keeping(names).lay(folder, replace(outer, env=needed))
            catalog = load(world, self._catalog.rules, _WITHOUT_LOGS)
            for skill in catalog.skills:
                if skill.real_path and skill.path and skill.path.is_relative_to(folder):
                    self.own_names.add(skill.name)
                    self.skill_in[relpath(skill.real_path, folder).replace(sep, "/")] = skill.name
            try:
                return self._verifier.observe(catalog, ProgressTracker())
            except StudioError:
                return None

    def shows(self, names: Sequence[str]) -> bool:
        if self._count >= MOST_TRIALS:
            return False
        observation = self.run(names)
        if observation is None:
            return False
        if self._target not in {(each.name, each.kind) for each in observation.differences}:
            return False
        self._tree = self._tree.keeping(names)
        self._observation = observation
        return True

    def case(self) -> dict[str, Any]:
        observation = self._observation
        name, kind = self._target
        case = {
            "version": 1,
            "about": f"Skill Studio {__version__} differs from the client on {name}: {kind}.",
            "is_smallest": self._count < MOST_TRIALS,
            "agent": self._catalog.rules.name,
            "recorded_with": observation.version,
            **self._tree.as_case(),
        }
        entries = [entry for entry in observation.entries if self.is_shareable(entry.name)]
        return case | self._verifier.driver.recording(entries, self.own_names)
