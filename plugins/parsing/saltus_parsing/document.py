"""The instance of the parsing domain: some sentences, and a tree over each in the world."""

import functools
import logging
import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus import InputError
from saltus_formats import Table, table_format, write_table, write_text
from saltus_parsing.answers import constituents
from saltus_parsing.arrays import Array, offsets
from saltus_parsing.constituent import Constituent
from saltus_parsing.grammar.evidence import Evidence
from saltus_parsing.grammar.nodes import decode
from saltus_parsing.search.batches import FELL_BACK, FLAT, Sentences, batches_of, libraries, parse
from saltus_parsing.search.strategies import DIAL, MAX_WORDS, Parser
from saltus_parsing.storage import accurate_parser, has_encoder, load_policy, small_parser
from saltus_parsing.treebank.corpus import Corpus, as_corpus
from saltus_parsing.treebank.sentences import sentences
from saltus_parsing.treebank.tokens import Tokenizer, escaped, places
from saltus_parsing.treebank.tree import Tree, joined

Settings = Mapping[str, Any]
EXCERPT_WORDS, EXCERPT_LENGTH = 150, 12  # for discovery: in all, and in a sentence
LONG_LINE = 40  # words. A shorter line is taken for one sentence, as a quotation of several is.
WARNINGS = 10
SHARD_BATCHES = 8
_log = logging.getLogger("saltus")


def _short(corpus: Corpus, longest: int | None) -> Corpus:
    if longest is None:
        return corpus
    trees = [tree for tree in corpus.labelled() if len(tree.words) <= longest]
    if not trees:
        raise InputError(
            f"{corpus.source}: no tree has {longest} words or fewer. Raise --max-words."
        )
    return corpus._replace(trees=trees)


def excerpt(data: Any, settings: Settings) -> Corpus:
    """Return a few short trees from all over the data."""
    corpus = _short(as_corpus(data), settings["max_words"])
    trees = corpus.labelled()
    trees = [t for t in trees if 2 < len(t.words) <= EXCERPT_LENGTH] or [
        min(trees, key=lambda t: len(t.words))
    ]
    step = math.ceil(sum(len(tree.words) for tree in trees) / EXCERPT_WORDS)
    return corpus._replace(trees=trees[::step])


def _uses_encoder(settings: Settings) -> bool:
    return bool(settings["dial"] == "accurate" and has_encoder(settings))


def parser_of(settings: Settings) -> Parser:
    model, dial = settings["model"], settings["dial"]
    policy = load_policy(settings, model)
    if dial not in ("default", *DIAL):
        raise InputError(f"Unknown dial '{dial}'. Choose fast, default or accurate.")
    if dial != "default":
        if not policy.dial.size:
            raise InputError(f"{model}: it has no dial. Train it again, or use --beam.")
        policy = policy._replace(beam=policy.dial[list(DIAL).index(dial)])
    if _uses_encoder(settings):
        return accurate_parser(settings, model, policy, settings["encoder"])
    if settings["encoder"] is not None:
        fix = "Add --dial accurate." if has_encoder(settings) else "Give it in training."
        raise InputError(f"{model}: --encoder would not be used. {fix}")
    return small_parser(settings, model, policy)


class Shard(NamedTuple):
    """Sentences that are cut into words already. It can stand in for a corpus."""

    lines: Sentences


