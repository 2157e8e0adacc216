"""A weighted graph, as plain arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from saltus import InputError
from saltus_formats.graphs.weights import Place


@attrs.frozen(eq=False, repr=False)
class Network:
    """A weighted graph. Of its edges' directions, only each node's `balance` is kept."""

    names: Sequence[Any]  # [nodes], as the input names them
    pairs: NDArray[np.int32]  # [edges, 2], each pair once, low index first, sorted, no loops
    weights: NDArray[np.float64]  # [edges], none of them zero
    loops: NDArray[np.float64]  # [nodes], the summed weight of each node's self-loops
    balance: NDArray[np.float64] | None = None  # [nodes], weight out less weight in, if directed

    def __repr__(self) -> str:
        return f"Network({len(self.names)} nodes, {len(self.pairs)} edges)"

    @classmethod
    def of(
        cls,
        names: Sequence[Any],
        pairs: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
    ) -> "Network":
        """Make one from pairs of positions in `names`. Without `weights`, each pair weighs 1.

        Repeats and both directions add up, and a pair whose weights cancel is left out.
        """
        size, ends = len(names), np.asarray(pairs).reshape(-1, 2)
        values = np.ones(len(ends)) if weights is None else np.asarray(weights, np.float64)
        if values.shape != (len(ends),):
            raise ValueError(f"There are {values.size} weights for {len(ends)} pairs.")
        if ends.size and not 0 <= ends.min() <= ends.max() < size:
            raise ValueError(f"A pair holds a position outside the {size} names.")
        first, second = ends.T
        balance = None
        if directed:
            balance = np.bincount(first, values, size) - np.bincount(second, values, size) + 0.0
        keys, values = summed(
            pair_keys(np.minimum(first, second), np.maximum(first, second)), values
        )
        merged = np.column_stack(key_pairs(keys))
        is_loop = merged[:, 0] == merged[:, 1]
        loops = np.zeros(size)
        loops[merged[is_loop, 0]] = values[is_loop]
        return cls(names, merged[~is_loop], values[~is_loop], loops, balance)


def pair_keys(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.int64]:
    """Pack each pair of positions into one number, which sorts as the pair does."""
    keys = first.astype(np.int64)
    keys <<= 32
    keys |= second.astype(np.int32, copy=False)
    return keys


def key_pairs(keys: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def summed(
    keys: NDArray[np.int64], values: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return the distinct keys in order, each with the sum of its values, unless that is zero."""
    if not len(keys):
        return keys, values
    order = np.argsort(keys)
    keys, values = keys[order], values[order]
    del order
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    if len(starts) < len(keys):
        keys, values = keys[starts], np.add.reduceat(values, starts)
    return (keys, values) if values.all() else (keys[values != 0], values[values != 0])


def numbered(ends: Iterable[Sequence[Any]], place: Place) -> tuple[list[Any], list[int]]:
    """Return the names in order of first appearance, and the position of each end of each edge."""
    index: dict[Any, int] = {}
    found: list[int] = []
    try:
        for edge in ends:
            found += index.setdefault(edge[0], len(index)), index.setdefault(edge[1], len(index))
    except TypeError:
        raise InputError(
            f"{place(len(found) // 2)}: a node is not hashable. Name it by text or a number."
        ) from None
    for name, at in index.items():
        if name is None or type(name).__name__ == "NAType" or name != name:
            raise InputError(
                f"{place(found.index(at) // 2)}: a node is {name}. Name it, or remove the edge."
            )
    return list(index), found
