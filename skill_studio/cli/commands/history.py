import time
from argparse import ArgumentParser
from datetime import UTC, datetime

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.evidence.drift import day
from skill_studio.evidence.history import (
    History,
    PastConversation,
    Use,
    read_conversation,
    read_history,
)

EXAMPLES = """\
skill-studio history
skill-studio history last       what was listed, touched and run in the newest conversation
skill-studio history 491bc20b --json"""
_SHOWN = 10
_ID_LENGTH = 8


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "conversation", nargs="?", metavar="ID", help='the start of a conversation\'s id, or "last"'
    )


def run(call: Call) -> int:
    catalog = call.catalog(nested=True)
    if call.options.conversation:
        chosen = read_conversation(catalog, call.options.conversation)
        if call.options.json:
            call.out.json(_conversation_record(chosen, has_entries=True))
        else:
            _print_conversation(call, chosen)
        return 0
    history = read_history(catalog)
    if call.options.json:
        call.out.json(_record(history))
    elif history.conversations:
        _print_overview(call, history)
    else:
        call.out.line(history.note)
    return 0


def _record(history: History) -> dict[str, object]:
    return {
        "conversations": [
            _conversation_record(each, has_entries=False) for each in history.conversations
        ],
        "skills": [*map(_use_record, history.uses)],
        "never_used": [use.name for use in history.never_used],
        "differences": [
            {"name": each.name, "logged": each.logged, "predicted": each.predicted}
            | {"explained": bool(each.explanation), "message": each.sentence}
            for each in history.differences
        ],
    }


def _use_record(use: Use) -> dict[str, object]:
    counts = {
        "by_model": use.by_model,
        "by_user": use.by_user,
        "failed": use.failed,
        "listed_in": use.listed_in,
    }
    return {
        "name": use.name,
        "installed": bool(use.skill),
        **counts,
        "last_used": use.last and _iso(use.last),
    }


def _conversation_record(past: PastConversation, *, has_entries: bool) -> dict[str, object]:
    listings = [
        {
            "time": _iso(listing.when),
            "initial": listing.is_initial,
            "names": [each.name for each in listing.entries],
        }
        | ({"listing": [each.line for each in listing.entries]} if has_entries else {})
        for listing in past.listings
    ]
    runs = [
        {"time": _iso(run.when), "name": run.name, "by": run.caller, "failed": run.failed}
        for run in past.runs
    ]
    about = {
        "id": past.id,
        "path": past.path,
        "time": _iso(past.started),
        "version": past.version,
        "model": past.model,
    }
    return {**about, "listings": listings, "runs": runs, "steps": past.steps}


def _iso(when: float) -> str:
    return datetime.fromtimestamp(when, UTC).isoformat(timespec="seconds")


def _print_overview(call: Call, history: History) -> None:
    out, total = call.out, len(history.conversations)
    out.line(
        Styled(plural(total, "conversation"), "bold"),
        Styled(f"  the newest {_SHOWN}" if total > _SHOWN else "", "dim"),
    )
    rows = [
        (each.id[:_ID_LENGTH], each.title, Styled(each.version, "dim"), each.summary)
        for each in history.conversations[:_SHOWN]
    ]
    out.table(rows, indent="  ")
    if called := [use for use in history.uses if use.runs or use.failed]:
        out.line()
        out.heading("Used")
        out.table(
            [
                (use.name, use.summary, Styled(day(use.last) if use.last else "", "dim"))
                for use in called
            ],
            indent="  ",
        )
    _print_never_used(call, history)
    if history.compared:
        out.line()
        verb = "differs from" if history.differences else "agrees with"
        out.heading(f"The listing logged on {day(history.compared.started)} {verb} our prediction")
        changes = [
            (each.name, Styled(each.sentence, "dim" if each.explanation else "yellow"))
            for each in history.differences
        ]
        out.table(changes, indent="  ", cut=False)


def _print_never_used(call: Call, history: History) -> None:
    total, unused = (
        len(history.conversations),
        [(use, use.skill.tier) for use in history.never_used if use.skill],
    )
    if unused:
        call.out.line()
        call.out.heading("Never used here")
    own = [(use, tier) for use, tier in unused if tier is not Tier.BUNDLED]
    rows = [
        (use.name, Styled(tier, "dim"), f"listed in {use.listed_in:,} of {total:,}")
        for use, tier in own
    ]
    call.out.table(rows, indent="  ")
    if bundled := len(unused) - len(own):
        call.out.line(Styled(f"  {plural(bundled, 'bundled skill')}", "dim"))


def _print_conversation(call: Call, past: PastConversation) -> None:
    call.out.line(
        Styled(past.title, "bold"),
        Styled(f"  {past.id}  {past.version}  {past.model}".rstrip(), "dim"),
    )
    for moment in past.timeline:
        call.out.table(
            [
                (
                    Styled(time.strftime("%H:%M:%S", time.localtime(moment.when)), "dim"),
                    moment.summary,
                )
            ],
            "  ",
        )
        call.out.table([(Styled(line, "dim"),) for line in moment.lines], indent="    ")
