"""Learns latent states: split each in two, run EM, and undo the less useful half."""

from collections.abc import Callable, Iterator

import numpy as np

import saltus
from saltus_parsing.arrays import Array, offsets, ranks
from saltus_parsing.grammar.expectation import Counts, Latent, Scratch, expect, maximise
from saltus_parsing.grammar.forest import Forest
from saltus_parsing.grammar.lexicon import Pairs, emission_ratios
from saltus_parsing.grammar.pcfg import Induced, Pcfg

AFTER_SPLIT, AFTER_MERGE = 40, 20  # iterations
NOISE = 0.05
BORROWED, BLENDED = 5.0, 0.05
RARE_ROW = 1e-3  # expected count below which a row is dropped
SLICE = 2000  # trees between chances to stop


class _Trainer:
    def __init__(self, forest: Forest, symbols: int, pairs: Pairs, seed: int) -> None:
        self.forest, self.pairs, self.rng = forest, pairs, np.random.default_rng(seed)
        self.ancestors = np.zeros((0, symbols), np.int64)
        blocks = [np.ones(1)] * len(forest.rules)
        self._set(
            np.ones(symbols, np.int64), blocks, np.ones(symbols), np.ones((len(pairs.tag), 1))
        )

    def _set(self, sizes: Array, blocks: list[Array], root: Array, emission: Array) -> None:
        weights = np.concatenate([np.zeros(0), *(block.ravel() for block in blocks)])
        starts = offsets([block.size for block in blocks])
        emission = np.ascontiguousarray(emission)
        self.grammar = Latent(sizes, offsets(sizes), starts, weights, root, emission, 0 * root)

    def _blocks(self) -> Iterator[tuple[list[int], Array]]:
        """Yield each rule's symbols, and its weights with an axis for each."""
        grammar = self.grammar
        for number, rule in enumerate(self.forest.rules.tolist()):
            symbols = [each for each in rule if each >= 0]
            block = grammar.weights[grammar.block[number] : grammar.block[number + 1]]
            yield symbols, block.reshape(grammar.sizes[symbols])

    def count(self, merging: bool = False) -> Counts:
        forest, grammar = self.forest, self.grammar
        states, steps, places = len(grammar.root), np.diff(forest.first).max(), grammar.sizes.max()
        counts = Counts(
            np.zeros_like(grammar.weights),
            np.zeros(states),
            np.zeros_like(grammar.emission),
            np.full(states, 1e-9),
            np.zeros(states),
            np.zeros(len(forest.symbol), np.int64),
        )
        inside, outside = np.zeros((2, steps, places))
        work = Scratch(inside, outside, np.zeros(steps), np.zeros(places**2), np.zeros(places**2))
        trees = np.arange(len(forest.first) - 1)
        for part in np.split(trees, trees[SLICE::SLICE]):
            saltus.execute(
                expect, forest, grammar, self.pairs.of_token, counts, work, part, merging
            )
        return counts

    def iterate(self, times: int, advance: Callable[[float], None]) -> Counts:
        grammar = self.grammar
        for _ in range(times):
            counts, mean = self.count(), np.zeros(grammar.sizes.max() ** 2)
            saltus.execute(maximise, self.forest.rules, grammar, counts, mean, BORROWED, BLENDED)
            grammar.root[:] = counts.root / counts.root.sum()
            grammar.emission[:] = emission_ratios(self.pairs, counts.emitted)[0]
            advance(1)
        return counts

    def split(self) -> None:
        grammar, blocks = self.grammar, []
        for _, block in self._blocks():
            for axis in range(block.ndim):
                block = block.repeat(2, axis) / (2 if axis else 1)
            blocks.append(block * self.rng.uniform(1 - NOISE, 1 + NOISE, block.shape))
        self.ancestors = np.vstack([self.ancestors, ranks(grammar.sizes)]).repeat(2, axis=1)
        emission = grammar.emission.repeat(2, axis=1)
        emission *= self.rng.uniform(1 - NOISE, 1 + NOISE, emission.shape)
        self._set(2 * grammar.sizes, blocks, grammar.root.repeat(2) / 2, emission)

    def merge(self, frequency: Array) -> None:
        grammar = self.grammar
        grammar.share[:] = frequency / (frequency[::2] + frequency[1::2]).repeat(2)
        counts = self.count(merging=True)
        gain = counts.merge_gain[::2]
        is_new = np.ones(len(frequency), bool)
        is_new[2 * np.argsort(-gain, kind="stable")[: len(gain) // 2] + 1] = False
        share = np.where(is_new[1::2].repeat(2), 1.0, grammar.share)
        sizes = np.add.reduceat(is_new, grammar.first[:-1], dtype=np.int64)
        heads = [np.flatnonzero(each) for each in np.split(is_new, grammar.first[1:-1])]
        shares, blocks = np.split(share, grammar.first[1:-1]), []
        for symbols, block in self._blocks():
            block = (block.T * shares[symbols[0]]).T
            for axis, symbol in enumerate(symbols):
                block = np.add.reduceat(block, heads[symbol], axis)
            blocks.append(block)
        emitted = np.zeros((len(self.pairs.tag), sizes.max()))
        for tag in np.unique(self.pairs.tag):
            own = self.pairs.tag == tag
            emitted[own, : sizes[tag]] = np.add.reduceat(counts.emitted[own], heads[tag], 1)
        self.ancestors = self.ancestors[:, is_new]
        root = np.add.reduceat(grammar.root, np.flatnonzero(is_new))
        self._set(sizes, blocks, root, emission_ratios(self.pairs, emitted)[0])

    def result(self) -> Induced:
        grammar, counts = self.grammar, self.count()
        frequencies = np.split(counts.frequency, grammar.first[1:-1])
        rows, probabilities = [np.zeros((0, 3), np.int64)], [np.zeros(0)]
        for rule, (symbols, block) in enumerate(self._blocks()):
            block = block.reshape(*block.shape[:2], -1)
            expected = np.tensordot(frequencies[symbols[0]], block, 1)
            left, right = np.nonzero(expected >= min(RARE_ROW, expected.max()))
            rows.append(np.column_stack([np.full(len(left), rule), left, right]))
            probabilities.append(block[:, left, right].T.ravel())
        pcfg = Pcfg(
            grammar.sizes,
            self.forest.rules,
            np.concatenate(rows),
            np.concatenate(probabilities),
            grammar.root,
            counts.frequency,
            self.ancestors,
        )
        return Induced(pcfg, counts.places, counts.emitted)


def induce_latent(forest: Forest, symbols: int, pairs: Pairs, cycles: int, seed: int) -> Induced:
    trainer = _Trainer(forest, symbols, pairs, seed)
    with saltus.progress(
        "Learning the grammar", 1 + cycles * (AFTER_SPLIT + AFTER_MERGE)
    ) as advance:
        trainer.iterate(1, advance)
        for _ in range(cycles):
            trainer.split()
            trainer.merge(trainer.iterate(AFTER_SPLIT, advance).frequency)
            trainer.iterate(AFTER_MERGE, advance)
        return trainer.result()
