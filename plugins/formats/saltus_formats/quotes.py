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
    sound = re.compile(rb'(?:[^"]++|(?<=[^%b])"|%b%b)*+' % (ends, _QUOTED, end))
    padded = re.compile(rb"(%b) ++%b" % (_QUOTED, end))
    # Programs that never quote write cells such as `"Bob" Smith`.
    literal = re.compile(rb'(?:"[^"%b]*+"[^"%b]*+)++%b' % (ends, ends, end))
    pieces, at = [], 0
    while (found := sound.match(body, at)) and (stop := found.end()) < len(body):
        if cell := padded.match(body, stop):
            pieces += [body[at:stop], cell[1]]
        elif cell := literal.match(body, stop):
            pieces += [body[at:stop], b'"%b"' % cell[0].replace(b'"', b'""')]
        else:
            raise InputError(
                f"{path}, line {first_line + line_ends(body[:stop])}: a quote is not closed. "
                'Close it, and write a quote inside a cell as "".'
            )
        at = cell.end()
    return b"".join([*pieces, body[at:]]) if pieces else body


def line_ends(content: bytes) -> int:
    returns = content.count(b"\r")
    return content.count(b"\n") + (returns and returns - content.count(b"\r\n"))
