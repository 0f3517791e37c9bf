"""A comparison with a commit: for a terminal, a pull-request comment, or a program."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.text import cut_to_cells, one_line, plural, visible
from skill_studio.diagnosis.diff.files import ChangedFiles
from skill_studio.diagnosis.diff.regressions import Effect, Flip, ListingSize, SkillChange
from skill_studio.diagnosis.review.report import Review
from skill_studio.engine.own_skills import PROJECT, Audience, RepositoryKind
from skill_studio.present.lines import BLANK, Line, heading, line, warning_lines
from skill_studio.present.review import quote_records
from skill_studio.services.diff import CommitComparison
from skill_studio.sources.locks.file import LOCK_FILE

_FLIPS = "Trigger tests that flip (estimated from shared words)"
_GOOD = (Effect.GAINED, Effect.RESTORED)
_MOST_FILES = 20
_LONGEST_QUOTE = 600
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000


class Item(NamedTuple):
    """One thing to tell, in either form of a report. `what` and `aside` are our own words."""

    name: str
    what: str
    style: str = "warn"
    aside: str = ""
    details: Sequence[tuple[str, str]] = ()
    """Each has our label, and text that may be a skill's."""


Sections = dict[str, list[Item]]


def diff_record(comparison: CommitComparison) -> dict[str, object]:
    listings = comparison.listings
    sizes = [
        {
            "listing": audience_title(each.audience),
            "sent": _pair(each.sent),
            "wanted": _pair(each.wanted),
            "budget": _pair(each.budgets),
        }
        for each in listings.sizes
    ]
    return {
        "commit": comparison.commit,
        **changes_record(comparison),
        "flips": [flip._asdict() for flip in comparison.flips],
        "sent": sizes[0]["sent"],
        "wanted": sizes[0]["wanted"],
        "budget": sizes[0]["budget"],
        "listings": sizes,
        "notes": comparison.notes,
    }


def changes_record(comparison: CommitComparison | None) -> dict[str, object]:
    """The keys that `diff` and `check` share."""
    if comparison is None:
        return {"changes": [], "plugin_grants": [], "files": [], "locked": [], "marketplace": []}
    grants = comparison.listings.plugin_grants
    return {
        "changes": [_change_record(change) for change in comparison.listings.changes],
        "plugin_grants": [{"plugin": plugin, **grant._asdict()} for plugin, grant in grants],
        "files": [
            {
                "name": each.name,
                "files": [file._asdict() for file in each.files],
                "review": quote_records(Review(quotes=each.quotes, is_compared=True)),
            }
            for each in comparison.files
        ],
        "locked": [each._asdict() for each in comparison.lock.changes],
        "marketplace": [each._asdict() for each in comparison.entries],
    }


def _pair(values: tuple[object, object]) -> dict[str, object]:
    return {"before": values[0], "after": values[1]}


def _change_record(change: SkillChange) -> dict[str, object]:
    return {
        "name": change.name,
        "before": change.before,
        "after": change.after,
        "effect": change.effect,
        "touched": change.is_touched,
        "regression": change.is_regression,
        "cause": change.reason and change.reason.code,
        "reason": change.reason and change.reason.text,
        "description": _pair(change.descriptions) if change.descriptions else None,
        "grants": [grant._asdict() for grant in change.grants],
    }


def sections_of(comparison: CommitComparison) -> Sections:
    """All that changed, under its headings. A section may be empty."""
    listings = comparison.listings
    others = [change for change in listings.changes if not change.is_regression]
    return {
        "Not touched, and no longer sent whole": list(map(_change_item, listings.regressions)),
        "Other changes" if listings.regressions else "Changes": list(map(_change_item, others)),
        "Plugins": [
            Item(plugin, "changed", details=[(f"new {grant.kind}", grant.text)])
            for plugin, grant in listings.plugin_grants
        ],
        LOCK_FILE: [
            Item(
                each.name,
                each.change,
                details=[("source", each.source), *_pins(each.before, each.after)],
            )
            for each in comparison.lock.changes
        ],
        "The marketplace": [
            Item(each.name, each.change, details=_pins(each.before, each.after))
            for each in comparison.entries
        ],
        "Files to review": list(map(_files_item, comparison.files)),
        _FLIPS: list(map(_flip_item, comparison.flips)),
    }


def _pins(before: str, after: str) -> list[tuple[str, str]]:
    return [(label, pin) for label, pin in (("was at", before), ("now at", after)) if pin]


def _change_item(change: SkillChange) -> Item:
    style = "ok" if change.effect in _GOOD else "warn"
    style = "bad" if change.is_regression else style
    return Item(change.name, change.effect.words, style, _states(change), list(_details(change)))


def _files_item(changed: ChangedFiles) -> Item:
    details = [(f"{file.kind} {file.change}", file.path) for file in changed.files[:_MOST_FILES]]
    if len(changed.files) > _MOST_FILES:
        details.append(("and", plural(len(changed.files) - _MOST_FILES, "more file")))
    for quote in changed.quotes:
        details.append((quote.topic.label.lower(), f"{quote.place}: {quote.words}"))
    return Item(changed.name, plural(len(changed.files), "file"), details=details)


