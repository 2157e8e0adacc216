"""Plain English for the accurate parser to label, from corpora as `nltk.download` lays them out."""

import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from saltus_formats import read_text
from saltus_parsing.treebank.sentences import sentences

WORDNET_TAGS = {"verb": ("VB",), "noun": ("NN",), "adj": ("JJ", "VBN", "VBG"), "adv": ("RB",)}
BOOKS = (
    "bryant-stories",
    "burgess-busterbrown",
    "carroll-alice",
    "chesterton-thursday",
    "chesterton-brown",
)
NOT_OPEN = ("wsj_", "sw2")  # files of MASC whose text belongs to the Penn Treebank
DEFINITIONS, SPEECHES = 14_000, 3000  # lines that are drawn from these
_ENDINGS = ("s", "es", "d", "ed", "ing")


class Example(NamedTuple):
    """A use of a word in WordNet, which says what part of speech the word has there."""

    text: str
    part: str  # a key of WORDNET_TAGS
    lemmas: Mapping[str, str]  # of each form that the word may take


def _forms(lemma: str, irregular: Mapping[str, list[str]]) -> list[str]:
    stems = (lemma, lemma.removesuffix("e"), re.sub("y$", "i", lemma))
    return [lemma, *irregular.get(lemma, ()), *(stem + end for stem in stems for end in _ENDINGS)]


def _synsets(folder: Path, part: str) -> Iterator[tuple[list[str], str]]:
    """Yield each synset's words, and its gloss."""
    for line in read_text(folder / f"data.{part}").splitlines():
        if not line.startswith(" "):  # as the licence's lines do
            head, _, gloss = line.partition(" | ")
            fields = head.split()
            words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            yield [each.partition("(")[0].lower() for each in words], gloss


def wordnet_examples(corpora: Path) -> Iterator[Example]:
    for part in WORDNET_TAGS:
        irregular: dict[str, list[str]] = {}
        for line in read_text(corpora / "wordnet" / f"{part}.exc").splitlines():
            form, lemma, *_ = line.split()
            irregular.setdefault(lemma, []).append(form)
        for words, gloss in _synsets(corpora / "wordnet", part):
            # Of a phrase such as "give up", only a verb's first word has a sure part of speech.
            heads = [each.partition("_")[0] for each in words if part == "verb" or "_" not in each]
            lemmas = {form: head for head in heads for form in _forms(head, irregular)}
            for text in re.findall(r'"([^"]+)"', gloss):
                yield Example(text.replace("`", "'"), part, lemmas)


def _masc(corpora: Path, known: set[str]) -> Iterator[str]:
    for path in sorted((corpora / "masc_tagged").glob("*/*.txt")):
        if path.stem not in known and not path.stem.startswith(NOT_OPEN):
            for line in path.read_text("utf-8", "replace").splitlines():
                yield " ".join(each.rpartition("_")[0] for each in line.split())


def _running(path: Path, counts: Mapping[str, int]) -> Iterator[str]:
    text = path.read_text("latin-1").replace("_", "")
    return (" ".join(text[start:end].split()) for start, end in sentences(text, counts))


def plain_lines(corpora: Path, counts: Mapping[str, int], known: set[str]) -> list[str]:
    """Return sentences of many genres. `known` names the documents of MASC to leave out."""
    rng = random.Random(0)
    glosses = [gloss for part in WORDNET_TAGS for _, gloss in _synsets(corpora / "wordnet", part)]
    definitions = [each.partition('"')[0].strip("; ") for each in rng.sample(glosses, DEFINITIONS)]
    speeches = sorted((corpora / "state_union").glob("*.txt"))
    spoken = rng.sample([line for path in speeches for line in _running(path, counts)], SPEECHES)
    told = [line for name in BOOKS for line in _running(corpora / f"gutenberg/{name}.txt", counts)]
    return [*_masc(corpora, known), *definitions, *spoken, *told]
