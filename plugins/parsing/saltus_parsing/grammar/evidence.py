"""Turns sentences into the arrays that the searches read."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import INDEX, Array, offsets
from saltus_parsing.grammar import tagger
from saltus_parsing.grammar.grammar import Grammar
from saltus_parsing.grammar.spelling import case_of, signature_of
from saltus_parsing.grammar.tables import Tables
from saltus_parsing.treebank.tokens import composed, is_mark, spellings

LEAST_TAG = 1e-4  # a tag that the tagger gives less is left out of the lexicon
MARKS = 32  # the base in which a run of punctuation marks is written
REMEMBERED = 200_000  # distinct words
_WORD, _SIGNATURE, _CASE, _MARK, _CUES = range(5)
Encode = Callable[[Sequence[Sequence[str]]], Array]  # gives float[words, features]


class Evidence(NamedTuple):
    """Sentences, none of them empty, laid end to end. Most arrays have an item a word."""

    first: Array  # each sentence's first word, and one more
    chances: Array  # float[words, outputs], from the tagger
    spans: list[Array]  # the fields of a SpanScorer. Checked kernels cannot take its float32
    first_reading: Array  # a reading is a word with one of its possible tags
    reading_tag: Array
    lexical: Array  # float[readings, places]: p(word | state)
    best_before: Array  # the sum of the best log lexical score of each earlier word
    usual: Array  # the word's most frequent tag, counted from the first tag
    likely: Array  # the tagger's choice
    case: Array
    marks_before: Array
    marks: Array  # an item a punctuation mark
    patterns: Array  # the commonest runs of them


def no_encoder(sentences: Sequence[Sequence[str]]) -> Array:
    return np.zeros((sum(map(len, sentences)), 0), np.float32)


class Reader:
    def __init__(self, grammar: Grammar, encode: Encode = no_encoder) -> None:
        lexicon, self.grammar, self._encode = grammar.lexicon, grammar, encode
        self._words = {word: at for at, word in enumerate(lexicon.words)}
        self._signatures = {
            name: at for at, name in enumerate(lexicon.signatures, len(lexicon.words))
        }
        self._vocabulary = tagger.Vocabulary(grammar.tagger)
        marks = sorted({mark for pattern in grammar.context.patterns for mark in pattern})
        self._marks = {mark: at for at, mark in enumerate(marks, 2)}
        self._patterns = np.array(
            [
                functools.reduce(lambda code, mark: code * MARKS + self._marks[mark], pattern, 0)
                for pattern in grammar.context.patterns
            ],
            np.int64,
        )
        cues, pieces, *weights = grammar.tagger
        self._tagger = tagger.Tagger(cues, pieces, *(each.astype(np.float32) for each in weights))
        scorer = grammar.tagger.spans.astype(np.float32)
        self._span_weights = scorer[:, :-1].copy(), scorer[:, -1:].flatten()
        self._seen = np.add.reduceat(grammar.pcfg.frequency, offsets(grammar.pcfg.sizes)[:-1])
        self._describe = functools.lru_cache(REMEMBERED)(self._description)

    def _count(self, word: str) -> int:
        return int(self.grammar.lexicon.counts[self._words[word]]) if word in self._words else 0

    def _description(self, word: str) -> list[int]:
        known = [each for each in spellings(word) if each in self._words] or [composed(word)]
        # A straight quote does not say whether it opens or closes.
        word = max(known, key=lambda each: (each != '"', self._count(each)))
        return [
            self._words.get(word, self._words.get(word.lower(), -1)),
            self._signatures.get(signature_of(word), -1),
            case_of(word),
            self._marks.get(word, 1) if not word[0].isalnum() and is_mark(word) else 0,
            *self._vocabulary.rows(word),
        ]

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Evidence:
        symbols, lexicon = self.grammar.symbols, self.grammar.lexicon
        known = np.array([self._describe(word) for words in sentences for word in words])
        lengths, tags = (
            np.array([len(s) for s in sentences]),
            slice(symbols.first_tag, len(symbols)),
        )
        text = tagger.text_of(known[:, _CUES:], lengths, self._encode(sentences))
        chances, ends = tagger.read(self._tagger, text, tags)
        likely = chances[:, tags].argmax(axis=1)
        token, tag = np.nonzero(chances[:, tags] >= np.log(LEAST_TAG))
        tag += symbols.first_tag
        lexical = self._lexical(known[token], tag, chances[token, tag])
        first_reading = offsets(np.bincount(token, minlength=len(known)))
        best = np.log(np.maximum.reduceat(lexical.max(axis=1), first_reading[:-1]))
        entry = np.where(known[:, _WORD] >= 0, known[:, _WORD], known[:, _SIGNATURE])
        return Evidence(
            offsets(lengths),
            chances.astype(float),
            [ends, *self._span_weights],
            first_reading,
            tag.astype(INDEX),
            lexical,
            np.r_[0.0, np.cumsum(best)],
            np.where(entry >= 0, lexicon.usual_tags[entry] - symbols.first_tag, likely),
            likely,
            known[:, _CASE].copy(),
            offsets(known[:, _MARK] > 0),
            known[known[:, _MARK] > 0, _MARK],
            self._patterns,
        )

    def _lexical(self, known: Array, tag: Array, log_chance: Array) -> Array:
        """By Bayes's rule, p(word | state) = ratio * p(tag | word) * count(word) / count(tag)."""
        lexicon, pcfg = self.grammar.lexicon, self.grammar.pcfg
        ratios = np.ones((len(tag), lexicon.ratios.shape[1]))
        for column in (_SIGNATURE, _WORD):
            key = known[:, column] * len(pcfg.sizes) + tag
            at = np.minimum(np.searchsorted(lexicon.keys, key), len(lexicon.keys) - 1)
            found = lexicon.keys[at] == key
            ratios[found] = lexicon.ratios[at[found]]
        count = np.where(known[:, _WORD] >= 0, lexicon.counts[known[:, _WORD]], 1)
        ratios *= (np.exp(log_chance) * count / self._seen[tag])[:, None]
        ratios[np.arange(ratios.shape[1]) >= pcfg.sizes[tag, None]] = 0
        return np.minimum(ratios, 1)


@unchecked_kernel
def add_reading(tables: Tables, level: int, evidence: Evidence, reading: int, out: Array) -> None:
    """Put a reading's lexical scores in `out`, at the states of one level."""
    tag = evidence.reading_tag[reading]
    for state in range(tables.start[0, tag], tables.start[0, tag + 1]):
        score = evidence.lexical[reading, state - tables.start[0, tag]] * tables.share[level, state]
        at = tables.of_finest[level, state]
        out[at] = max(out[at], score) if tables.bounding else out[at] + score
