"""Loads a BERT encoder from a folder or the model hub, and gives words their vectors."""

import functools
import itertools
import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import huggingface_hub
import numpy as np
import safetensors
import safetensors.numpy

from saltus import InputError
from saltus_parsing.arrays import Array, offsets
from saltus_parsing.encoder import bert
from saltus_parsing.encoder.source import Source
from saltus_parsing.grammar.pieces import MOST_PIECES, WordPieces

FILES = ("config.json", "vocab.txt", "model.safetensors")
DEPTHS = (1 / 6, 1 / 3, 1 / 2)  # The layers that are read, as shares of all. Higher ones add no F1.
CALL_PIECES = 1024  # in one call of the graph, so that its vectors stay in the cache
REMEMBERED = 200_000  # distinct words
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}  # of a layer norm, in Google's own files


def _folder(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        files = [huggingface_hub.hf_hub_download(name, each) for each in FILES]
    except (OSError, ValueError, huggingface_hub.errors.HfHubHTTPError) as error:
        raise InputError(
            f"The encoder '{name}' is no folder, and could not be fetched from the model hub "
            f"({type(error).__name__}). Check the name and the network, or give --encoder a "
            f"folder. Either must hold a BERT model, as {', '.join(FILES)}."
        ) from None
    return Path(files[-1]).parent


def _weights(path: Path) -> dict[str, Array]:
    found = {}
    for name, array in safetensors.numpy.load_file(path).items():
        part, _, last = name.removeprefix("bert.").rpartition(".")
        found[f"{part}.{_OLD_NAMES.get(last, last)}"] = array.astype(np.float32, copy=False)
    return found


class Encoder:
    """`table` has a vector for each of `pieces`, and `features` is the length of a word's."""

    def __init__(self, name: str, layers: Sequence[int] | None = None) -> None:
        folder = _folder(name)
        try:
            place = str(folder.resolve()) if Path(name).is_dir() else name
            self.source = Source(place, *self._load(folder, layers))
        except (OSError, LookupError, TypeError, ValueError, safetensors.SafetensorError) as error:
            raise InputError(
                f"The encoder '{name}' cannot be read ({type(error).__name__}: {error}). "
                f"It must be a BERT model, with {', '.join(FILES)}."
            ) from None

    def _load(self, folder: Path, layers: Sequence[int] | None) -> tuple[list[int], int]:
        """Return the layers that are read, and a checksum of the vocabulary and the weights."""
        settings, words, path = (folder / each for each in FILES)
        config = json.loads(settings.read_bytes())
        if (config["model_type"], config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError(f"its type is {config['model_type']}")
        depths = {max(round(share * config["num_hidden_layers"]), 1) for share in DEPTHS}
        layers = list(layers or sorted(depths))
        self.pieces = words.read_text("utf-8").removesuffix("\n").split("\n")
        cut, weights = WordPieces(self.pieces), _weights(path)
        self._cut = functools.lru_cache(REMEMBERED)(cut)
        self._opening, self._closing = cut.number["[CLS]"], cut.number["[SEP]"]
        self.table = weights["embeddings.word_embeddings.weight"][: len(self.pieces)]
        self._places = weights["embeddings.position_embeddings.weight"]
        self._places = self._places + weights["embeddings.token_type_embeddings.weight"][0]
        checksum = zlib.crc32("\n".join(self.pieces).encode())
        for part in sorted(each for each in weights if each.startswith("encoder.")):
            checksum = zlib.crc32(weights[part].data, checksum)
        self.features = self.table.shape[1] * len(layers)
        self._session = bert.session(weights, config, layers)
        return layers, checksum

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Array:
        """Return float[words, features]: the mean of each word's first and last piece."""
        windows = [each for words in sentences for each in self._windows(words)]
        first, sizes = offsets([len(e) for e in windows]), [sum(map(len, e)) + 2 for e in windows]
        vectors = np.empty((first[-1], self.features), np.float32)
        by_size = itertools.groupby(
            sorted(range(len(sizes)), key=sizes.__getitem__), sizes.__getitem__
        )
        for size, group in by_size:
            while alike := list(itertools.islice(group, max(CALL_PIECES // size, 1))):
                numbers = [
                    [self._opening, *itertools.chain(*windows[at]), self._closing] for at in alike
                ]
                embedded = self.table[np.array(numbers)] + self._places[:size]
                (encoded,) = self._session.run(None, {bert.INPUT: embedded})
                for at, own in zip(alike, encoded, strict=True):
                    ends = offsets([len(each) for each in windows[at]])
                    vectors[first[at] : first[at + 1]] = (own[ends[:-1] + 1] + own[ends[1:]]) / 2
        return vectors

    def _windows(self, words: Sequence[str]) -> Iterator[list[list[int]]]:
        """Yield the pieces of each word, in runs of words that the encoder has places for."""
        window, size = list[list[int]](), 2
        for word in words:
            if size + MOST_PIECES > len(self._places):
                yield window
                window, size = [], 2
            window.append(self._cut(word))
            size += len(window[-1])
        yield window
