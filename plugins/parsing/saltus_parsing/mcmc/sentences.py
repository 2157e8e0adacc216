"""Which of the world's variables belong to which sentence."""

from typing import NamedTuple

import numpy as np

import saltus
from saltus import kernel
from saltus_parsing.arrays import Array
from saltus_parsing.document import Document
from saltus_parsing.search.strategies import MAX_WORDS


class Sentences(NamedTuple):
    spans: saltus.Variables  # the nodes of `grammar.nodes`
    first: Array  # each sentence's first node, and one more
    owner: Array  # each node's sentence
    listed: Array  # scratch
    longest: int  # words, among those that are searched


def sentences_of(document: Document) -> Sentences:
    sizes = np.diff(document.first)
    owner, longest = np.repeat(np.arange(len(sizes)), sizes), min((sizes.max() + 1) // 2, MAX_WORDS)
    return Sentences(document.spans, document.first, owner, np.zeros(len(sizes), np.int64), longest)


@kernel
def is_searched(sentences: Sentences, sentence: int) -> bool:
    return bool(sentences.first[sentence + 1] - sentences.first[sentence] < 2 * sentences.longest)


@kernel
def changed_sentences(sentences: Sentences) -> Array:
    count = 0
    for node in sentences.spans.changed():
        if sentences.owner[node] not in sentences.listed[:count]:
            sentences.listed[count] = sentences.owner[node]
            count += 1
    return sentences.listed[:count]
