"""Seeded ways to damage a file."""

import numpy as np


def damaged_json(document, rng):
    """Replace or drop one value somewhere in a JSON document."""
    if not isinstance(document, dict | list) or not document or rng.random() < 0.15:
        return [None, -1, 1e99, "x", [], {}, [[]], True][rng.integers(8)]
    keys = list(document) if isinstance(document, dict) else range(len(document))
    key, copy = keys[rng.integers(len(keys))], document.copy()
    if rng.random() < 0.2:
        del copy[key]
    else:
        copy[key] = damaged_json(copy[key], rng)
    return copy


def damaged_array(array, rng):
    """Change an array's shape, its type or one of its values."""
    if array.size and rng.random() < 0.4:
        odd = [-1, 0, 60_000, *[np.nan, np.inf, 1e30] * (array.dtype.kind == "f")]
        spoiled = array.copy()
        spoiled.flat[rng.integers(array.size)] = np.array(rng.choice(odd)).astype(array.dtype)
        return spoiled
    shapes = array[:0], array[:-1], array[..., :-1], array[::-1], array.T, array[None], array.sum()
    types = [array.astype(each) for each in (bool, np.int8, np.int64, complex, "U1", ">f8")]
    return np.array([*shapes, *types][rng.integers(len(shapes) + len(types))])
