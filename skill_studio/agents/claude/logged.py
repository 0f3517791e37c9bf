"""What Claude Code's own records add to the files: its counts, its release, an account's skills."""

import os
from dataclasses import replace

from skill_studio.agents.claude.places import logs_folder
from skill_studio.core.skill import Tier
from skill_studio.engine.survey import Survey, UseCount
from skill_studio.engine.unplaced import Unplaced, with_unplaced
from skill_studio.sources.json_files import JsonFile, as_dict, as_number

RECORDED_RELEASE = "2.1.358"
ACCOUNT_PREFIX = "anthropic-skills"
_FROM_ACCOUNT = "It comes with your account: the agent's newest log lists it."
_YEAR_3000 = 32_503_680_000


def with_logged(survey: Survey, state: JsonFile) -> Survey:
    survey = replace(survey, use_counts=_use_counts(state))
    folder = logs_folder(survey.world)
    if not survey.extras.reads_logs or not os.path.isdir(folder):
        return survey
    from skill_studio.sources.logs.index import newest_listing

    log = newest_listing(folder)
    if log is None or log.first_listing is None:
        return survey
    if log.version != RECORDED_RELEASE:
        survey = replace(survey, other_release=log.version)
    if ACCOUNT_PREFIX not in log.first_listing.content:
        return survey
    # No file may have this prefix, so such an entry is never a skill that was deleted since.
    entries = [
        Unplaced(entry.name, entry.text, Tier.USER, _FROM_ACCOUNT)
        for entry in log.first_listing.entries
        if entry.name.startswith(f"{ACCOUNT_PREFIX}:")
    ]
    return with_unplaced(survey, entries)


def _use_counts(state: JsonFile) -> dict[str, UseCount]:
    counts = {}
    for name, value in as_dict(state.data.get("skillUsage")).items():
        record = as_dict(value)
        times = as_number(record.get("usageCount")) or 0
        seconds = (as_number(record.get("lastUsedAt")) or 0) / 1000
        last = seconds if 0 < seconds < _YEAR_3000 else None
        if 1 <= times < float("inf"):
            counts[name] = UseCount(int(times), last)
    return counts
