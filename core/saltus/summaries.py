"""Tables that a notebook shows in place of an object's repr."""

import html
from collections.abc import Iterable, Sequence


def html_table(title: str, rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        shown = (f"{each:,.6g}" if isinstance(each, float) else str(each) for each in cells)
        own = (f'<{tag} style="text-align:left">{html.escape(each)}</{tag}>' for each in shown)
        return f"<tr>{''.join(own)}</tr>"

    body = line(header, "th") * bool(header) + "".join(line(each, "td") for each in rows)
    return f"<p><b>{html.escape(title)}</b></p><table>{body}</table>"
