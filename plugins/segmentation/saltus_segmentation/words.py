"""What can be said of a token by itself. Each distinct token is described once."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus_segmentation.lexicon import CLASSES, STATES

Array = NDArray[Any]
LONGEST = 60  # characters of a token that are looked at
_PATTERN = re.compile(
    r"(?P<year>\W*(1[5-9]|20)\d\d[a-z]?\W*$)|(?P<link>\W*(https?:|www\.|ftp:|doi|10\.\d{4}))"
    r"|(?P<range>.*\d[-\u2010-\u2015]+\w?\d)|(?P<issue>.*\d\(\d)|(?P<ordinal>\d+(st|nd|rd|th)\b)"
    r"|(?P<dated>.*(?<!\d)(19|20)\d\d(?!\d))|(?P<number>\W*\d+\W*$)|(?P<code>.*\d)"
    r"|(?P<initial>\W*([A-Z]\.-?)*[A-Z]\W*$)|(?P<roman>[IVX]+\W*$)"
)
_PUNCTUATION = re.compile(r"[^\w\n]+")


class Words(NamedTuple):
    """Each field has a code for each word."""

    core: Array  # in lower case, without punctuation
    shape: Array
    outline: Array  # the shape without repeats
    opening: Array  # punctuation before the word
    ending: Array  # and after it
    sort: Array  # its class in the lexicon, or its pattern, or its case
    case: Array
    stop: Array  # the ending, with initials and abbreviations told apart
    affixes: Array  # [words, 6]


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter, category = chr(code), unicodedata.category(chr(code))
        shape = {"Lu": "A", "Lt": "A", "Ll": "a", "Nd": "9", "Pd": "-", "Pi": '"', "Pf": '"'}
        self[code] = shape.get(category, {"L": "x", "M": ""}.get(category[0], letter))
        return self[code]


def codes(texts: Iterable[str]) -> Array:
    return np.fromiter(map(zlib.crc32, map(str.encode, texts)), np.uint64)


def _sort(word: str, core: str, case: str) -> str:
    if core in CLASSES and not (len(core) == 1 and case == "A"):
        return CLASSES[core]
    if case == "A" and core.upper() in STATES:
        return "state"
    found = None if word.isalpha() and len(word) > 3 else _PATTERN.match(word)
    return str(found.lastgroup) if found else case


def describe(tokens: Sequence[str]) -> tuple[Words, list[str]]:
    """Return the codes of distinct tokens, and their sorts by name."""
    words = [token[:LONGEST].replace("\n", " ") for token in tokens]
    text = "\n".join(words)
    cores = _PUNCTUATION.sub("", text).lower().split("\n")
    full = text.translate(_Shapes()).split("\n")
    # Shapes are far fewer than words, so they too are described once.
    index = {shape: at for at, shape in enumerate(dict.fromkeys(full))}
    which = [index[shape] for shape in full]
    shortened = re.sub(r"([^\d\n])(?=\1\1)", "", "\n".join(index))
    outlined = re.sub(r"(.)(?=\1)", "", shortened)
    shapes, outlines = shortened.split("\n"), outlined.split("\n")
    cases = [each[:2] for each in _PUNCTUATION.sub("", outlined).split("\n")]
    openings = [each[:2] for each in re.sub(r"\w.*", "", shortened).split("\n")]
    endings = [each[-3:] for each in re.sub(r"(?m)^.*\w", "", shortened).split("\n")]
    lengths = [min(len(re.split(r"\W+", s.strip('.,;:)"'))[-1]), 5) // 2 for s in index]
    stops = [f"{e}{n if '.' in e else ''}" for e, n in zip(endings, lengths, strict=True)]
    sorts = [_sort(w, core, cases[at]) for w, core, at in zip(words, cores, which, strict=True)]
    affixes = [codes([core[:n] for core in cores]) for n in (2, 3, 4)]
    affixes += [codes([core[-n:] for core in cores]) for n in (2, 3, 4)]
    shape, outline, opening, ending, case, stop = (
        codes(each)[which] for each in (shapes, outlines, openings, endings, cases, stops)
    )
    coded = codes(cores), shape, outline, opening, ending, codes(sorts), case, stop
    return Words(*coded, np.column_stack(affixes)), sorts
