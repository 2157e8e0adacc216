"""The oracle follows the gold tree where the grammar derives it, and otherwise the best parse."""

from collections.abc import Callable

import numpy as np

import saltus
from saltus import kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.derivation import Derivation, derive, trace
from saltus_parsing.grammar.nodes import unpack


@kernel
def _list_items(work: Derivation, nodes: Array, sentence: int, out: Array) -> int:
    shape, count = work.shape, 0
    unpack(nodes, 0, len(nodes), shape)
    derive(work, sentence)
    if work.missing[0]:
        return 0
    trace(work, len(nodes))
    for node in range(len(nodes)):
        for layer in range(1 + (shape.label[node] >= work.tables.symbols)):
            out[count, 0], out[count, 1] = shape.start[node], shape.end[node]
            out[count, 2], out[count, 3] = layer, work.state[node, layer]
            count += 1
    return count


def oracle_items(
    work: Derivation, sentence: int, gold: Array | None, best: Callable[[], Array | None]
) -> Array:
    """Return the start, end, layer and state of each item in the oracle's derivation."""

    def items_of(nodes: Array | None) -> Array:
        items = np.zeros((0 if nodes is None else 2 * len(nodes), 4), np.int64)
        return items[
            : len(items) and int(saltus.execute(_list_items, work, nodes, sentence, items))
        ]

    items = items_of(gold)
    return items if len(items) else items_of(best())
