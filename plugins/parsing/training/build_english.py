"""Rebuilds the English parser that ships with saltus, in about an hour and a half on one core.

    python plugins/parsing/training/build_english.py SHARED CORPORA WORK [OUTPUT]

CORPORA is NLTK's folder of that name, with wordnet, masc_tagged, gutenberg and state_union
unpacked. Each stage is kept in the folder WORK, and is not run again. It needs the extra `encoder`.

The network over the encoder learns from the treebanks, and labels plain text. The small network
then learns from both (knowledge distillation). Last, the large one revises with little of CRAFT,
whose one genre and own conventions would otherwise weigh on all other text.
"""

import functools
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import teaching
import texts
import treebanks
from clauses import short_sentences

import saltus
import saltus_parsing
from saltus_formats import write_text
from saltus_parsing.arrays import Array
from saltus_parsing.encoder.loading import open_encoder
from saltus_parsing.encoder.networks import OVER_ENCODER, Encoded, over_encoder, with_pieces
from saltus_parsing.grammar.grammar import Grammar, learn_grammar, lessons_of
from saltus_parsing.grammar.nodes import decode, encode
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tagger import Tagger
from saltus_parsing.grammar.tagger_training import Lessons, Plan, train_tagger
from saltus_parsing.search.batches import libraries, parse
from saltus_parsing.search.starts import first_policy
from saltus_parsing.search.strategies import Parser
from saltus_parsing.storage import load_grammar, stored, stored_grammar
from saltus_parsing.treebank.corpus import read_corpus
from saltus_parsing.treebank.tokens import Tokenizer
from saltus_parsing.treebank.tree import Tree

TARGET = Path(saltus_parsing.__file__).with_name("english.saltus")
EVERYDAY = Path(__file__).parents[3] / "benchmarks" / "everyday.tsv"
ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
# How often a tree is seen in an epoch. CRAFT is four times the others, and all of one genre.
TIMES = {"craft": 1, "masc": 2, "gum": 3, "short": 1, "wordnet": 1, "plain": 1}
TEACHER = OVER_ENCODER._replace(epochs=7, most_steps=10**6)
REVISION = TEACHER._replace(epochs=3, rate=0.0008, dropout=0.3)
REVISED_CRAFT_STEP = 5
STUDENT = Plan(128, 128, 128, cues=14_000, epochs=10, most_steps=10**6, dropout=0.1)
# The small network then goes on, with its table of pieces free to change too.
LATER = STUDENT._replace(epochs=4, rate=0.0015, dropout=0.15)
LATER_TIMES = TIMES | {"craft": 2, "masc": 3, "gum": 6}
CAPTIONS = 0.01  # times their chance in the treebanks. Any less, and F1 on CRAFT's dev trees falls.
LONGEST = 50  # words of a sentence that the teacher labels
CRAFT_DEV_STEP = 4  # or its dev trees would outweigh the others
LEVELS = 24  # to a standard deviation, when weights are rounded so that they pack well


