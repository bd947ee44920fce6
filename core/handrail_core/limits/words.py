"""Times and percentages as a limit's line gives them."""

from datetime import datetime

from handrail_core.base.clock import DAY, HOUR, MINUTE


def percent(used: float) -> str:
    """Rounded down, so that it never shows a mark that has not been passed."""
    return f"{int(used + 1e-9)}%"


def moment(at: int, now: int) -> str:
    then, today = datetime.fromtimestamp(at // 1000), datetime.fromtimestamp(now // 1000).date()
    days_ahead = (then.date() - today).days
    if days_ahead > 6:
        return f"{then.day} {then:%b %H:%M}"
    return f"{then:%A %H:%M}" if days_ahead else f"{then:%H:%M}"


def span(milliseconds: int) -> str:
    if milliseconds >= 2 * DAY:
        return f"{milliseconds // DAY} days"
    if milliseconds >= 2 * HOUR:
        return f"{milliseconds // HOUR} h"
    return f"{max(1, milliseconds // MINUTE)} min"


def window(minutes: int) -> tuple[str, str]:
    """In full and in short. Some servers give a week as 10,079 minutes."""
    hours = round(minutes / 60, 1)
    if hours % 24 or not hours:
        return (
            (f"{hours:g}-hour", f"{hours:g}h")
            if hours >= 1
            else (f"{minutes}-minute", f"{minutes}m")
        )
    days = int(hours // 24)
    return {1: "daily", 7: "weekly"}.get(days, f"{days}-day"), f"{days}d"
