"""How long ago something was."""

import time

from skill_studio.services.costs import Cost

_DAY_SECONDS = 86_400
_MOST_DAYS = 60
_DAYS_A_WEEK = 7
_DAYS_A_MONTH = 30


def last_use_text(cost: Cost, now: float) -> str:
    if cost.uses is None:
        return "unknown"
    if not cost.uses:
        return "never"
    return ago(cost.last_used, now) if cost.last_used else "some time"


def ago(when: float, now: float) -> str:
    days = _day(now) - _day(when)
    if days < 1:
        return "today"
    if days == 1:
        return "yesterday"
    if days <= _MOST_DAYS:
        return f"{days} days ago"
    return f"{days // _DAYS_A_MONTH} mo. ago"


def recent_time(when: float, now: float, *, is_brief: bool) -> str:
    """When something happened, in at most 15 cells. For a week, the day goes by its name."""
    days = _day(now) - _day(when)
    local = time.localtime(when)
    if not 0 <= days < _DAYS_A_WEEK:
        is_short = is_brief and local.tm_year == time.localtime(now).tm_year
        return time.strftime("%m-%d" if is_short else "%Y-%m-%d", local)
    if is_brief:
        return time.strftime("%a" if days else "%H:%M", local)
    name = time.strftime("%A", local) if days > 1 else ago(when, now).capitalize()
    return f"{name:<9} {time.strftime('%H:%M', local)}"


def _day(when: float) -> int:
    """The day's number in the local calendar. No time in a file is too large for this."""
    return int((when + time.localtime().tm_gmtoff) // _DAY_SECONDS)
