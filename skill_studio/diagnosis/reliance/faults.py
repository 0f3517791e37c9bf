"""The finding for a path that does not lead where it should."""

import posixpath
from typing import NamedTuple

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.phrases import brief
from skill_studio.core.shell_flow import HOME, OWN_SCRIPT, START, UNKNOWN
from skill_studio.core.shell_words import Role
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.reliance.outcome import Lookup, Outcome
from skill_studio.diagnosis.reliance.places import SkillPlaces
from skill_studio.diagnosis.reliance.reference import Carrier, Reference

_NAMES = conventions()
_LONGEST_PATH = 120
_ACTORS = {Carrier.SNIPPET: "Its shell snippet", Carrier.HOOK: "Its hook"}
HOOK_FAILS = "The hook fails each time that it is due."
_EFFECTS = {
    Carrier.SNIPPET: "The command fails, and the skill aborts.",
    Carrier.HOOK: HOOK_FAILS,
}
_FIRST_TRY_FAILS = 'Unless the model corrects the path, its first try fails with "No such file".'


class Spelling(NamedTuple):
    """How a text can name the files that ship with it."""

    places: SkillPlaces
    has_variables: bool
    """The agent fills in the skill's folder and the plugin's."""

    def of(self, file: str, carrier: Carrier, start: str = "") -> str:
        """The sentence that says how to name a file, for a link from the folder `start`."""
        if path := self.path_to(file, carrier, start):
            return f"Write {path}."
        if carrier is Carrier.HOOK or not self.places.folder:
            return "Correct the path."
        inside = posixpath.relpath(file, self.places.folder)
        return f"Say in the text that {inside} is in the skill's folder."

    def path_to(self, file: str, carrier: Carrier, start: str = "") -> str:
        """The path to write for a file; empty if none would lead there from every project."""
        folder, plugin = self.places.folder, self.places.plugin
        if carrier is Carrier.LINK and (start or folder):
            return posixpath.relpath(file, start or folder)
        is_own = folder and f"{file}/".startswith(f"{folder}/")
        if carrier is Carrier.HOOK or (plugin and not is_own and self.has_variables):
            variable, base = _NAMES.plugin_root, plugin or folder
        elif self.has_variables:
            variable, base = _NAMES.skill_dir, folder
        else:
            return ""
        if not base:
            return ""
        inside = posixpath.relpath(file, base)
        return f"${{{variable}}}{'' if inside == '.' else '/' + inside}"


def path_fault(reference: Reference, lookup: Lookup, spelling: Spelling) -> Finding | None:
    """The finding, with no place, or `None` if the path is sound or cannot be judged."""
    outcome = lookup.outcome
    if outcome in (Outcome.FOUND, Outcome.UNRESOLVED):
        return None
    carrier = reference.carrier
    path = shown_path(reference.path)
    opening = f"{_ACTORS.get(carrier, 'It')} {_verb(reference)} {path}"
    advice = ""
    if lookup.is_misnamed:
        advice = spelling.of(lookup.file, carrier)
    match outcome:
        case Outcome.NO_RUN_BIT:
            found = finding_of(Cause.NOT_EXECUTABLE, f"{opening} directly, and it has no run bit.")
        case Outcome.WINDOWS_LINE_ENDS:
            message = f"{opening} directly, and its #! line ends as on Windows."
            found = finding_of(Cause.NOT_EXECUTABLE, message)
            found = found._replace(effect="The interpreter is not found.")
            advice = "Save the script with LF line ends."
        case Outcome.NO_INTERPRETER:
            found = finding_of(Cause.NOT_EXECUTABLE, f"{opening} directly, and it has no #! line.")
            found = found._replace(effect="The shell runs it as a shell script, and that fails.")
            advice = "Name its interpreter in the command, or on a first line that starts with #!."
        case Outcome.ONLY_FROM_SKILL | Outcome.ONLY_FROM_PLUGIN:
            holder = "skill" if outcome is Outcome.ONLY_FROM_SKILL else "plugin"
            message = f"{opening} from the working folder, but that file is in the {holder}'s."
            found = finding_of(Cause.RELATIVE_SCRIPT, message)._replace(effect=_FIRST_TRY_FAILS)
        case Outcome.ELSEWHERE:
            found = finding_of(Cause.MISSING_FILE, f"{opening}, but that file is somewhere else.")
        case Outcome.OUTSIDE_PLUGIN:
            message = f"{opening}, which is outside its plugin, and so is not installed with it."
            found = finding_of(Cause.MISSING_FILE, message)
            advice = "Keep a copy of the file in the plugin."
        case Outcome.DANGLING:
            found = finding_of(Cause.MISSING_FILE, f"{opening}, which is a link to nothing.")
            advice = "Put the file itself there, or correct the link."
        case Outcome.ABSENT_HERE if reference.path.startswith(HOME):
            found = finding_of(Cause.MISSING_FILE, f"{opening}, which is not in your home folder.")
            advice = "Install what the skill came with, or correct the path."
        case Outcome.ABSENT_HERE:
            found = finding_of(Cause.MISSING_FILE, f"{opening}, which this project lacks.")
            advice = "Use the skill where that file is, or end the command with || true."
        case _:
            found = finding_of(Cause.MISSING_FILE, f"{opening}, which is not there.")
            if not lookup.is_sure:
                advice = "Unless it is the project's or another skill's, add it or mend the path."
    effect = found.effect if reference.may_fail else _EFFECTS.get(carrier, found.effect)
    severity = found.severity if lookup.is_sure else Severity.HINT
    file = posixpath.normpath(lookup.file) if outcome is Outcome.ABSENT and lookup.file else ""
    folder = spelling.places.folder
    return found._replace(
        severity=severity,
        effect=effect,
        advice=advice or found.advice,
        absent_file=file if folder and file.startswith(f"{folder}/") else "",
        key=lookup.file if outcome in (Outcome.NO_RUN_BIT, Outcome.WINDOWS_LINE_ENDS) else "",
    )


def shown_path(path: str) -> str:
    """A resolved path as people write it."""
    path = path.replace(HOME, "~").replace(START, ".").replace(f"{OWN_SCRIPT}/..", "$(dirname $0)")
    path = path.replace(UNKNOWN, "…")
    # Every finding is cleared of secrets later, which is enough for a path that is not cut.
    return path if len(path) <= _LONGEST_PATH and path.isprintable() else brief(path, _LONGEST_PATH)


def _verb(reference: Reference) -> str:
    if reference.role.is_script:
        return "runs"
    if reference.role is Role.ENTERED:
        return "enters"
    if reference.carrier is Carrier.LINK:
        return "links to"
    return "reads" if reference.carrier.is_run_as_written else "points to"
