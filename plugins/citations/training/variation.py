"""Makes new references from labelled ones, so that a tagger learns the layouts."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

Run = tuple[str, list[str]]  # a label, and the words that have it
SWAPPED = {"journal": 0.7, "title": 0.5, "container-title": 0.3, "publisher": 0.3, "location": 0.3}
UNMARKED = 0.08  # the chance that nothing stands between a field and the next
BARE, ROMAN, QUOTED = 0.15, 0.04, 0.04  # the chances of the three variations below
_MEETINGS = (
    "AAAI ACL AISTATS CHI COLING COLT CVPR ECCV EMNLP FOCS ICASSP ICCV ICLR ICML ICRA IJCAI KDD "
    "Interspeech NAACL NeurIPS NIPS NSDI OSDI PLDI POPL SIGIR SIGMOD SODA STOC UAI VLDB WWW"
)
_DETAILS = ("editor", "publisher", "location", "volume", "issue", "collection-title", "pages")
_FRAME = re.compile(r"((?:(?i:in|dans|en)\W* )?\W*)(.*?\w(?:\)(?!\W* ))?)(\W*)")


def runs_of(words: list[str], labels: list[str]) -> list[Run]:
    pairs = itertools.groupby(zip(labels, words, strict=True), lambda pair: pair[0])
    return [(label, [word for _, word in run]) for label, run in pairs]


def _framed(words: list[str]) -> tuple[str, str, str]:
    """Return what the style puts before a field, the field, and what it puts after."""
    found = _FRAME.fullmatch(text := " ".join(words))
    if not found:
        return "", text, ""
    if found[2].endswith(")") and "(" not in found[2]:
        return found[1], found[2][:-1], f"){found[3]}"
    return found[1], found[2], found[3]


def _roman(number: int) -> str:
    units = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
    return units[number // 10].translate(str.maketrans("IVX", "XLC")) + units[number % 10]


class Varier:
    def __init__(self, fields: Iterable[Run], seed: int) -> None:
        found = defaultdict(set)
        for label, words in fields:
            _, text, after = _framed(words)
            is_abbreviated = label == "journal" and "." in text and after.startswith(".")
            found[label].add(text + "." * is_abbreviated)
        self.fields = {label: sorted(found[label]) for label in SWAPPED}
        self.rng = np.random.default_rng(seed)

    def _swapped(self, label: str, words: list[str]) -> list[str]:
        before, own, after = _framed(words)
        other = self.fields[label][self.rng.integers(len(self.fields[label]))]
        if not (own + other).isascii() and max(own + other) > "\u2e7f":
            return words  # Chinese and Korean keep to their own styles
        if other.endswith(".") or (label == "journal" and "." in own):
            after = after.removeprefix(".")
        return f"{before}{other}{after}".split()

    def _bare(self, runs: list[Run]) -> list[Run]:
        """Computer science often gives only a meeting's acronym: "In ICML, 2019"."""
        kept = [run for run in runs if run[0] not in _DETAILS[: self.rng.choice([6, 7])]]
        name = self.rng.choice(["In ", "In ", "In: ", "in ", "In Proc. "])
        name += self.rng.choice(_MEETINGS.split())
        return [
            (label, f"{name}{_framed(words)[2]}".split() if label == "container-title" else words)
            for label, words in kept
        ]

    def _in_humanities(self, label: str, words: list[str]) -> list[str]:
        """They number volumes in Roman numerals, and in Italy quote the journal."""
        if label == "volume" and self.rng.random() < ROMAN:
            return [re.sub(r"^[1-9]\d?\b", lambda n: _roman(int(n[0])), each) for each in words]
        if label == "journal" and self.rng.random() < QUOTED:
            _, name, after = _framed(words)
            return f"{self.rng.choice(['in ', ''])}\u00ab{name}\u00bb{after or ','}".split()
        return words

    def varied(self, runs: list[Run]) -> list[Run]:
        varied, labels = [], {label for label, _ in runs}
        if {"author", "title", "container-title"} <= labels and self.rng.random() < BARE:
            return self._bare(runs)
        for label, words in runs:
            if self.rng.random() < SWAPPED.get(label, 0):
                words = self._swapped(label, words)
            if label in ("author", "title") and self.rng.random() < UNMARKED:
                words = [*words[:-1], re.sub(r"(?<=\w{3})[.,:]$|(?<=\.)[,:]$", "", words[-1])]
            varied.append((label, self._in_humanities(label, words)))
        return varied
