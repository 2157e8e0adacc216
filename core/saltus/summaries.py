"""How results are shown: figures with their margins, and a notebook's tables."""

import html
import math
from collections.abc import Iterable, Sequence


def figure(value: float, digits: int) -> str:
    """Round to so many significant digits, but write a large number out in full."""
    text = f"{value:,.{digits}g}"
    return f"{value:,.0f}" if "e+" in text else text


def with_margin(value: float, margin: float | None, sign: str = "") -> str:
    """Give both to the decimal place of the margin's second digit, or as whole numbers."""
    if margin is None or margin <= 1e-9 * abs(value):  # rounding error is no margin
        return sign * (value >= 0) + figure(value, 7) + ("" if margin is None else " +/- 0")
    places = max(1 - math.floor(math.log10(margin)), 0)
    return f"{value:{sign}z,.{places}f} +/- {margin:,.{places}f}"


def html_table(title: str, rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        shown = (figure(each, 6) if isinstance(each, float) else str(each) for each in cells)
        own = (f'<{tag} style="text-align:left">{html.escape(each)}</{tag}>' for each in shown)
        return f"<tr>{''.join(own)}</tr>"

    body = line(header, "th") * bool(header) + "".join(line(each, "td") for each in rows)
    return f"<p><b>{html.escape(title)}</b></p><table>{body}</table>"
