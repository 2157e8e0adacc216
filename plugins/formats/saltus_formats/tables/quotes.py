"""Checks the quotes of delimited text. Arrow's parser would read on past one left open."""

import re
from pathlib import Path

from saltus import InputError

_QUOTED = rb'"(?:[^"]++|"")*+"'


def regular(body: bytes, separator: str, spaced: bool, path: Path, first_line: int) -> bytes:
    """Return the same cells on the same lines, quoted as RFC 4180 has it."""
    ends = re.escape(separator.encode()) + rb"\r\n"
    start, end = rb"(?<![^%b])" % ends, rb"(?![^%b])" % ends
    if spaced:
        body = re.sub(rb"%b *+(%b)?" % (start, _QUOTED), rb"\1", body)
    if b'"' not in body:
        return body
    if separator == "\t" and _is_never_quoted(body):
        return re.sub(rb"%b\"[^%b]*" % (start, ends), lambda cell: _quoted(cell[0]), body)
    sound = re.compile(rb'(?:[^"]++|(?<=[^%b])"|%b%b)*+' % (ends, _QUOTED, end))
    padded = re.compile(rb"(%b) ++%b" % (_QUOTED, end))
    # Programs that never quote write cells such as `"Bob" Smith`.
    literal = re.compile(rb'(?:"[^"%b]*+"[^"%b]*+)++%b' % (ends, ends, end))
    pieces, at = [], 0
    while (found := sound.match(body, at)) and (stop := found.end()) < len(body):
        if cell := padded.match(body, stop):
            pieces += [body[at:stop], cell[1]]
        elif cell := literal.match(body, stop):
            pieces += [body[at:stop], _quoted(cell[0])]
        else:
            raise InputError(
                f"{path}, line {first_line + line_ends(body[:stop])}: a quote is not closed. "
                'Close it, and write a quote inside a cell as "".'
            )
        at = cell.end()
    return b"".join([*pieces, body[at:]]) if pieces else body


def _quoted(cell: bytes) -> bytes:
    return b'"%b"' % cell.replace(b'"', b'""')


def _is_never_quoted(body: bytes) -> bool:
    """Plain TSV has no quoting: each line is a row, though a cell may open with a quote."""
    if not re.search(rb'(?<![^\t\r\n])"(?!(?:[^"\t\r\n]++|"")*+" *(?![^\t\r\n]))', body):
        return False
    header, *rows = (line.count(b"\t") for line in body.splitlines() if line.strip())
    # Web of Science ends each row, but not the header, with a tab.
    return header > 0 and set(rows) in ({header}, {header + 1})


def line_ends(content: bytes) -> int:
    returns = content.count(b"\r")
    return content.count(b"\n") + (returns and returns - content.count(b"\r\n"))
