"""Clock times, as minutes after midnight."""

import re

# The days are how a workbook's 26:00 arrives.
_CLOCK = re.compile(
    r"(?i)(?:(\d{1,3}) days?, )?(\d{1,3})(?:[:h]([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?"
    r"\s*(?:([ap])\.?m\.?)?"
)


def clock_minutes(text: str) -> float | None:
    """Read 08:30, 8:30:15, 8h30 or 8:30 pm. Anything else, a bare number too, gives None."""
    found = _CLOCK.fullmatch(text)
    if not found or not (found[3] or found[5]):
        return None
    days, hours, minutes, seconds = (float(each or 0) for each in found.groups()[:4])
    if found[5]:
        if hours > 12:
            return None
        hours = hours % 12 + 12 * (found[5].lower() == "p")
    return 1440 * days + 60 * hours + minutes + seconds / 60


def clock_text(minutes: float) -> str:
    """Write the nearest minute. The hours run on past 24."""
    return "{:02}:{:02}".format(*divmod(round(minutes), 60))
