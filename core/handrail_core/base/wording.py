"""Figures as people read them, for the command line and the tray."""


def dollars(cost: float | None, unpriced_requests: int = 0) -> str:
    if cost is None:
        return "unpriced"
    known = "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"
    return f"{known} + unpriced" if unpriced_requests else known


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def duration(milliseconds: int) -> str:
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def roughly(milliseconds: int) -> str:
    """Without seconds, from a minute up."""
    minutes = round(milliseconds / 60_000)
    return f"{minutes} min" if milliseconds >= 60_000 and minutes < 60 else duration(milliseconds)


def compact(number: int) -> str:
    """Exact up to six digits; then in millions or billions."""
    if number < 1_000_000:
        return f"{number:,}"
    return f"{number / 1e6:.1f}M" if number < 999_950_000 else f"{number / 1e9:,.2f}B"


def few(names: list[str], most: int) -> str:
    more = f" and {len(names) - most} more" if names[most:] else ""
    return ", ".join(names[:most]) + more
