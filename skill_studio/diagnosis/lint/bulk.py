"""Examining many files at once: from the cache where they are known, else on every core."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from skill_studio.agents.registry import rule_set
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.lint.examination import Examination, examine_file
from skill_studio.diagnosis.rules.subject import Circumstances, Placement, settings_only
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import Survey
from skill_studio.sources.cache import FEWEST_ENTRIES, ContentCache, content_key
from skill_studio.sources.processes.cores import map_on_cores
from skill_studio.sources.reader import read_bytes

# What a shell or a terminal sets for itself, and so differs from one run to the next. The checks
# are not shown these, which lets the key leave them out.
_SESSION_VARIABLES = (
    *("_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "TERM", "TMUX", "ZELLIJ", "SSH_"),
    *("WINDOW", "ITERM_", "KITTY_", "WEZTERM_", "WT_", "VSCODE_", "GNOME_", "XDG_SESSION_"),
)


def examine_in_bulk(
    catalog: Catalog, skills: Sequence[Skill], *, portable: bool, job: str
) -> dict[str, Examination]:
    """The examinations of the skills that are files on disk, by id. It leaves out a small batch.

    `job` names the cache, which holds only the latest batch.
    """
    cache = ContentCache[Examination](catalog.world, f"{job} for {catalog.rules.name}, {portable}")
    if len(skills) < FEWEST_ENTRIES or catalog.reader.drafts:
        cache.save()
        return {}
    survey = _without_session(settings_only(catalog.survey))
    setup = content_key(pickle.dumps(survey))
    examinations = {}
    unknown = []
    for placement in map(Placement.of, skills):
        if data := _bytes_of(placement):
            known = cache.get(content_key(data, (setup, placement)))
            if known and known.links_hold():
                examinations[placement.id] = known
            else:
                unknown.append(placement)
    work = partial(_examined, catalog.rules.name, survey, setup, portable)
    for placement, result in zip(unknown, map_on_cores(work, unknown), strict=True):
        if result:
            key, examinations[placement.id] = result
            cache.put(key, examinations[placement.id])
    cache.save()
    return examinations


def _examined(
    agent: str, survey: Survey, setup: bytes, portable: bool, placement: Placement
) -> tuple[bytes, Examination] | None:
    """A file's examination with its key. Both come from one reading, so they always agree."""
    data = _bytes_of(placement)
    if not data:
        return None
    examination = examine_file(data, rule_set(agent), Circumstances(placement, survey, portable))
    return content_key(data, (setup, placement)), examination


def _bytes_of(placement: Placement) -> bytes | None:
    data = read_bytes(placement.path) if placement.path else None
    return data if isinstance(data, bytes) else None


def _without_session(survey: Survey) -> Survey:
    variables = sorted(survey.world.env.items())
    env = {name: value for name, value in variables if not name.startswith(_SESSION_VARIABLES)}
    return replace(survey, world=replace(survey.world, env=env))
