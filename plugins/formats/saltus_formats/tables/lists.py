"""Lists, such as of edges: tables that may lack a header, have comments, and use spaces."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from saltus import InputError
from saltus_formats.files import FilePath, extension, with_line_feeds
from saltus_formats.tables.table import Table

Row = tuple[int, list[str]]
# A spreadsheet's error, such as #N/A, starts no comment.
_COMMENT = re.compile(r"(?m)^[ \t]*(?:%|#(?!N/A|[A-Z/0]{3,}[!?])).*")
# After a name that may hold spaces, as in "Flat # 4", the mark is part of the name.
_TRAILING = re.compile(r'(?m)^([^,;|\t"#\n]*?|.*[,;|\t] *[-+.\d]+)[ \t]+#(?:[ \t].*)?$')
_DICTIONARY = re.compile(r"""(?m)(?<=[ \t,;|])\{(?:['"].*)?\}(?= *$)""")  # as networkx writes


class ListFile:
    """A file that may hold a list. `text` is its content, or None if it is a table of another form.

    Look at `text`, or change it, before asking for the `table`.
    """

    def __init__(self, path: FilePath) -> None:
        from saltus_formats.tables import detection

        self.path, self.has_header = Path(path), True
        self._source: detection.Source | None = detection.opened(self.path)
        self.text: str | None = None
        if isinstance(self._source, bytes) and not detection.is_json(self._source, self.path):
            self.text, self._source = with_line_feeds(self._source.decode()), None

    def table(
        self, find_header: Callable[[Sequence[Row], Callable[[int], str]], int | None]
    ) -> Table:
        """Read it, once. If `has_header` is then false, the columns are named "1", "2" and so on.

        `find_header(rows, place)` gets the first rows, each as its line and its cells, and returns
        the header's position among them, or None. `place(line)` names a line in a message.
        """
        from saltus_formats.tables import detection, reading

        def judged(rows: Sequence[Row], place: Callable[[int], str]) -> int | None:
            at = find_header([(line, _trimmed(row)) for line, row in rows], place)
            self.has_header = at is not None
            return at

        with reading.checking(self.path) as checked:
            if self._source is not None:
                return checked(detection.read(self._source, self.path, judged))
            return checked(self._split(judged))

    def _split(self, find_header: Callable[..., int | None]) -> Table:
        from saltus_formats.tables import delimited, detection, dialect

        text, self.text = self.text or "", None
        if " #" in text or "\t#" in text:
            text = _TRAILING.sub(r"\1", text)
        if _DICTIONARY.search(text, 0, 2**16):
            text = _DICTIONARY.sub(lambda each: '"' + each[0].replace('"', '""') + '"', text)
        # Comments are mostly at the top, and the rest need not be searched.
        end = text.find("\n", max(text.rfind("#"), text.rfind("%"), 0)) + 1 or len(text)
        comments = {each.start(): each[0] for each in _COMMENT.finditer(text, 0, end)}
        top, rest = text[:end], text[end:].encode()
        del text
        preferred = detection.SEPARATORS.get(extension(self.path), ",")
        layout = dialect.sniff(_COMMENT.sub("", top).encode() + rest[: 2**20], preferred, True)
        if not layout.sample:
            return Table([], [], str(self.path))
        self._refuse_mixed(layout.separator, preferred, top, rest)
        at, names = find_header(layout.sample, self._place), None
        first, cells = layout.sample[at or 0]
        line, counted, kept = 1, 0, set()
        for start, comment in comments.items():
            line, counted = line + top.count("\n", counted, start), start
            own = layout.cells(comment.lstrip("#% \t"))
            if len(own) != len(_trimmed(cells)):
                continue
            if at is None and line == first - 1 and _names_columns(own, layout.sample, find_header):
                names = own
            elif (at is None or line > first) and _may_be_row(
                comment, layout.sample[at or 0 :], at
            ):
                if at is None or layout.separator == " ":
                    raise InputError(
                        f"{self._place(line)}: this could be a comment, or a row whose first name "
                        f"starts with '{comment.strip()[0]}'. Put double quotes around such a "
                        "name, or a space after the mark of a comment."
                    )
                kept.add(start)
        content = _COMMENT.sub(lambda each: each[0] * (each.start() in kept), top).encode() + rest
        del top, rest
        content = dialect.single_spaces(content) if layout.separator == " " else content
        table = delimited.read(content, layout, self.path, at)
        table._has_semicolons = layout.separator == ";"
        self.has_header = at is not None or names is not None
        table.columns[: len(names or ())] = names or ()
        return table

    def _place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def _refuse_mixed(self, separator: str, preferred: str, top: str, rest: bytes) -> None:
        lines = (_COMMENT.sub("", top) + rest[:4000].decode(errors="ignore")).strip().split("\n")
        is_mixed = all(re.fullmatch(r"[^\s\d]+ \S+\t\d+", each) for each in lines[:50])
        if separator == " " and preferred != "\t" and is_mixed:
            raise InputError(
                f"{self.path}: spaces and tabs are mixed, so a line could have two cells or three. "
                "Use tabs alone, or put double quotes around names that hold spaces."
            )


def _trimmed(row: Sequence[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    return cells[: max((at for at, cell in enumerate(cells, 1) if cell), default=0)]


def _names_columns(
    cells: list[str], rows: list[Row], find_header: Callable[..., int | None]
) -> bool:
    """SNAP names the columns in the last comment. Prose such as "edges from to" is no header."""
    with suppress(InputError):
        return all(
            find_header([(line, row[:width]) for line, row in [(0, cells), *rows]], str) == 0
            for width in (2, len(cells))
        )
    return False


def _may_be_row(comment: str, rows: list[Row], header: int | None) -> bool:
    """#python may be a name, unless all the others are numbers."""
    below = rows[header is not None :]
    is_numbered = bool(below) and all(row[0].strip().isdigit() for _, row in below)
    return not is_numbered and bool(re.match(r"\s*[#%][^\s#%]", comment))
