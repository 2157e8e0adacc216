"""A spaCy span's place in its sentence's tree, with the attributes that benepar gives it.

Trees are kept by their characters, so they still hold after tokens are merged or split.
"""

import bisect
import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from spacy.tokens import Span, Token

import saltus
from saltus_parsing.treebank.tokens import escaped
from saltus_parsing.treebank.tree import Tree

KEY = "saltus_parser"
UNKNOWN = "X"  # the Penn Treebank's label for words that make no known phrase


class Parse(NamedTuple):
    """One sentence, as a document's `user_data` holds it. Offsets count characters."""

    start: int
    text: str
    ends: list[int]  # of the words
    tags: list[str]
    phrases: list[tuple[str, int, int]]  # label, start and end; children before parents


def parse_of(tokens: list[Token], tree: Tree) -> Parse:
    ends = [each.idx + len(each) for each in tokens]
    phrases = [(label, tokens[start].idx, ends[end - 1]) for label, start, end in tree.spans]
    text = tokens[0].doc[tokens[0].i : tokens[-1].i + 1].text
    return Parse(tokens[0].idx, text, ends, tree.tags, phrases)


def _bounds(span: Span) -> tuple[int, int]:
    """Leave out the white space at either end."""
    kept = [each.i for each in span if not each.is_space] or [span.start]
    return kept[0], kept[-1] + 1


def _parsed(span: Span) -> tuple[Parse, tuple[int, int], list[tuple[str, int, int]]]:
    """Return a span's sentence, and by token its bounds and its phrases, each before its children.

    A phrase whose end is now inside a token is left out.
    """
    if KEY not in span.doc.user_data:
        raise saltus.InputError("This text was not parsed. Add 'saltus_parser' to the pipeline.")
    doc, parses, own = span.doc, span.doc.user_data[KEY], span.doc[slice(*_bounds(span))]
    if not own.text.strip():
        return Parse(0, "", [], [], []), _bounds(span), []
    at = bisect.bisect_right(parses, own.start_char, key=lambda each: each[0]) - 1
    parse = Parse(*parses[at])
    sentence = doc.char_span(parse.start, parse.ends[-1])
    if sentence is None or sentence.text != parse.text or own.end > sentence.end:
        raise saltus.InputError(
            f"'{span.text[:40]}' is not within one sentence that was parsed. Ask each of "
            "doc.sents, and parse again after changing where sentences end."
        )
    found = ((label, doc.char_span(start, end)) for label, start, end in parse.phrases[::-1])
    phrases = [(label, each.start, each.end) for label, each in found if each is not None]
    return parse, _bounds(sentence), sorted(phrases, key=lambda each: (each[1], -each[2]))


def _labels(span: Span) -> tuple[str, ...]:
    bounds = _bounds(span)
    return tuple(label for label, *own in _parsed(span)[2] if tuple(own) == bounds)


def _constituents(span: Span) -> Iterator[Span]:
    start, end = _bounds(span)
    found = {(a, b) for _, a, b in _parsed(span)[2] if start <= a and b <= end}
    found |= {(start, end), *((each.i, each.i + 1) for each in span if not each.is_space)}
    return (span.doc[a:b] for a, b in sorted(found, key=lambda each: (each[0], -each[1])))


def _children(span: Span) -> Iterator[Span]:
    covered = span.start
    for each in itertools.islice(_constituents(span), 1, None):
        if each.start >= covered:
            covered = each.end
            yield each


def _parent(span: Span) -> Span | None:
    (start, end), (_, whole, phrases) = _bounds(span), _parsed(span)
    every = [whole, *((a, b) for _, a, b in phrases)]
    around = [(a, b) for a, b in every if a <= start and end <= b and b - a > end - start]
    return span.doc[slice(*around[-1])] if around else None


def _parse_string(span: Span) -> str:
    (parse, _, phrases), (start, end) = _parsed(span), _bounds(span)
    tokens = [each for each in span if not each.is_space]
    place = {each.i: at for at, each in enumerate(tokens)}
    inside = [(label, a, b) for label, a, b in phrases[::-1] if start <= a and b <= end]
    spans = [(label, place[a], place[b - 1] + 1) for label, a, b in inside]
    if len(tokens) > 1 and not any(each[1:] == (0, len(tokens)) for each in spans):
        spans.append((UNKNOWN, 0, len(tokens)))
    # A merged token has the tag of its last word.
    tags = [parse.tags[bisect.bisect_left(parse.ends, each.idx + len(each))] for each in tokens]
    tree = Tree(["_".join(escaped(each.text).split()) for each in tokens], tags, spans)
    return str(tree).partition(" ")[2][:-1]  # without the root


def _of_token(get: Any, token: Token) -> Any:
    return get(token.doc[token.i : token.i + 1])


def add_attributes() -> None:
    getters: dict[str, Any] = {"labels": _labels, "parent": _parent, "parse_string": _parse_string}
    for attribute, get in getters.items():
        Token.set_extension(attribute, getter=functools.partial(_of_token, get), force=True)
    getters |= {"constituents": _constituents, "children": _children}
    for attribute, get in getters.items():
        Span.set_extension(attribute, getter=get, force=True)