class Document:
    """`of_lines` has the sentences of each line, and `sentences` them all."""

    def __init__(self, world: saltus.World, data: Any, settings: Settings) -> None:
        self.parser = parser_of(settings)
        # The dial sets learned-beam's thresholds. An encoder's network serves every search.
        self.needs_beam = settings["dial"] != "default" and not _uses_encoder(settings)
        self.is_shard = isinstance(data, Shard)
        self.corpus = (
            Corpus("", [], []) if self.is_shard else _short(as_corpus(data), settings["max_words"])
        )
        self.time_limit = settings["time_limit"]
        self.beam, self.workers = settings["beam"], settings["workers"]
        if self.beam is not None and math.isnan(self.beam):
            raise InputError("--beam must be a number, such as 6.")
        self.texts: list[tuple[str, int]] = []  # each line's, and where in it the line starts
        self.unit = (
            "tree" if self.corpus.trees else "sentence" if settings["split_sentences"] else "line"
        )
        if self.is_shard or self.corpus.trees:
            given = data.lines if self.is_shard else [tree.words for tree in self.corpus.trees]
            self.of_lines = [[words] if words else [] for words in given]
        else:
            self.of_lines = self._words(settings["pretokenized"], settings["split_sentences"])
        # The world needs a variable, even if no line has a word.
        self.sentences = [words for own in self.of_lines for words in own] or [["."]]
        self.first = offsets([2 * len(words) - 1 for words in self.sentences])
        self.spans = saltus.Variables(world, "span", int(self.first[-1]))
        libraries()  # finding them is start-up, not search

    def _words(self, pretokenized: bool, is_running: bool) -> list[list[Sequence[str]]]:
        lexicon = self.parser.grammar.lexicon
        counts = dict(zip(lexicon.words, lexicon.counts.tolist(), strict=True))
        texts = self.corpus.texts if is_running else self.corpus.lines
        spans = [
            (t, *span)
            for t in texts
            for span in (sentences(t, counts) if is_running else [(0, len(t))])
        ]
        self.texts = [(text, start) for text, start, _ in spans]
        split = (lambda line: escaped(line).split()) if pretokenized else Tokenizer(counts)

        def sentences_in(line: str) -> list[Sequence[str]]:
            if len(words := split(line)) > LONG_LINE and not is_running:
                return [split(line[start:end]) for start, end in sentences(line, counts)]
            return [words] if words else []

        return [sentences_in(text[start:end]) for text, start, end in spans]

    @functools.cached_property
    def evidence(self) -> Evidence:
        with libraries().limit(limits=1):
            return self.parser.read(self.sentences)

    def search(self, name: str) -> dict[str, int]:
        if self.needs_beam and name != "learned-beam":
            raise InputError(
                f"--dial does not turn the search '{name}'. Add --search learned-beam."
            )
        limit, began = self.time_limit, time.perf_counter()
        parsed = parse(self.parser, self.sentences, name, self.beam, self.workers, time_limit=limit)
        self.spans.assign(parsed.nodes)
        count = sum(map(len, self.of_lines))
        if not self.is_shard:
            self.warn_of_long()
            if (
                limit is not None
                and time.perf_counter() - began > limit
                and (parsed.outcome == FLAT).any()
            ):
                _log.warning("Time ran out, so the sentences that were left have flat trees.")
        return {
            "sentences": count,
            "pops": int(parsed.pops[:count].sum()),
            "fallbacks": int((parsed.outcome[:count] == FELL_BACK).sum()),
            "flat": int((parsed.outcome == FLAT).sum()),
        }

    def shards(self) -> list[Shard]:
        """Cut between batches, so that each sentence is parsed just as it would be here."""
        if not any(self.of_lines):
            return [Shard([])]
        batches = list(batches_of(self.sentences))
        return [
            Shard([words for batch in batches[at : at + SHARD_BATCHES] for words in batch])
            for at in range(0, len(batches), SHARD_BATCHES)
        ]

    def join_shards(self, found: Sequence[Mapping[str, Array]]) -> None:
        self.spans.assign(np.concatenate([each["span"] for each in found]))
        self.warn_of_long()

    def warn_of_long(self) -> None:
        long = [
            (at, len(words))
            for at, own in enumerate(self.of_lines, 1)
            for words in own
            if len(words) > MAX_WORDS
        ]
        for number, words in long[:WARNINGS]:
            _log.warning(
                f"{self.corpus.source}, {self.unit} {number}: it has "
                f"{words:,} words, and the limit is {MAX_WORDS}, so it gets a flat tree. Split it."
            )
        if len(long) > WARNINGS:
            _log.warning(f"{len(long) - WARNINGS:,} more sentences get flat trees.")

    def _trees_of_lines(self) -> list[list[Tree]]:
        values = iter(np.split(self.spans.values(), self.first[1:-1]))
        symbols = self.parser.grammar.symbols
        return [
            [decode(next(values).tolist(), list(words), symbols) for words in own]
            for own in self.of_lines
        ]

    def trees(self) -> list[Tree]:
        """Return a tree for each line."""
        return [joined(own) for own in self._trees_of_lines()]

    def answer(self) -> list[Constituent]:
        found = [
            places(text, [word for words in own for word in words], at)
            for (text, at), own in zip(self.texts, self.of_lines, strict=False)
        ]
        return constituents(
            self.parser, self._trees_of_lines(), found or [None] * len(self.of_lines)
        )

    def write(self, path: Path) -> None:
        if table_format(path) in (None, "text"):
            write_text(path, (f"{tree}\n" for tree in self.trees()))
        else:
            rows = [[at, " ".join(e.words), str(e)] for at, e in enumerate(self.trees(), 1)]
            write_table(path, Table([self.unit, "words", "parse"], rows))