@attrs.frozen(slots=False)
class Build:
    banks: Path
    corpora: Path
    work: Path

    def _kept(self, name: str, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        if not (path := self.work / f"{name}.saltus").exists():
            saltus.Model("parsing", {}, (), settings=make()).save(path)
        return dict(saltus.Model.load(path).settings)

    def _network(self, name: str, make: Callable[[], Tagger]) -> Tagger:
        kept = self._kept(name, lambda: stored(name, make()))
        return Tagger(*(kept[f"{name}.{field}"] for field in Tagger._fields))

    def _trees(self, name: str, make: Callable[[], list[Tree]]) -> list[Tree]:
        if not (path := self.work / f"{name}.mrg").exists():
            write_text(path, [f"{tree}\n" for tree in make()])
        return read_corpus(path).trees

    @functools.cached_property
    def gold(self) -> dict[str, list[Tree]]:
        found = {name: treebanks.trees(self.banks / name, "train") for name in ("craft", "masc")}
        found["gum"] = treebanks.open_gum(self.banks / "gum", "train")
        return found | {"short": short_sentences(found["masc"] + found["gum"], random.Random(0))}

    def _lessons(
        self, sources: dict[str, list[Tree]], symbols: Symbols, times: dict[str, int] = TIMES
    ) -> Lessons:
        each = np.repeat([times[name] for name in sources], list(map(len, sources.values())))
        return lessons_of(_joined(sources), symbols)._replace(times=each)

    def _encoded(self, sources: dict[str, list[Tree]]) -> Encoded:
        return Encoded(open_encoder(ENCODER), [tree.words for tree in _joined(sources)])

    def _teacher(self, symbols: Symbols) -> Tagger:
        lessons = self._lessons(self.gold, symbols)
        return over_encoder(self._encoded(self.gold), lessons, symbols, 0, TEACHER)

    @functools.cached_property
    def grammar(self) -> Grammar:
        """The grammar of the treebanks. Its tagger is the teacher."""

        def train(_: Lessons, symbols: Symbols, seed: int) -> Tagger:
            return self._network("teacher", lambda: self._teacher(symbols))

        def learn() -> dict[str, Any]:
            trees = _joined(self.gold) + self.gold["masc"] + self.gold["gum"]
            return stored_grammar(learn_grammar(trees, 4, 0, "the treebanks", train))

        return load_grammar(self._kept("grammar", learn), "the grammar")

    @functools.cached_property
    def _counts(self) -> dict[str, int]:
        lexicon = self.grammar.lexicon
        return dict(zip(lexicon.words, lexicon.counts.tolist(), strict=True))

    def _as_prose(self, trees: Sequence[Tree]) -> list[Tree]:
        """A tree stays as it is, if it would get a unary chain that the grammar lacks."""
        changed = zip(trees, map(teaching.as_prose, trees), strict=True)
        return [old if encode(new, self.grammar.symbols) is None else new for old, new in changed]

    def _labelled(self, sentences: Sequence[list[str]]) -> list[Tree]:
        parser = Parser(self.grammar, first_policy("rich"), open_encoder(ENCODER))
        nodes = parse(parser, sentences, "learned-beam").nodes
        each = np.split(nodes, np.cumsum([2 * len(words) - 1 for words in sentences])[:-1])
        pairs, symbols = zip(each, sentences, strict=True), self.grammar.symbols
        return self._as_prose([decode(values.tolist(), words, symbols) for values, words in pairs])

    def _wordnet(self) -> list[Tree]:
        split = Tokenizer(self._counts)
        examples = [e for e in texts.wordnet_examples(self.corpora) if e.text.strip()]
        words = [split(teaching.as_sentence(each)) for each in examples]
        parsed = self._trees("examples", lambda: self._labelled(words))
        return teaching.from_wordnet(parsed, examples)

    def _plain(self) -> list[Tree]:
        rows, split = treebanks.documents(self.banks / "masc"), Tokenizer(self._counts)
        known = {row["document"].partition(".mrg")[0] for row in rows}
        lines = dict.fromkeys(texts.plain_lines(self.corpora, self._counts, known))
        return self._labelled([words for words in map(split, lines) if 0 < len(words) <= LONGEST])

    @functools.cached_property
    def taught(self) -> dict[str, list[Tree]]:
        scored = treebanks.held_out(self.banks, EVERYDAY)
        return {
            name: [e for e in self._trees(name, make) if treebanks.letters(e.words) not in scored]
            for name, make in {"wordnet": self._wordnet, "plain": self._plain}.items()
        }

    def student(self) -> Tagger:
        def train() -> Tagger:
            lessons = self._lessons(self.gold | self.taught, symbols := self.grammar.symbols)
            return with_pieces(open_encoder(ENCODER), lessons, symbols, 0, STUDENT)

        def revise() -> Tagger:
            sources, symbols = self.gold | self.taught, self.grammar.symbols
            lessons = self._lessons(sources, symbols, LATER_TIMES)
            return train_tagger(lessons, symbols, 1, LATER, self._network("student", train))

        return self._network("revised-student", revise)

    def accurate(self) -> Tagger:
        def train() -> Tagger:
            craft = self._as_prose(self.gold["craft"][::REVISED_CRAFT_STEP])
            sources, symbols = self.gold | {"craft": craft}, self.grammar.symbols
            lessons, encoded = self._lessons(sources, symbols), self._encoded(sources)
            return over_encoder(encoded, lessons, symbols, 1, REVISION, self.grammar.tagger)

        return self._network("accurate", train)

    def model(self) -> saltus.Model:
        grammar = wary_of_captions(self.grammar)
        settings = stored_grammar(grammar._replace(tagger=_packed(self.student())))
        settings |= stored("accurate", _packed(self.accurate()))
        settings |= stored("encoder", open_encoder(ENCODER).source)
        for name in ("lexicon.ratios", "pcfg.probabilities", "context.by_tag"):
            fraction, exponent = np.frexp(settings[name])
            settings[name] = np.ldexp(np.round(fraction * 128) / 128, exponent)
        dev = treebanks.trees(self.banks / "craft", "dev")[::CRAFT_DEV_STEP]
        dev += treebanks.trees(self.banks / "masc", "dev")
        dev += treebanks.open_gum(self.banks / "gum", "dev")
        lines, networks = list(map(str, dev)), saltus.Model("parsing", {}, (), settings=settings)
        return saltus.train("parsing", lines, dev=lines, grammar=networks, workers=1)


def _joined(sources: dict[str, list[Tree]]) -> list[Tree]:
    return [tree for trees in sources.values() for tree in trees]


def wary_of_captions(grammar: Grammar) -> Grammar:
    """Make captions, titles and headings rarer than in CRAFT, where most short lines are one."""
    symbols, pcfg = grammar.symbols, grammar.pcfg
    names = [*symbols.phrases, *symbols.parts, *symbols.tags]
    shares = [CAPTIONS if each in teaching.OF_ARTICLES else 1 for each in names]
    root = pcfg.root * np.repeat(shares, pcfg.sizes)
    return grammar._replace(pcfg=pcfg._replace(root=root / root.sum()))


def _rounded(weights: Array, levels: float = LEVELS) -> Array:
    step = 2.0 ** np.round(np.log2(weights.std(dtype=float) / levels))
    return np.asarray(np.round(weights / step) * step + 0.0, np.float16)


def _packed(tagger: Tagger) -> Tagger:
    """The embedding is most of the file, and its errors average out over a word's ten rows."""
    cues, pieces, embedding, *dense = tagger
    return Tagger(cues, pieces, _rounded(embedding, LEVELS / 4), *map(_rounded, dense))


def main(shared: Path, corpora: Path, work: Path, target: Path = TARGET) -> None:
    work.mkdir(parents=True, exist_ok=True)
    with libraries().limit(limits=1):
        Build(shared / "data" / "treebanks", corpora, work).model().save(target)
    print(f"Wrote {target.name}, {target.stat().st_size:,} bytes.")


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
