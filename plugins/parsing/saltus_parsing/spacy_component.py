"""The spaCy component `saltus_parser`. spaCy finds it through an entry point."""

import functools
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

import saltus
from saltus_parsing.document import parser_of
from saltus_parsing.grammar.nodes import decode
from saltus_parsing.search.batches import parse
from saltus_parsing.search.strategies import Parser
from saltus_parsing.spacy_spans import KEY, add_attributes, parse_of
from saltus_parsing.treebank.tokens import escaped

SAVED = "parser.saltus"  # in a pipeline's folder


class Component:
    """A saved pipeline holds its model, so the path in its config need no longer exist."""

    def __init__(self, model: saltus.Model | str | None, dial: str, encoder: str | None) -> None:
        self._given, self._dial, self._encoder = model, dial, encoder
        self.nlp: Language | None = None
        add_attributes()

    @functools.cached_property
    def _model(self) -> saltus.Model:
        if isinstance(self._given, saltus.Model):
            return self._given
        return saltus.Model.load(self._given) if self._given else saltus.shipped_model("parsing")

    @functools.cached_property
    def _parser(self) -> Parser:
        chosen = {"model": self._model.name, "dial": self._dial, "encoder": self._encoder}
        return parser_of({**self._model.settings, **chosen})

    def _has_tagger(self) -> bool:
        """Ask the pipeline, since a tagger that comes later would keep any tags that it finds."""
        nlp = self.nlp
        return nlp is not None and any(
            "token.tag" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            Component,
            (self._given and self._model, self._dial, self._encoder),
            {"nlp": self.nlp},
        )

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self._model.save(Path(path, SAVED))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        if Path(path, SAVED).exists():  # or else its config names the model
            vars(self).pop("_parser", None)
            self._given = self._model = saltus.Model.load(Path(path, SAVED))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, SAVED).read_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, SAVED).write_bytes(content)
            return self.from_disk(folder)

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
                doc.user_data[KEY] = []
            self._parse(
                [sentence for doc in batch for sentence in doc.sents if sentence.text.strip()]
            )
            yield from batch

    def _parse(self, sentences: list[Span]) -> None:
        tokens = [[each for each in sentence if not each.is_space] for sentence in sentences]
        words = [[escaped(each.text) for each in own] for own in tokens]
        nodes = iter(parse(self._parser, words, "learned-beam").nodes.tolist() if words else ())
        sets_tags = not self._has_tagger()
        for own, written in zip(tokens, words, strict=True):
            values = list(itertools.islice(nodes, 2 * len(own) - 1))
            tree = decode(values, written, self._parser.grammar.symbols)
            own[0].doc.user_data[KEY].append(list(parse_of(own, tree)))
            for token, tag in zip(own, tree.tags, strict=True):
                if sets_tags and not token.tag:
                    token.tag_ = tag


@Language.factory(KEY, default_config={"model": None, "dial": "default", "encoder": None})
def make(nlp: Language, name: str, model: str | None, dial: str, encoder: str | None) -> Component:
    component = Component(model, dial, encoder)
    component.nlp = nlp
    return component
