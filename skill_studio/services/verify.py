"""Checking the prediction with the installed agent, and writing a report of a difference."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.observation import Observation
from skill_studio.evidence.verify import Verifier


class WrittenReport(NamedTuple):
    files: int
    """How many its tree holds."""
    gave_up_after: int | None
    """The number of trials, if they ran out before the smallest tree was found."""


@dataclass(frozen=True, slots=True)
class VerifyProposal:
    """A client that has not been started. The user must first agree to any `hazards`."""

    catalog: Catalog
    verifier: Verifier
    hazards: list[str]
    """What would run that we cannot keep from running, a sentence each."""

    @property
    def title(self) -> str:
        return self.verifier.driver.title

    def observe(self, tracker: ProgressTracker) -> Observation:
        """What the client offers. It is not started if the hazards have changed meanwhile."""
        if self.verifier.driver.hazards(self.catalog) != self.hazards:
            raise StudioError("The managed settings have changed. Verify again.")
        return self.verifier.observe(self.catalog, tracker)

    def write_report(
        self, path: Path, observation: Observation, tracker: ProgressTracker
    ) -> WrittenReport:
        """Write the smallest anonymous tree that still shows a difference, to a new file."""
        from skill_studio.evidence.report.reduction import MOST_TRIALS, smallest_case

        case = smallest_case(self.verifier, self.catalog, observation, tracker)
        if case is None:
            raise StudioError(
                "No report was written: the difference goes away once names, paths and text "
                "are replaced."
            )
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(case, indent=1, ensure_ascii=False) + "\n")
        return WrittenReport(len(case["files"]), None if case["is_smallest"] else MOST_TRIALS)


def prepare(catalog: Catalog, client: str | None = None) -> VerifyProposal:
    verifier = Verifier(catalog, client)
    return VerifyProposal(catalog, verifier, verifier.driver.hazards(catalog))
