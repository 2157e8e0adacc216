"""The spaCy component `saltus_parser`. spaCy finds it through an entry point.

Spans get the attributes that benepar gives them.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

import saltus
from saltus_parsing.document import parser_of
from saltus_parsing.grammar.nodes import decode
from saltus_parsing.search.batches import parse
from saltus_parsing.treebank.tokens import escaped
from saltus_parsing.treebank.tree import Tree

# A document keeps, by each sentence's first token, its tags and its phrases: label, start and end.
KEY = "saltus_parser"


class Component:
    def __init__(self, model: str | None, dial: str) -> None:
        loaded = saltus.Model.load(model) if model else saltus.shipped_model("parsing")
        self._parser = parser_of({**loaded.settings, "model": loaded.name, "dial": dial})

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        docs = iter(docs)
        while batch := list(itertools.islice(docs, batch_size)):
            for doc in batch:
                if not doc.has_annotation("SENT_START"):
                    raise saltus.InputError(
                        "Add a 'sentencizer' or a 'parser' before 'saltus_parser'."
                    )
                doc.user_data[KEY] = {}
            self._parse(
                [sentence for doc in batch for sentence in doc.sents if sentence.text.strip()]
            )
            yield from batch

    def _parse(self, sentences: list[Span]) -> None:
        tokens = [[each for each in sentence if not each.is_space] for sentence in sentences]
        words = [[escaped(each.text) for each in own] for own in tokens]
        nodes = iter(parse(self._parser, words, "learned-beam").nodes.tolist() if words else ())
        for sentence, own, written in zip(sentences, tokens, words, strict=True):
            values = list(itertools.islice(nodes, 2 * len(own) - 1))
            tree = decode(values, written, self._parser.grammar.symbols)
            spans = [(label, own[start].i, own[end - 1].i + 1) for label, start, end in tree.spans]
            sentence.doc.user_data[KEY][str(sentence.start)] = tree.tags, spans


def _parsed(span: Span) -> tuple[Any, list[tuple[str, int, int]]]:
    """Return a sentence's tags, and its phrases, each before its children."""
    if KEY not in span.doc.user_data:
        raise saltus.InputError("This text was not parsed. Add 'saltus_parser' to the pipeline.")
    tags, spans = span.doc.user_data[KEY].get(str(span[0].sent.start), ((), ()))
    return tags, sorted(map(tuple, spans[::-1]), key=lambda each: (each[1], -each[2]))


def _bounds(span: Span) -> tuple[int, int]:
    """Leave out the white space at either end."""
    kept = [each.i for each in span if not each.is_space] or [span.start]
    return kept[0], kept[-1] + 1


def _labels(span: Span) -> tuple[str, ...]:
    bounds = _bounds(span)
    return tuple(label for label, *own in _parsed(span)[1] if tuple(own) == bounds)


def _constituents(span: Span) -> Iterator[Span]:
    start, end = _bounds(span)
    found = {(a, b) for _, a, b in _parsed(span)[1] if start <= a and b <= end}
    found |= {(start, end), *((each.i, each.i + 1) for each in span if not each.is_space)}
    return (span.doc[a:b] for a, b in sorted(found, key=lambda each: (each[0], -each[1])))


def _children(span: Span) -> Iterator[Span]:
    covered = span.start
    for each in itertools.islice(_constituents(span), 1, None):
        if each.start >= covered:
            covered = each.end
            yield each


def _parent(span: Span) -> Span | None:
    (start, end), whole = _bounds(span), _bounds(span[0].sent)
    every = [whole, *((a, b) for _, a, b in _parsed(span)[1])]
    around = [(a, b) for a, b in every if a <= start and end <= b and b - a > end - start]
    return span.doc[slice(*around[-1])] if around else None


def _parse_string(span: Span) -> str:
    (tags, phrases), (start, end) = _parsed(span), _bounds(span)
    tag_of = dict(zip((each.i for each in span[0].sent if not each.is_space), tags, strict=True))
    inside = [at for at in tag_of if start <= at < end]
    spans = [
        (label, inside.index(a), inside.index(b - 1) + 1)
        for label, a, b in phrases[::-1]
        if start <= a and b <= end
    ]
    tree = Tree([escaped(span.doc[at].text) for at in inside], [tag_of[at] for at in inside], spans)
    return str(tree).partition(" ")[2][:-1]  # without the root


def _of_token(get: Any, token: Token) -> Any:
    return get(token.doc[token.i : token.i + 1])


@Language.factory(KEY, default_config={"model": None, "dial": "default"})
def make(nlp: Language, name: str, model: str | None, dial: str) -> Component:
    getters: dict[str, Any] = {"labels": _labels, "parent": _parent, "parse_string": _parse_string}
    for attribute, get in getters.items():
        Token.set_extension(attribute, getter=functools.partial(_of_token, get), force=True)
    for attribute, get in (
        getters | {"constituents": _constituents, "children": _children}
    ).items():
        Span.set_extension(attribute, getter=get, force=True)
    return Component(model, dial)
