"""Splits a BibTeX file into its blocks, by the grammar that BibTeX itself reads."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from saltus import InputError
from saltus_formats.references.entry import Passed
from saltus_formats.tables.limits import LONG_CELL, MAX_CELL

# People comment out a field, or a whole entry, as they would in LaTeX.
_OPENING = re.compile(r"(?m)^[ \t]*%.*|@\s*+([^\W\d][\w-]*+)\s*+([{(])")
_GAP = r"(?:\s|%.*)*+"
_KEY = re.compile(r"\s*+([^,={}]*?(?:\{[^,{}]*\}[^,={}]*?)*)\s*+(?=[,}]|\)\s*(?:@|$))")
_NAME = re.compile(rf"(?:{_GAP},)*+{_GAP}(?:([^\s,={{}}\"@()][^\n,={{}}\"]*?)\s*+=\s*+)?")
_AFTER = re.compile(rf"{_GAP}(#\s*+|(?=[,}})]))")
_BARE = re.compile(r"[^\s,#{}()\"=]*")
# BibTeX counts a brace even after a backslash. Some exporters take that for an escape.
_MARKS = re.compile(r'[{}]|(?<!\\)"'), re.compile(r'(?<!\\)[{}"]')


class Block(NamedTuple):
    kind: str
    line: int
    key: str
    fields: list[tuple[str, str]]  # each value is in braces, or is one bare word
    text: str


class _DamageError(Exception):
    """Its argument is where."""


def blocks(text: str, path: Path, passed: Passed) -> Iterator[Block]:
    """Yield entries, preambles and comments, with the macros of `@string` filled in."""
    macros: dict[str, str] = {}
    at, line = 0, 1
    while True:
        found = _OPENING.search(text, at)
        between = text[at : found.start() if found else None].split("\n")
        passed += [each for each in enumerate(between, line) if each[1].strip()]
        if not found:
            return
        line, at = line + len(between) - 1, found.end()
        if not found[1]:
            continue
        place = f"{path}, line {line}"
        key, fields, at = _body(text, found, macros, place)
        block = Block(found[1], line, key, fields, text[found.start() : at])
        if block.kind.lower() == "string":
            macros |= {name.lower(): value for name, value in fields}
        else:
            yield block
        if block.kind.lower() == "comment" and (inner := re.search(r"@\w+\s*\{.*", block.text[1:])):
            passed.append((line, inner[0]))
        line += block.text.count("\n")


def inner(raw: str) -> str:
    return raw[1:-1] if raw[:1] + raw[-1:] in ("{}", '""') else raw


def _body(
    text: str, opening: re.Match[str], macros: dict[str, str], place: str
) -> tuple[str, list[tuple[str, str]], int]:
    kind, closing, where = opening[1].lower(), "}" if opening[2] == "{" else ")", 0
    for marks in _MARKS:
        try:
            if kind in ("comment", "preamble"):
                is_braced = closing == "}"
                end = (
                    _closed(text, opening.end() - 1, marks)
                    if is_braced
                    else text.find(")", opening.end()) + 1
                )
                return "", [], end or len(text)
            key = None if kind == "string" else _KEY.match(text, opening.end())
            start = key.end() if key else opening.end()
            return key[1] if key else "", *_fields(text, start, closing, marks, macros, place)
        except _DamageError as error:
            where = where or error.args[0]
    there = " ".join(text[where : where + 30].split())
    raise InputError(
        f"{place}: this BibTeX entry is damaged, at '{there}'. "
        "Check that its braces and quotes close, and that a comma follows its key and each field."
    )


def _closed(text: str, start: int, marks: re.Pattern[str]) -> int:
    """Return the end of the value that a brace or a quote opens at `start`."""
    depth = int(is_braced := text[start] == "{")
    for mark in marks.finditer(text, start + 1):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0 and (is_braced or mark[0] == '"'):
            return mark.end()
        if depth < 0:
            break
    raise _DamageError(start)


def _fields(
    text: str, at: int, closing: str, marks: re.Pattern[str], macros: dict[str, str], place: str
) -> tuple[list[tuple[str, str]], int]:
    fields = []
    while (name := _NAME.match(text, at)) and name[1]:
        at, pieces, size = name.end(), list[str](), 0
        while True:
            bare = None if text[at : at + 1] in ("{", '"') else _BARE.match(text, at)
            end = bare.end() if bare else _closed(text, at, marks)
            pieces.append(macros.get(bare[0].lower(), bare[0]) if bare else text[at:end])
            if (size := size + len(pieces[-1])) > MAX_CELL:
                raise InputError(f"{place}: {LONG_CELL}.")
            if not (after := _AFTER.match(text, end)):
                raise _DamageError(at)
            at = after.end()
            if not after[1]:
                break
        is_word = len(pieces) == 1 and re.fullmatch(r"[\w.:-]+", pieces[0])
        value = "".join(map(inner, pieces))
        fields.append(
            (name[1], value if is_word else f"{{{value}{' ' * value.endswith(chr(92))}}}")
        )
    end = name.end() if name else at
    if text[end : end + 1] != closing:
        raise _DamageError(end)
    return fields, end + 1