def _flip_item(flip: Flip) -> Item:
    details = [("should fire" if flip.should_trigger else "should not fire", flip.prompt)]
    if flip.rival and flip.should_trigger and not flip.passes:
        details.append(("rival", flip.rival))
    what, style = ("now passes", "ok") if flip.passes else ("now fails", "bad")
    return Item(flip.name, what, style, details=details)


def _is_over_budget(change: SkillChange) -> bool:
    return change.reason is not None and change.reason.cause is Cause.OVER_BUDGET


def _states(change: SkillChange) -> str:
    text = str(change.after or "absent")
    if change.before is not change.after:
        text = f"{change.before or 'absent'} → {text}"
    return f"{text}, over the budget" if _is_over_budget(change) else text


def _details(change: SkillChange) -> Iterator[tuple[str, str]]:
    """Each detail of a change: our label, and text that may be a skill's."""
    if change.reason and not _is_over_budget(change):
        yield "why", change.reason.text
    if change.descriptions:
        yield "was", change.descriptions[0]
        yield "now", change.descriptions[1]
    for grant in change.grants:
        yield f"new {grant.kind}", grant.text


def regressions_sentence(count: int) -> str:
    verb = "reaches" if count == 1 else "reach"
    return (
        f"{plural(count, 'skill')} that the change did not touch no longer {verb} the model whole."
    )


def _verdict(comparison: CommitComparison) -> str:
    if regressions := comparison.listings.regressions:
        return regressions_sentence(len(regressions))
    if comparison.may_hide_regression:
        return "Not checked: what could not be compared may keep another skill from the model."
    if comparison.notes:
        return "Among what could be compared, no untouched skill stopped reaching the model whole."
    if any(sections_of(comparison).values()):
        return "No untouched skill stopped reaching the model whole."
    return "No skill's state, description, grants or files changed."


def audience_title(audience: Audience) -> str:
    if audience.kind is RepositoryKind.PLUGIN:
        return f"the plugin {audience.name}"
    return "the project" if audience == PROJECT else "the collection"


def _sizes(comparison: CommitComparison) -> Iterator[tuple[str, str]]:
    """The size of each listing that changed, after its title; or else that of the only one."""
    project, *own = sizes = comparison.listings.sizes
    if not own:
        yield "", f"The whole listing sends {_size(project)}"
    for each in sizes if own else ():
        if len(set(each.wanted)) > 1 or len(set(each.budgets)) > 1:
            yield audience_title(each.audience), _size(each)


def _size(size: ListingSize) -> str:
    text = f"{_from_to(*size.sent)} {size.unit}"
    old, new = size.budgets
    if old is not None and new is not None:
        text += f", of a budget of {_from_to(old, new)}"
    if size.wanted != size.sent:
        text += f", and would take {_from_to(*size.wanted)}"
    return f"{text}."


def _from_to(old: int, new: int) -> str:
    return f"{new:,}" if old == new else f"{old:,} → {new:,}"


def diff_lines(comparison: CommitComparison, agent_title: str, ref: str) -> list[Line]:
    lines = [line((f"{agent_title}, now against {ref} ({comparison.commit[:10]})", "muted"))]
    lines += [*section_lines(sections_of(comparison)), BLANK]
    for title, size in _sizes(comparison):
        lines.append(line(title and f"The listing of {title} sends ", size))
    lines += warning_lines(comparison.notes)
    return [*lines, line((_verdict(comparison), "bold" if comparison.is_passing else "bold bad"))]


def section_lines(sections: Sections) -> Iterator[Line]:
    for title, items in sections.items():
        if items:
            yield from (BLANK, heading(title))
        for item in items:
            aside = (item.aside and f"  {item.aside}", "muted")
            yield line(f"  {item.name}  ", (item.what, item.style), aside)
            longest = max((len(label) for label, _ in item.details), default=0)
            for label, text in item.details:
                yield line((f"    {label:<{longest}}  ", "muted"), one_line(text))


def diff_markdown(comparison: CommitComparison, agent_title: str, ref: str) -> list[str]:
    lines = [
        f"### Skills, as {agent_title} gets them",
        "",
        f"**{_verdict(comparison)}**",
        "",
        f"Against {code_span(ref)} ({code_span(comparison.commit[:10])}).",
    ]
    for title, size in _sizes(comparison):
        lines.append(f"The listing of {code_span(title)} sends {size}" if title else size)
    for note in comparison.notes:
        lines += ["", f"Note: {code_span(note)}"]
    return as_comment(lines, sections_of(comparison), "diff")


def as_comment(opening: Iterable[str], sections: Sections, command: str) -> list[str]:
    """A pull-request comment. All outside text is in code spans, where nothing is markup."""
    rows = list(opening)
    for title, items in sections.items():
        if items:
            rows += ["", f"#### {title}", ""]
        for item in items:
            rows.append(f"- {code_span(item.name)}: {item.what}{item.aside and f' ({item.aside})'}")
            rows += [f"  - {label}: {code_span(text)}" for label, text in item.details]
    length = 0
    for count, row in enumerate(rows):
        length += len(row.encode(errors="replace")) + 1
        if length > _LONGEST_COMMENT:
            left_out = plural(len(rows) - count, "more line")
            ending = f"Left out to fit a comment: {left_out}. See `skill-studio {command}`."
            return [*rows[:count], "", ending]
    return rows


def code_span(text: str) -> str:
    text = cut_to_cells(visible(one_line(text)), _LONGEST_QUOTE)
    if not text:
        return "nothing"
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
