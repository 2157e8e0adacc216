"""Text with inline tags: `<author> A. Smith </author> <title> Trees. </title>`."""

import re

from saltus import InputError
from saltus_formats.strings import tokenize

OUTSIDE = "other"  # the label of tokens in no tag
_TAG = re.compile(r"<(/?)([^\W\d][\w-]{0,40})>")
# Titles copied from the web carry these, and they name no field.
_MARKUP = re.compile("b|bold|br|em|i|inf|italic|sc|scp|strong|sub|sup|tt|u|underline", re.I)


def _field_tags(line: str) -> list[re.Match[str]]:
    return [tag for tag in _TAG.finditer(line) if not _MARKUP.fullmatch(tag[2])]


def is_tagged(lines: list[str]) -> bool:
    """Tell whether half the lines open with a field's tag, or close one. Fewer are strays."""
    tagged = sum(
        any(tag[1] or not line[: tag.start()].strip() for tag in _field_tags(line))
        for line in lines
        if "<" in line
    )
    return 2 * tagged >= len(lines)


def parse_tagged(line: str, place: str, pretokenized: bool) -> tuple[list[str], list[str] | None]:
    """Return the tokens and their labels, which are None if the line has no tag."""
    tags, tokens, labels = _field_tags(line), list[str](), list[str]()
    field, at = None, 0
    for tag in [*tags, None]:
        words = tokenize(line[at : tag.start() if tag else None], pretokenized)
        tokens += words
        labels += [field or OUTSIDE] * len(words)
        closes = tag is not None and bool(tag[1])
        if field and not (tag and closes and tag[2] == field):
            where = f"before {tag[0]}" if tag else "on this line"
            raise InputError(f"{place}: <{field}> is not closed {where}. Add </{field}>.")
        if tag and closes and not field:
            raise InputError(f"{place}: {tag[0]} closes nothing. Add <{tag[2]}>, or remove it.")
        if tag:
            field, at = None if closes else tag[2], tag.end()
    return tokens, labels if tags else None
