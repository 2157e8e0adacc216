"""Shows a spreadsheet's number or date as its format does, unless that would hide digits."""

import calendar
import datetime
import re
from typing import Any

# Excel shows these as the reader's country writes dates, so the file does not say how.
_BY_LOCALE = ("mm-dd-yy", "m/d/yy h:mm", "General")
_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]|[_*].'
_DATE_PART = re.compile(rf"(?i){_LITERAL}|am/pm|y+|m+|d+|h+|s+|.")
_NUMBER_PART = re.compile(rf"{_LITERAL}|.")


def shown(value: Any, number_format: str) -> Any:
    """Return text, or the number itself where its format adds nothing."""
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime.datetime):
        return _date(value, number_format)
    return str(value)


def _literal(part: str) -> str:
    if currency := re.match(r"\[\$([^-\]]*)", part):
        return currency[1]
    if len(part) > 1 and part[0] in "[_*":
        return ""
    return part.removeprefix("\\").strip('"')


def _number(value: float, number_format: str) -> Any:
    if abs(value) < 1e15 and value == int(value):
        value = int(value)
    if number_format == "General":
        return value
    sections = number_format.split(";")
    parts = _NUMBER_PART.findall(sections[-1] if "[<" in number_format else sections[0])
    digits = [at for at, part in enumerate(parts) if part in "0#"]
    if not digits or {"E", "e", "?", "@"} & set(parts) or not abs(value) < 1e15:
        return value
    mask = parts[digits[0] : digits[-1] + 1]
    before, after = parts[: digits[0]], parts[digits[-1] + 1 :]
    size = abs(value) * (100 if "%" in after else 1)
    if set(mask) <= set("0#,.") and mask.count(".") < 2:
        whole, _, fraction = "".join(mask).partition(".")
        least, comma = fraction.count("0"), "," if "," in whole else ""
        needed = len(f"{size:.15g}".partition(".")[2])
        if "e" in f"{size:.15g}":
            return value
        left, point, right = f"{size:{comma}.{max(least, needed)}f}".partition(".")
        middle = left.zfill(whole.count("0")) + point + right
    elif size == int(size):
        middle = _masked(str(int(size)), mask)
    else:
        return value
    text = "".join(["-" * (value < 0), *map(_literal, before), middle, *map(_literal, after)])
    return value if text.strip() == str(value) else text.strip()


def _masked(digits: str, mask: list[str]) -> str:
    """Fill a mask such as 000-00-0000 from the right."""
    left, shown = list(digits), []
    for part in reversed(mask):
        if part in "0#":
            shown.append(left.pop() if left else part.strip("#"))
        else:
            shown.append(_literal(part))
    return "".join([*left, *reversed(shown)])


def _date(value: datetime.datetime, number_format: str) -> str:
    parts = _DATE_PART.findall(number_format.split(";")[0])
    codes = "".join(part[0].lower() for part in parts if part[0] in "yYmMdDhHsS")
    hides_time = "h" not in codes and value.time() != datetime.time()
    if number_format in _BY_LOCALE or hides_time or "y" not in codes:
        return value.isoformat(" ").removesuffix(" 00:00:00")
    hour = (value.hour % 12 or 12) if "am/pm" in number_format.lower() else value.hour
    text, seen = "", 0
    for part in parts:
        code, size = part[0].lower(), len(part)
        if code not in "ymdhs":
            is_half = part.lower() == "am/pm"
            text += ("AM" if value.hour < 12 else "PM") if is_half else _literal(part)
            continue
        is_minute = codes[:seen].endswith("h") or codes[seen + 1 :].startswith("s")
        seen += 1
        if code == "y":
            text += str(value.year)  # in full: the century tells records apart
        elif size > 2 and code in "md":
            name = calendar.month_name[value.month] if code == "m" else f"{value:%A}"
            text += name[:3] if size == 3 else name
        else:
            month = value.minute if is_minute else value.month
            text += str({"m": month, "d": value.day, "h": hour}.get(code, value.second)).zfill(size)
    return text
