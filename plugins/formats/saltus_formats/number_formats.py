"""Shows a spreadsheet's number or date as its format does, unless that would hide digits."""

import calendar
import datetime
import functools
import operator
import re
from decimal import Decimal
from typing import Any

# Excel shows these as the reader's country writes dates, so the file does not say how.
_BY_LOCALE = ("mm-dd-yy", "m/d/yy h:mm")
# The formats that a workbook names by number alone (ECMA-376, 18.8.30). Some are East Asian dates.
BUILT_IN = (
    {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 14: _BY_LOCALE[0]}
    | {15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"}
    | {20: "h:mm", 21: "h:mm:ss", 22: _BY_LOCALE[1], 37: "#,##0", 38: "#,##0", 39: "#,##0.00"}
    | {40: "#,##0.00", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mmss.0"}
    | dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], _BY_LOCALE[0])
)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS |= {"=": operator.eq, "<>": operator.ne}
_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]|[_*].'
_DATE_PART = re.compile(rf"(?i){_LITERAL}|am/pm|a/p|y+|m+|d+|h+|s+|.")
_NUMBER_PART = re.compile(rf"{_LITERAL}|.")


@functools.cache
def is_date(number_format: str) -> bool:
    bare = re.sub(rf"(?i)general|(?!\[[hms]+\])(?:{_LITERAL})", "", number_format.split(";")[0])
    return bool(re.search(r"(?i)[ymdhs]", bare))


def shown(value: float, number_format: str) -> Any:
    """Return text, or the number itself where its format adds nothing."""
    if not is_date(number_format) or not 0 <= value < 2_958_466:  # the year 10,000
        return _number(value, number_format)
    elapsed = datetime.timedelta(milliseconds=round(value * 86_400_000))
    if re.search(r"(?i)\[[hms]+\]", number_format):
        return str(elapsed)
    # Excel takes 1900 for a leap year.
    moment = datetime.datetime(1899, 12, 30 + (value < 60)) + elapsed
    if int(value) == 60:
        return f"1900-02-29 {moment.time()}".removesuffix(" 00:00:00")
    return str(moment.time()) if value < 1 else _date(moment, number_format)


def _section(value: float, number_format: str) -> str:
    """Return the first part of a format whose condition, such as [<=99999], the value meets."""
    for section in number_format.split(";"):
        test = re.search(r"\[(<>|[<>]=?|=)(-?\d+(?:\.\d+)?)\]", section)
        if not test or _TESTS[test[1]](value, float(test[2])):
            return section
    return "General"


def _literal(part: str) -> str:
    if currency := re.match(r"\[\$([^-\]]*)", part):
        return currency[1]
    if len(part) > 1 and part[0] in "[_*":
        return ""
    return part.removeprefix("\\").strip('"')


def _number(value: float, number_format: str) -> Any:
    if abs(value) < 1e21 and value == int(value):
        value = int(Decimal(str(value)))  # its 15 digits, and no noise after them
    if number_format == "General":
        return value
    parts = _NUMBER_PART.findall(_section(value, number_format))
    digits = [at for at, part in enumerate(parts) if part in "0#"]
    if not digits or {"E", "e", "?", "@"} & set(parts) or not abs(value) < 1e15:
        return value
    mask = parts[digits[0] : digits[-1] + 1]
    before, after = parts[: digits[0]], parts[digits[-1] + 1 :]
    if after[:1] == [","]:  # it shows thousands or millions, and so hides digits
        return value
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
    units = re.sub("(?<=h)m|m(?=s)", "n", codes)  # n for minutes
    held = {"m": value.month - 1, "d": value.day - 1, "h": value.hour, "n": value.minute}
    held |= {"s": value.second, "y": 1, "fraction": value.microsecond}
    hides = any(amount and unit not in set(units) for unit, amount in held.items())
    if number_format in _BY_LOCALE or hides or re.search(r"(?i)\[\$-(F800|x-sys)", number_format):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    hour = (value.hour % 12 or 12) if re.search("(?i)am/pm|a/p", number_format) else value.hour
    text, seen = "", 0
    for part in parts:
        code, size = part[0].lower(), len(part)
        if code not in "ymdhs":
            is_half = part.lower() in ("am/pm", "a/p")
            text += ("AM" if value.hour < 12 else "PM") if is_half else _literal(part)
            continue
        is_minute = units[seen] == "n"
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
