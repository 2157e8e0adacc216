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
    if (
        number_format == "General" or not is_date(number_format) or not 0 <= value < 2_958_466
    ):  # the year 10,000
        return _number(value, number_format)
    elapsed = datetime.timedelta(milliseconds=round(value * 86_400_000))
    if re.search(r"(?i)\[[hms]+\]", number_format):
        return str(elapsed)
    # Excel takes 1900 for a leap year.
    moment = datetime.datetime(1899, 12, 30 + (value < 60)) + elapsed
    if int(value) == 60:
        return f"1900-02-29 {moment.time()}".removesuffix(" 00:00:00")
    return str(moment.time()) if value < 1 else _date(moment, number_format)


@functools.cache
def _sections(number_format: str) -> list[tuple[Any, list[str], list[str], list[str]]]:
    """Return each part's condition, such as [<=99999], its digits' mask, and what is around it."""
    sections = []
    for section in number_format.split(";"):
        test, parts = (
            re.search(r"\[(<>|[<>]=?|=)(-?\d+(?:\.\d+)?)\]", section),
            _NUMBER_PART.findall(section),
        )
        digits = [at for at, part in enumerate(parts) if part in "0#"]
        first, end = (digits[0], digits[-1] + 1) if digits else (0, 0)
        # A comma after the digits shows thousands, and so hides some.
        is_plain = {"E", "e", "?", "@"} & set(parts) or parts[end : end + 1] == [","]
        sections.append((test, parts[:first], [] if is_plain else parts[first:end], parts[end:]))
    return sections


@functools.cache
def _literal(part: str) -> str:
    if currency := re.match(r"\[\$([^-\]]*)", part):
        return currency[1]
    if len(part) > 1 and part[0] in "[_*":
        return ""
    return part.removeprefix("\\").strip('"')


def _number(value: float, number_format: str) -> Any:
    if abs(value) < 1e21 and value == int(value):
        # A long one has 15 digits, and no noise after them.
        value = int(value) if abs(value) < 1e15 else int(Decimal(str(value)))
    if number_format == "General":
        return value
    sections = _sections(number_format)
    met = (rest for test, *rest in sections if not test or _TESTS[test[1]](value, float(test[2])))
    before, mask, after = next(met, ([], [], []))
    if not mask or not abs(value) < 1e15:
        return value
    size = abs(value) * (100 if "%" in after else 1)
    if decimals := _decimals("".join(mask)):
        digits, (comma, padded, least) = f"{size:.15g}", decimals
        if "e" in digits:
            return value
        places = max(least, len(digits.partition(".")[2]))
        left, point, right = f"{size:{comma}.{places}f}".partition(".")
        middle = left.zfill(padded) + point + right
    elif size == int(size):
        middle = _masked(str(int(size)), mask)
    else:
        return value
    text = "".join(["-" * (value < 0), *map(_literal, before), middle, *map(_literal, after)])
    return value if text.strip() == str(value) else text.strip()


@functools.cache
def _decimals(mask: str) -> tuple[str, int, int] | None:
    """Return the separator of a mask such as #,##0.00, and its least digits on either side."""
    found = re.fullmatch(r"([0#,]*)(?:\.([0#,]*))?", mask)
    return found and ("," * ("," in found[1]), found[1].count("0"), (found[2] or "").count("0"))


def _masked(digits: str, mask: list[str]) -> str:
    """Fill a mask such as 000-00-0000 from the right."""
    left, shown = list(digits), []
    for part in reversed(mask):
        if part in "0#":
            shown.append(left.pop() if left else part.strip("#"))
        else:
            shown.append(_literal(part))
    return "".join([*left, *reversed(shown)])


@functools.cache
def _date_parts(number_format: str) -> tuple[list[str], str]:
    """Also return a letter for each unit in turn, with n for minutes."""
    parts = _DATE_PART.findall(number_format.split(";")[0])
    codes = "".join(part[0].lower() for part in parts if part[0] in "yYmMdDhHsS")
    return parts, re.sub("(?<=h)m|m(?=s)", "n", codes)


def _date(value: datetime.datetime, number_format: str) -> str:
    parts, units = _date_parts(number_format)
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
