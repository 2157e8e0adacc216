"""From strings to a chain of labels, and back."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus import InputError, World
from saltus_formats import TokenString, as_strings, read_strings, write_json_lines
from saltus_segmentation import features, vocabulary
from saltus_segmentation.words import Array

Settings = Mapping[str, Any]
MAX_LABELS = 100
CHUNK = 2000  # strings whose hashes are held at once
VOCABULARIES = ("token_features", "gap_features")


class Instance(NamedTuple):
    """What segmentation's parts are given. The manual lists the fields for outside parts."""

    segments: saltus.Runs
    start: Array  # int64[strings + 1], each string's first token
    string: Array  # int64[tokens], each token's string
    emphasis: Array  # float[strings], what each one's factors count for: 1, unless changed
    label_count: int
    labels: list[str]
    strings: list[TokenString]
    token_rows: Array  # int32[tokens, features], rows of weights, or -1
    gap_rows: Array  # the same, for the gap before each token
    sizes: Array  # int64[2], of the two vocabularies
    weights: dict[str, Array]  # by template: views, so they follow a learner's updates

    def truth(self) -> Array:
        """Return each token's true label. Those that the model lacks come after its own."""
        number = {label: at for at, label in enumerate(self.labels)}
        return np.array([number.setdefault(each, len(number)) for each in _labels(self.strings)])


def _labels(strings: list[TokenString]) -> list[str]:
    for each in strings:
        if each.labels is None and each.tokens:
            raise InputError(
                f"{each.place}: this string has no labels, and they are needed here. Give JSON "
                "lines with 'tokens' and 'labels', or tags such as <title> ... </title>."
            )
    return [label for each in strings for label in each.labels or ()]


def read(path: Path, settings: Settings) -> list[TokenString]:
    return read_strings(path, pretokenized=bool(settings["pretokenized"]))


def fit(data: Any, settings: Settings) -> Settings:
    """Take the labels and the features from the data."""
    strings = as_strings(data)
    labels = sorted(set(_labels(strings)))
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"{strings[0].place} and on: there are {len(labels):,} different labels, and the limit "
            f"is {MAX_LABELS}. Label each token with the name of its field."
        )
    version = features.WITH_LAYOUT if settings.get("with_layout") else features.PLAIN
    chosen = map(vocabulary.choose, features.hashes([each.tokens for each in strings], version))
    return {"labels": labels, "features": version} | dict(zip(VOCABULARIES, chosen, strict=True))


def _fitted(settings: Settings) -> tuple[list[str], list[Array]]:
    labels, known = settings.get("labels"), [settings.get(name) for name in VOCABULARIES]
    arrays = [each for each in known if isinstance(each, np.ndarray) and each.dtype == np.uint32]
    if not (
        isinstance(labels, list)
        and 0 < len(labels) <= MAX_LABELS
        and all(isinstance(label, str) for label in labels)
        and len(arrays) == len(known)
        and all(each.ndim == 1 and (each[1:] > each[:-1]).all() for each in arrays)
    ):
        raise InputError("The model's labels or features are damaged. Train it again.")
    if settings.get("features") not in features.VERSIONS:
        raise InputError("The model has the features of another version. Train it again.")
    return labels, arrays


def build(world: World, data: Any, settings: Settings) -> Instance:
    strings, (labels, known) = as_strings(data), _fitted(settings)
    filled, chunks = [each.tokens for each in strings if each.tokens], []
    for first in range(0, len(filled), CHUNK):
        hashes = features.hashes(filled[first : first + CHUNK], settings["features"])
        chunks.append(list(map(vocabulary.look_up, known, hashes)))
    token_rows, gap_rows = map(np.concatenate, zip(*chunks, strict=True))
    lengths = [len(each.tokens) for each in strings]
    return Instance(
        saltus.Runs(world, "token", "segment", lengths),
        np.cumsum([0, *lengths]),
        np.repeat(np.arange(len(strings)), lengths),
        np.ones(len(strings)),
        len(labels),
        labels,
        strings,
        token_rows,
        gap_rows,
        np.array([len(each) for each in known]),
        {},
    )


def answer(instance: Instance) -> list[dict[str, Any]]:
    """Return each string's tokens and labels, after whatever else its record held."""
    names = np.array(instance.labels, object)[instance.segments.items.values()].tolist()
    spans = zip(instance.strings, itertools.pairwise(instance.start.tolist()), strict=True)
    return [{**s.extra, "tokens": s.tokens, "labels": names[a:b]} for s, (a, b) in spans]


def write(instance: Instance, path: Path) -> None:
    write_json_lines(path, answer(instance))


def names(instance: Instance) -> dict[str, tuple[list[str], list[list[str]]]]:
    """The seventh token of the third string is, for one, "s3.t7 Smith"."""
    tokens = [
        f"s{number}.t{place} {token}"
        for number, string in enumerate(instance.strings, 1)
        for place, token in enumerate(string.tokens, 1)
    ]
    return {"token": (tokens, [instance.labels] * len(tokens))}


def start_random(instance: Instance, rng: np.random.Generator) -> None:
    instance.segments.items.assign(rng.integers(instance.label_count, size=len(instance.string)))


def start_truth(instance: Instance, rng: np.random.Generator) -> None:
    instance.segments.items.assign(np.minimum(instance.truth(), instance.label_count - 1))
